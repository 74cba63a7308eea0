#include "input/saved_trees.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "input/read_all.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::input {
namespace {

using namespace std::string_view_literals;

constexpr std::array kInSys = {"block"sv, "bus"sv,        "class"sv,  "dev"sv,    "devices"sv, "firmware"sv,
                               "fs"sv,    "hypervisor"sv, "kernel"sv, "module"sv, "power"sv};
// A folder of logs may be called "proc" too, so only the kernel's own names count.
constexpr std::array kInProc = {"cmdline"sv, "modules"sv, "self"sv, "sys"sv, "uptime"sv, "version"sv};

bool starts_tree(std::span<const std::string_view> names) {
  const std::string_view third = names.size() > 2 ? names[2] : "";
  if (names[0] == "sys") return third != "pstore" && std::ranges::find(kInSys, names[1]) != kInSys.end();
  return names[0] == "proc" && (third == "limits" || std::ranges::find(kInProc, names[1]) != kInProc.end());
}

}  // namespace

std::optional<std::size_t> find_tree_root(std::string_view path) {
  const std::vector<std::string_view> names = split(path, '/');
  for (std::size_t index = 0; index + 1 < names.size(); ++index) {
    if (starts_tree(std::span(names).subspan(index)))
      return static_cast<std::size_t>(names[index].data() - path.data());
  }
  return std::nullopt;
}

bool shows_devices(const FileTree& tree) {
  return tree.resolve("sys/class/infiniband") || tree.resolve("sys/bus/pci/devices");
}

void SavedTrees::add(const ArchiveReader::Member& member, std::size_t root_size, Stream& content) {
  using Type = ArchiveReader::Member::Type;
  constexpr std::size_t kBytesToHoldAnItem = 200;  // roughly, for its node in the tree
  bytes_ += kBytesToHoldAnItem + member.path.size() + member.target.size();
  if (bytes_ > limits::kTreeBytes) return;

  const std::string root = member.path.substr(0, root_size);
  const std::string path = member.path.substr(root_size);
  MemoryTree& tree = trees_[root];
  if (member.type == Type::Folder) tree.add_folder(path);
  if (member.type == Type::Link) tree.add_link(path, member.target);
  if (member.type == Type::HardLink && member.target.starts_with(root)) {
    tree.add_link(path, "/" + member.target.substr(root_size));
  }
  if (member.type != Type::File) return;
  if (std::optional<std::string> bytes = read_all(content, limits::kTreeFileBytes)) {
    // tar pads each sysfs file with NULs to the page size that it claims to have.
    const bool is_binary = path.ends_with("/config");
    if (!is_binary) bytes->resize(std::min(bytes->size(), bytes->find('\0')));
    bytes_ += bytes->size();
    tree.add_file(path, std::string(bytes->data(), bytes->size()));
  }
}

void SavedTrees::hand_over(const std::string& archive_name, Visitor& visitor) const {
  if (bytes_ > limits::kTreeBytes) {
    visitor.on_gap(make_gap<GapKind::ArchiveTreeTooLarge>({archive_name}, limits::kTreeBytes / limits::kMebibyte));
    return;  // half a tree would look like missing adapters
  }
  for (const auto& [root, tree] : trees_) {
    const std::string name = root.empty() ? archive_name : archive_name + "/" + root.substr(0, root.size() - 1);
    if (shows_devices(tree)) {
      visitor.on_tree(tree, name);
    } else {
      visitor.on_skipped(name + "/sys");
    }
  }
}

}  // namespace ibwhy::input
