#include "app/destinations.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <optional>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "input/walk.hpp"
#include "os/output.hpp"

namespace ibwhy::app {
namespace {

namespace fs = std::filesystem;

// A regular file, whatever names it has.
struct Inode {
  dev_t device = 0;
  ino_t number = 0;

  bool operator==(const Inode&) const = default;
};

std::optional<Inode> inode_of(const std::string& path) {
  struct stat status{};
  const int result = path == "-" ? ::fstat(STDIN_FILENO, &status) : ::stat(path.c_str(), &status);
  return result == 0 && S_ISREG(status.st_mode) ? std::optional(Inode{status.st_dev, status.st_ino}) : std::nullopt;
}

// Like the reading of a folder, it follows links to files and not links to folders.
std::optional<std::string> find_in_folder(const std::string& folder, Inode wanted) {
  std::error_code error;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
  for (; !error && entry != fs::end(entry); entry.increment(error)) {
    if (entry.depth() > limits::kFolderDepth) entry.disable_recursion_pending();
    if (inode_of(entry->path()) == wanted) return entry->path();
  }
  return std::nullopt;
}

// Notes whether a file holds anything but one report.
class ReportCheck final : public input::Visitor {
 public:
  explicit ReportCheck(std::string path) : path_(std::move(path)) { input::walk_path(path_, *this); }

  bool is_report() const { return has_report_ && !has_more_; }

  void on_report(const std::string& name) override { (name == path_ ? has_report_ : has_more_) = true; }
  void on_stream(input::Stream& /*stream*/) override { has_more_ = true; }
  void on_tree(const input::FileTree& /*tree*/, const std::string& /*name*/) override { has_more_ = true; }
  void on_workbook(const input::Workbook& /*workbook*/) override { has_more_ = true; }
  void on_gap(Gap /*gap*/) override { has_more_ = true; }
  void on_skipped(const std::string& /*name*/) override { has_more_ = true; }

 private:
  std::string path_;
  bool has_report_ = false;
  bool has_more_ = false;
};

// What an earlier run of the same command left in an input folder, or an empty file.
bool may_replace_member(const Request& request, const std::string& destination, const std::string& member) {
  std::error_code error;
  if (fs::file_size(member, error) == 0) return true;
  if (destination == request.output) return ReportCheck(member).is_report();
  return destination == request.save && os::is_same_file(request.save, request.since);
}

[[noreturn]] void refuse_to_overwrite(const std::string& input) {
  throw UserError(fmt::format("{} is an input, and would be overwritten; write to another file", input));
}

void refuse_if_it_overwrites(const Request& request, const std::string& destination, const std::string& input) {
  if (!os::names_a_file(destination) || input.empty()) return;
  if (os::is_same_file(destination, input)) refuse_to_overwrite(input);
  const std::optional<Inode> target = inode_of(destination);
  if (!target) return;
  if (inode_of(input) == target) refuse_to_overwrite(input::name_of_input(input));
  const std::optional<std::string> member = input == "-" ? std::nullopt : find_in_folder(input, *target);
  if (member && !may_replace_member(request, destination, *member)) refuse_to_overwrite(*member);
}

// The root may be a whole running machine, which is too much to look through.
void refuse_if_under_root(const std::string& destination, const std::string& root) {
  if (!os::names_a_file(destination) || root.empty() || !inode_of(destination)) return;
  std::error_code error;
  const std::string inside = fs::relative(destination, root, error).string();
  if (inside.starts_with("sys/") || inside.starts_with("proc/") || inside == "dev/kmsg")
    refuse_to_overwrite(destination);
}

void check_against_each_other(const Request& request) {
  const std::string& recording = request.scan.record;
  if (os::is_same_file(request.output, request.save) || os::is_same_file(request.output, request.since)) {
    throw UserError(fmt::format("{} is named for both the report and a snapshot", request.output));
  }
  if (request.is_anonymous && os::is_same_file(request.save, request.since)) {
    throw UserError("an anonymised snapshot cannot be compared with the next reading; --save to another file");
  }
  if (os::is_same_file(recording, request.output) || os::is_same_file(recording, request.save) ||
      os::is_same_file(recording, request.since)) {
    throw UserError(fmt::format("{} is named for both the recording and something else", recording));
  }
  if (request.is_anonymous && !recording.empty()) {
    throw UserError("a recording holds real names and GUIDs, and cannot be anonymised; leave out --record");
  }
}

}  // namespace

void check_not_overwritten(const Request& request, const std::vector<std::string>& inputs) {
  for (const std::string& destination : {request.output, request.save, request.scan.record}) {
    for (const std::string& input : inputs) refuse_if_it_overwrites(request, destination, input);
  }
}

void check_destinations(const Request& request) {
  check_not_overwritten(request, request.inputs);
  check_not_overwritten(request, request.baselines);
  check_not_overwritten(request, request.knowledge);
  check_not_overwritten(request, {request.config, request.node_name_map, request.hosts_file});
  check_against_each_other(request);
  for (const std::string& destination : {request.output, request.save, request.scan.record}) {
    if (!os::is_same_file(destination, request.since)) refuse_if_it_overwrites(request, destination, request.since);
    refuse_if_under_root(destination, request.host.root);
  }
  if (!request.scan.record.empty()) os::check_writable(request.scan.record);
  if (os::names_a_file(request.output)) os::check_writable(request.output);
}

}  // namespace ibwhy::app
