#include "input/walk.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <set>

#include "base/limits.hpp"
#include "input/disk_tree.hpp"
#include "input/file_stream.hpp"
#include "input/saved_trees.hpp"
#include "input/unpacker.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::input {
namespace {

void report_error(const std::string& name, int error, Visitor& visitor) {
  visitor.on_gap(make_gap<GapKind::FileUnreadable>({name}, std::strerror(error)));
}

// Takes the result of `open`, with its errno.
void walk_file(const std::string& name, int descriptor, Visitor& visitor) {
  if (descriptor < 0) return report_error(name, errno, visitor);
  FileStream stream(name, os::Descriptor(descriptor));
  walk_stream(stream, visitor);
  if (stream.error() != 0) report_error(name, stream.error(), visitor);
}

// With every link resolved, and a "/" at the end.
std::string real_folder(const std::string& path) {
  std::array<char, PATH_MAX> resolved;
  const std::string real = ::realpath(path.c_str(), resolved.data()) == nullptr ? path : resolved.data();
  return real.ends_with('/') ? real : real + "/";
}

class FolderWalk {
 public:
  FolderWalk(std::string root, Visitor& visitor)
      : root_(std::move(root)), real_root_(real_folder(root_)), visitor_(visitor) {}

  void run() {
    // The operator may have named a tree's sys, or the adapters in it.
    for (const std::string_view inside : {"sys/", "sys/class/", "sys/class/infiniband/"}) {
      if (!real_root_.ends_with("/" + std::string(inside))) continue;
      if (offer_tree(real_root_.substr(0, real_root_.size() - inside.size()), root_)) return;
    }
    walk_folder(root_, 0);
    if (members_ > limits::kMembers) {
      visitor_.on_gap(make_gap<GapKind::TooManyFiles>({root_}, limits::kMembers));
    }
  }

 private:
  bool offer_tree(const std::string& folder, const std::string& name) {
    const DiskTree tree(folder, DiskTree::Reads::RegularFilesOnly);
    if (!shows_devices(tree)) return false;
    visitor_.on_tree(tree, name);
    return true;
  }

  void walk_folder(const std::string& folder, int depth) {
    if (depth > limits::kFolderDepth) {
      return visitor_.on_gap(make_gap<GapKind::FolderTooDeep>({folder}, limits::kFolderDepth));
    }
    const std::optional<std::vector<std::string>> names = list_folder(folder);
    if (!names) return report_error(folder, errno, visitor_);
    const std::string prefix = folder.ends_with('/') ? folder : folder + "/";
    const bool is_tree = offer_tree(folder, folder);
    for (const std::string& name : *names) {
      if (++members_ > limits::kMembers) return;
      if (!is_tree || (name != "sys" && name != "proc")) walk_member(prefix + name, depth);
    }
    const std::string crash_logs = prefix + "sys/fs/pstore";
    if (is_tree && ::access(crash_logs.c_str(), R_OK) == 0) walk_member(crash_logs, depth);
  }

  void walk_member(const std::string& path, int depth) {
    struct stat status{};
    if (::lstat(path.c_str(), &status) != 0) return report_error(path, errno, visitor_);
    if (S_ISDIR(status.st_mode)) return walk_folder(path, depth + 1);
    if (S_ISLNK(status.st_mode) && ::stat(path.c_str(), &status) != 0) {
      return errno == EACCES ? report_error(path, errno, visitor_) : visitor_.on_skipped(path);
    }
    if (S_ISDIR(status.st_mode)) return note_folder_link(path);
    if (!S_ISREG(status.st_mode)) return visitor_.on_skipped(path);
    if (!seen_.emplace(status.st_dev, status.st_ino).second) return;
    // Even a regular file can wait for ever, as /proc/kmsg does.
    walk_file(path, ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK), visitor_);
  }

  // A folder inside the root is read under its own name, and one above it is a loop. Any other could be the whole disk.
  void note_folder_link(const std::string& path) {
    const std::string target = real_folder(path);
    if (target.starts_with(real_root_)) return;
    if (real_root_.starts_with(target)) return visitor_.on_skipped(path);
    visitor_.on_gap(make_gap<GapKind::FolderLink>({path}));
  }

  std::string root_;
  std::string real_root_;
  Visitor& visitor_;
  std::set<std::pair<dev_t, ino_t>> seen_;
  std::size_t members_ = 0;
};

bool is_standard_input(const std::string& path) { return path == "-" || path == "/dev/stdin"; }

}  // namespace

std::string name_of_input(const std::string& path) { return is_standard_input(path) ? "standard input" : path; }

void walk_path(const std::string& path, Visitor& visitor) {
  if (is_standard_input(path)) {
    const std::string name = name_of_input(path);
    return walk_file(name, ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), visitor);
  }
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return report_error(path, errno, visitor);
  if (S_ISDIR(status.st_mode)) return FolderWalk(path, visitor).run();
  // Devices need not end, and opening one can have effects: issm announces a subnet manager.
  if (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode)) {
    return visitor.on_gap(make_gap<GapKind::FileIsDevice>({path}));
  }
  walk_file(path, ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY), visitor);
}

void walk_stream(Stream& stream, Visitor& visitor) { Unpacker(visitor).unpack(stream); }

}  // namespace ibwhy::input
