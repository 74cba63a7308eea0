#include "app/forget.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/strings.hpp"
#include "diagnose/history/history.hpp"
#include "input/walk.hpp"
#include "os/file_lock.hpp"
#include "os/output.hpp"
#include "report/escape.hpp"
#include "report/gaps.hpp"
#include "snapshot/snapshot.hpp"

namespace ibwhy::app {
namespace {

// Reads a file that is to be written back, and so refuses all but a snapshot with a history.
class HistoryFile final : public input::Visitor {
 public:
  HistoryFile(std::string path, snapshot::SavedGaps saved_gaps) : path_(std::move(path)), saved_gaps_(saved_gaps) {
    input::walk_path(path_, *this);
    if (saved_gaps == snapshot::SavedGaps::Drop && !saved_.now.gaps.empty()) refuse(saved_.now.gaps.front());
    if (!saved_.history.is_kept()) refuse();
  }

  Case take() && { return std::move(saved_); }

  void on_stream(input::Stream& stream) override {
    if (stream.name() != path_ || !snapshot::starts_with_snapshot(stream)) refuse();
    snapshot::read_snapshots(stream, saved_, saved_gaps_);
  }
  void on_gap(Gap gap) override { refuse(gap); }
  void on_report(const std::string& /*name*/) override { refuse(); }
  void on_tree(const input::FileTree& /*tree*/, const std::string& /*name*/) override { refuse(); }
  void on_workbook(const input::Workbook& /*workbook*/) override { refuse(); }
  void on_skipped(const std::string& /*name*/) override { refuse(); }

 private:
  [[noreturn]] static void refuse(const Gap& gap) { throw UserError(report::describe(gap)); }
  [[noreturn]] void refuse() const {
    throw UserError(fmt::format("{} holds no history; name the file of --since F --save F", path_));
  }

  std::string path_;
  snapshot::SavedGaps saved_gaps_;
  Case saved_;
};

// Only a reading without the gaps of the run that saved it shows whether the file itself is whole.
Case read_whole(const std::string& path) {
  const HistoryFile trial(path, snapshot::SavedGaps::Drop);
  return HistoryFile(path, snapshot::SavedGaps::Keep).take();
}

void tell(const diagnose::Forgotten& gone, const std::string& word, std::vector<std::string>& lines) {
  for (const std::string& fault : gone.faults) lines.push_back("Forgot " + fault);
  if (gone.events > 0) lines.push_back(fmt::format("Forgot {} of {}", counted(gone.events, "event"), word));
  if (gone.ports > 0 && gone.faults.empty()) lines.push_back(fmt::format("Forgot the lost links of {}", word));
}

}  // namespace

int forget(const Request& request, const Site& site, const knowledge::Catalog& catalog) {
  constexpr double kLongestScanSeconds = 300;
  const std::string& path = request.inputs.front();
  if (!os::names_a_file(path)) throw UserError("name the file that holds the history");
  const os::FileLock lock(path, kLongestScanSeconds);
  if (lock.has_timed_out()) throw UserError(fmt::format("{} is in use by another run; try again", path));
  Case saved = read_whole(path);
  const History history = saved.history;
  std::vector<std::string> lines;
  for (const std::string& word : request.parts) {
    const bool is_hostlist = word.find_first_of("[,") != std::string::npos;
    const std::vector<std::string> names = is_hostlist ? expand_hostlist(word) : std::vector{word};
    // An earlier word may have taken this one's part with it.
    if (Case as_it_was{.history = history}; diagnose::forget(as_it_was, names, site.settings, catalog).empty())
      throw UserError(fmt::format("{} remembers nothing of '{}', and was left as it is", path, word));
    tell(diagnose::forget(saved, names, site.settings, catalog), word, lines);
  }
  os::write_file(path, [&](std::ostream& out) { snapshot::write_snapshot(saved, out); });
  os::write_standard(STDOUT_FILENO, [&](std::ostream& out) {
    for (const std::string& line : lines) out << report::plain(line) << ".\n";
  });
  return 0;
}

std::string history_file_of(const Request& request) {
  std::string path = os::names_a_file(request.save) ? request.save : request.since;
  if (path.empty() && request.inputs.size() == 1) path = request.inputs.front();
  std::error_code error;
  const bool is_plain = os::names_a_file(path) && !request.is_anonymous && !std::filesystem::is_directory(path, error);
  return is_plain ? path : "";
}

}  // namespace ibwhy::app
