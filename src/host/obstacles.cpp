#include "host/obstacles.hpp"

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <map>
#include <set>

#include "base/strings.hpp"
#include "host/inventory.hpp"
#include "input/disk_tree.hpp"
#include "model/devices.hpp"

namespace ibwhy::host {
namespace {

using Kind = Obstacle::Kind;

constexpr const char* kDeviceFolder = "/dev/infiniband/";

// A device is opened to read and write. A copy of one has lost its write bits to the umask.
int access_needed(const struct stat& status) { return S_ISCHR(status.st_mode) ? R_OK | W_OK : R_OK; }

bool is_for_root_only(const std::string& path, const struct stat& status) {
  constexpr unsigned kGroupShift = 3;
  const auto needed = static_cast<mode_t>(access_needed(status));
  const bool admits_others = (status.st_mode & needed) == needed;
  const bool admits_group = ((status.st_mode >> kGroupShift) & needed) == needed;
  const bool has_users_in_group =
      status.st_gid != 0 || ::getxattr(path.c_str(), "system.posix_acl_access", nullptr, 0) > 0;
  return status.st_uid == 0 && !admits_others && !(admits_group && has_users_in_group);
}

std::optional<Kind> obstacle_at(const std::string& root, const std::string& file) {
  const std::string path = root + file;
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return errno == EACCES ? Kind::Denied : Kind::NoDeviceFile;
  if (is_for_root_only(path, status)) return Kind::RootOnly;
  if (::access(path.c_str(), access_needed(status)) == 0) return std::nullopt;
  // EPERM comes from the device controller of our own container, which says nothing of another root.
  return errno == EPERM && !root.empty() ? std::nullopt : std::optional(Kind::Denied);
}

std::string verbs_file_of(const input::FileTree& tree, const std::string& device) {
  const std::string folder = device_folder(device) + "/device/infiniband_verbs/";
  for (const std::string& name : tree.list(folder)) {
    if (trim(tree.read(folder + name + "/ibdev").value_or("")) == device) return kDeviceFolder + name;
  }
  return "";
}

// Nothing if some device can be opened.
std::optional<Obstacle> obstacle_to_all(const std::string& root) {
  const std::string any_file = std::string(kDeviceFolder) + "uverbs*";
  const std::optional<std::vector<std::string>> names = input::list_folder(root + kDeviceFolder);
  if (!names && errno == EACCES) return Obstacle{Kind::Denied, kDeviceFolder};
  Obstacle obstacle{Kind::NoDeviceFile, any_file};
  for (const std::string& name : names.value_or(std::vector<std::string>{})) {
    if (!name.starts_with("uverbs")) continue;
    const std::optional<Kind> kind = obstacle_at(root, kDeviceFolder + name);
    if (!kind) return std::nullopt;
    obstacle.kind = *kind;
  }
  return obstacle;
}

void check_device_files(const std::string& root, const input::FileTree& tree, const View& view,
                        std::vector<Obstacle>& obstacles) {
  // A sosreport has a folder dev too, with a few files in it.
  if (!root.empty() && !tree.resolve("dev/kmsg") && !tree.resolve("dev/infiniband")) return;
  if (const std::optional<Obstacle> obstacle = obstacle_to_all(root)) {
    obstacles.push_back(*obstacle);
    return;
  }
  for (const NodeReading& node : view.nodes) {
    const std::string path = verbs_file_of(tree, node.identity.device);
    const std::optional<Kind> kind = path.empty() ? std::nullopt : obstacle_at(root, path);
    if (kind) obstacles.push_back({*kind, path, node.identity.device});
  }
}

// The name of the provider in rdma-core that drives this adapter; empty if it is not known.
std::string provider_of(const NodeIdentity& adapter, const MachineReading& machine) {
  static const std::map<std::string, std::string> kByDriver{
      {"mlx5_core", "mlx5"},    {"mlx4_core", "mlx4"}, {"ib_mthca", "mthca"},
      {"ib_qib", "ipathverbs"}, {"hfi1", "hfi1verbs"}, {"bnxt_en", "bnxt_re"},
      {"efa", "efa"},           {"ice", "irdma"},      {"i40e", "irdma"}};
  if (is_software_device(adapter)) return adapter.device.starts_with("siw") ? "siw" : "rxe";
  const auto function = std::ranges::find(machine.pci, adapter.pci, &PciFunction::address);
  const auto found = function == machine.pci.end() ? kByDriver.end() : kByDriver.find(function->driver.value_or(""));
  return found == kByDriver.end() ? "" : found->second;
}

bool holds(const std::set<std::string>& names, const std::string& start) {
  const auto next = names.lower_bound(start);
  return next != names.end() && next->starts_with(start);
}

// Every name in the usual folders for libraries. Empty for a copy that has those folders without the libraries.
std::set<std::string> installed_libraries(const input::FileTree& tree) {
  constexpr std::array kFolders{"usr/lib64", "usr/lib", "usr/local/lib64", "usr/local/lib"};
  std::vector<std::string> folders(kFolders.begin(), kFolders.end());
  std::set<std::string> names;
  for (std::size_t index = 0; index < folders.size(); ++index) {
    for (const std::string& name : tree.list(folders[index])) {
      const bool holds_more = name == "libibverbs" || (index < kFolders.size() && name.ends_with("-linux-gnu"));
      if (holds_more) folders.push_back(folders[index] + "/" + name);
      names.insert(name);
    }
  }
  return holds(names, "libc.so") || holds(names, "libibverbs.so") ? names : std::set<std::string>{};
}

// Empty if nothing is missing, or if the libraries are somewhere else.
std::string missing_library(const input::FileTree& tree, const std::set<std::string>& libraries,
                            const std::string& provider) {
  const auto lacks = [&](const std::string& start) { return !libraries.empty() && !holds(libraries, start); };
  if (lacks("libibverbs.so"))
    return contains(tree.read("etc/ld.so.cache").value_or(""), "/libibverbs.so") ? "" : "libibverbs.so.1";
  if (lacks("lib" + provider + "-rdmav")) return "lib" + provider + "-rdmav*.so";
  // libibverbs loads only the providers that this folder names.
  const std::string entry = "etc/libibverbs.d/" + provider + ".driver";
  const bool is_unlisted =
      tree.resolve("etc/libibverbs.d") && !tree.resolve(entry) && !tree.resolve("usr/local/" + entry);
  return is_unlisted ? "/" + entry : "";
}

void check_libraries(const input::FileTree& tree, const View& view, std::vector<Obstacle>& obstacles) {
  const std::set<std::string> libraries = installed_libraries(tree);
  for (const NodeReading& node : view.nodes) {
    const std::string provider = provider_of(node.identity, view.machine);
    std::string missing = provider.empty() ? "" : missing_library(tree, libraries, provider);
    if (!missing.empty()) obstacles.push_back({Kind::NoLibrary, std::move(missing), node.identity.device});
  }
}

}  // namespace

std::vector<Obstacle> find_obstacles(const std::string& root, const View& view) {
  std::vector<Obstacle> obstacles;
  if (view.nodes.empty()) return obstacles;
  const input::DiskTree tree(root, input::DiskTree::Reads::RegularFilesOnly);
  check_device_files(root, tree, view, obstacles);
  check_libraries(tree, view, obstacles);
  return obstacles;
}

}  // namespace ibwhy::host
