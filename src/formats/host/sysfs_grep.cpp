// What `grep -r . /sys/class/infiniband/...` prints: "/sys/class/infiniband/mlx5_0/ports/1/state:4: ACTIVE".
#include <algorithm>
#include <map>
#include <set>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "formats/format.hpp"
#include "formats/host/gid_tables.hpp"
#include "formats/host/machines.hpp"
#include "model/sysfs_values.hpp"

namespace ibwhy::formats {
namespace {

constexpr std::string_view kFolder = "/sys/class/infiniband/";

// Takes the first name off a path.
std::string_view pop_name(std::string_view& path) {
  const std::string_view name = path.substr(0, path.find('/'));
  path.remove_prefix(std::min(path.size(), path.find_first_not_of('/', name.size())));
  return name;
}

class SysfsGrepReader final : public Reader {
 public:
  bool read(const text::Line& line) override {
    if (machines_.is_new_command(line) && !machines_.is_on_host_of(line)) first_file_.clear();
    machines_.note(line);
    const std::size_t colon = line.text.find(':');
    if (!line.text.starts_with(kFolder) || colon == std::string_view::npos) return false;
    std::string_view file = line.text.substr(kFolder.size(), colon - kFolder.size());
    const std::string_view value = line.text.substr(colon + 1);
    // The next machine's listing starts with the same file as this one's.
    const bool starts_again = file == first_file_;
    if (first_file_.empty()) first_file_ = file;
    const std::string_view device = pop_name(file);
    if (starts_again) machines_.start_repeat_of(device);
    if (device.empty() || file.empty() || contains(device, "*")) return false;
    NodeReading* node = machines_.find_adapter(device);
    if (node == nullptr && !machines_.has_room()) return true;
    if (node == nullptr) node = &machines_.add_adapter(device, line.number);
    if (file.starts_with("ports/")) {
      pop_name(file);
      const auto number = parse_number(pop_name(file));
      if (number && *number <= limits::kPorts) set(*node, static_cast<int>(*number), file, value, line.number);
    } else {
      if (file == "node_type" && contains(value, "RNIC")) iwarp_devices_.emplace(device);
      set_from_sysfs(node->identity, file, value);
    }
    return true;
  }

  void finish(const std::string& source, Evidence& evidence) override {
    Evidence read;
    machines_.finish(source, read);
    for (View& view : read.views) {
      for (NodeReading& node : view.nodes) {
        if (iwarp_devices_.contains(node.identity.device)) node.roce.clear();  // its GIDs are MAC addresses
      }
    }
    evidence.append(std::move(read));
  }

 private:
  void set(NodeReading& node, int number, std::string_view file, std::string_view value, std::uint64_t line) {
    if (node.find_port(number) == nullptr) {
      if (!machines_.has_room()) return;
      node.port(number).line = static_cast<std::uint32_t>(line);
    }
    set_from_sysfs(node.port(number), file, value);
    if (file.starts_with("gid")) set_gid(node.roce_of(number), file, value, line);
  }

  // grep lists the slots in any order. It has shown them all if none is missing, and some were empty.
  void set_gid(RoceReading& roce, std::string_view file, std::string_view value, std::uint64_t line) {
    if (roce.line == 0) roce.line = static_cast<std::uint32_t>(line);
    const bool is_empty_slot = file.starts_with("gids/") && !parse_gid(0, value);
    if (is_empty_slot || machines_.has_room_for_detail()) set_from_sysfs(roce, file, value);
    const auto index = file.starts_with("gids/") ? parse_number(file.substr(file.find('/') + 1)) : std::nullopt;
    if (!index || *index >= kMostGidSlots) return;
    Slots& slots = slots_[roce.line];
    ++slots.count;
    slots.highest = std::max(slots.highest, *index);
    slots.has_empty |= is_empty_slot;
    roce.has_gid_table = slots.has_empty && slots.count == slots.highest + 1;
  }

  struct Slots {
    std::uint64_t count = 0;
    std::uint64_t highest = 0;
    bool has_empty = false;
  };

  Machines machines_{"sysfs listing", "/sys/class/infiniband", Coverage::Host};
  std::string first_file_;
  std::map<std::uint32_t, Slots> slots_;  // by the first line of their table
  std::set<std::string, std::less<>> iwarp_devices_;
};

}  // namespace

Format sysfs_grep_format() {
  return {.name = "sysfs listing", .anchors = {std::string(kFolder)}, .make_reader = make_reader<SysfsGrepReader>};
}

}  // namespace ibwhy::formats
