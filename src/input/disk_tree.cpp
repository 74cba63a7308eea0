#include "input/disk_tree.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>

#include "base/limits.hpp"
#include "os/descriptor.hpp"

namespace ibwhy::input {

std::optional<std::vector<std::string>> list_folder(const std::string& path) {
  DIR* folder = ::opendir(path.c_str());
  if (folder == nullptr) return std::nullopt;
  std::vector<std::string> names;
  while (const dirent* entry = ::readdir(folder)) {
    std::string name = entry->d_name;
    if (name != "." && name != "..") names.push_back(std::move(name));
  }
  ::closedir(folder);
  std::ranges::sort(names);
  return names;
}

DiskTree::Entry DiskTree::look_up(const std::string& path) const {
  std::array<char, PATH_MAX> target;
  const ssize_t size = ::readlink((root_ + "/" + path).c_str(), target.data(), target.size());
  if (size < 0) return {.exists = errno == EINVAL};  // which says that it is there, and is no link
  return {.exists = true, .link = std::string(target.data(), static_cast<std::size_t>(size))};
}

std::optional<std::string> DiskTree::read_resolved(const std::string& path) const {
  const std::string full_path = root_ + "/" + path;
  if (reads_ == Reads::RegularFilesOnly) {
    struct stat status{};
    if (::stat(full_path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  }
  const os::Descriptor file(::open(full_path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
  if (!file.is_open()) return std::nullopt;
  std::string content;
  std::array<char, 4096> page;
  while (content.size() <= limits::kTreeFileBytes) {
    const ssize_t got = ::read(file.get(), page.data(), page.size());
    if (got == 0) return content;
    if (got < 0 && errno != EINTR) return std::nullopt;
    if (got > 0) content.append(page.data(), static_cast<std::size_t>(got));
  }
  return std::nullopt;
}

std::vector<std::string> DiskTree::list_resolved(const std::string& folder) const {
  return list_folder(root_ + "/" + folder).value_or(std::vector<std::string>{});
}

}  // namespace ibwhy::input
