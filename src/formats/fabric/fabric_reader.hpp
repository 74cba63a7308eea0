// What the readers of fabric tools have in common.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/fabric/cursor.hpp"
#include "formats/fabric/view_builder.hpp"
#include "formats/format.hpp"

namespace ibwhy::formats {

class FabricReader : public Reader {
 public:
  explicit FabricReader(std::string tool) : views_(std::move(tool)) {}

  bool read(const text::Line& line) final;
  bool is_full() const final { return views_.is_full(); }
  void finish(const std::string& source, Evidence& evidence) final;

 protected:
  virtual bool read_line(const text::Line& line) = 0;
  virtual void end_input() {}

  // Both are gaps, unless the writer has marked an omission, as with "..." on a line of its own.
  void report_cut_short();
  void report_damaged(std::uint64_t line);
  void report_gap(Gap gap);  // it is given the input as its source
  // For a selection of lines from a tool that shows the whole fabric.
  void report_excerpt() { is_excerpt_ = true; }
  bool has_marked_omission() const { return has_marked_omission_; }

  ViewBuilder views_;

 private:
  std::vector<Gap> gaps_;
  std::uint64_t first_damaged_line_ = 0;
  std::uint64_t damaged_lines_ = 0;
  bool is_cut_short_ = false;
  bool is_excerpt_ = false;
  bool has_marked_omission_ = false;
};

// For tools whose lines are long enough for mail to wrap them. A record is a line that starts one, and the few lines
// after it that do not. Those may also be unrelated text, so `read_record` ignores whatever follows the last field.
class RecordReader : public FabricReader {
 public:
  using FabricReader::FabricReader;

 protected:
  virtual bool starts_record(Cursor line) const = 0;
  // Changes nothing and returns false if the record is incomplete.
  virtual bool read_record(Cursor record) = 0;
  virtual void end_records() {}

 private:
  bool read_line(const text::Line& line) final;
  void end_input() final;
  void flush();

  std::string line_;
  std::string record_;  // its lines, with single spaces
  std::uint64_t first_line_ = 0;
  int lines_ = 0;
};

}  // namespace ibwhy::formats
