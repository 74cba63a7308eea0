// What `grep -r . /sys/class/infiniband/...` prints: "/sys/class/infiniband/mlx5_0/ports/1/state:4: ACTIVE".
#include <algorithm>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "formats/format.hpp"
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
      set_from_sysfs(node->identity, file, value);
    }
    return true;
  }

  void finish(const std::string& source, Evidence& evidence) override { machines_.finish(source, evidence); }

 private:
  void set(NodeReading& node, int number, std::string_view file, std::string_view value, std::uint64_t line) {
    if (node.find_port(number) == nullptr) {
      if (!machines_.has_room()) return;
      node.port(number).line = static_cast<std::uint32_t>(line);
    }
    set_from_sysfs(node.port(number), file, value);
  }

  Machines machines_{"sysfs listing", "/sys/class/infiniband", Coverage::Host};
  std::string first_file_;
};

}  // namespace

Format sysfs_grep_format() {
  return {.name = "sysfs listing", .anchors = {std::string(kFolder)}, .make_reader = make_reader<SysfsGrepReader>};
}

}  // namespace ibwhy::formats
