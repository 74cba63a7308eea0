#pragma once

#include <map>
#include <string>
#include <vector>

#include "input/read_all.hpp"
#include "input/walk.hpp"
#include "report/gaps.hpp"

namespace ibwhy::input {

using Texts = std::map<std::string, std::string>;  // by name

// All that a walk handed over.
struct Seen {
  Texts texts;
  std::vector<std::string> plain_files;
  Texts port_states;  // of mlx5_0 in each tree
  std::vector<Workbook> workbooks;
  std::vector<std::string> reports;
  std::vector<std::string> gaps;
  std::vector<std::string> skipped;
};

class Recorder final : public Visitor {
 public:
  void on_stream(Stream& stream) override {
    if (stream.plain_file()) seen.plain_files.push_back(stream.name());
    seen.texts[stream.name()] = read_all(stream, std::size_t{1} << 20U).value_or("(long)");
  }
  void on_tree(const FileTree& tree, const std::string& name) override {
    seen.port_states[name] = tree.read("sys/class/infiniband/mlx5_0/ports/1/state").value_or("(none)");
  }
  void on_workbook(const Workbook& workbook) override { seen.workbooks.push_back(workbook); }
  void on_report(const std::string& name) override { seen.reports.push_back(name); }
  void on_gap(Gap gap) override { seen.gaps.push_back(report::describe(gap)); }
  void on_skipped(const std::string& name) override { seen.skipped.push_back(name); }

  Seen seen;
};

inline Seen see_bytes(std::string bytes) {
  Recorder recorder;
  MemoryStream stream("in", std::move(bytes));
  walk_stream(stream, recorder);
  return recorder.seen;
}

inline Seen see_path(const std::string& path) {
  Recorder recorder;
  walk_path(path, recorder);
  return recorder.seen;
}

inline std::string repeated(const std::string& text, std::size_t times) {
  std::string all;
  for (std::size_t count = 0; count < times; ++count) all += text;
  return all;
}

}  // namespace ibwhy::input
