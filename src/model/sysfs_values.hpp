// Values as the kernel prints them under /sys/class/infiniband. Several tools pass them on unchanged.
#pragma once

#include <string_view>

#include "model/node.hpp"

namespace ibwhy {

// `file` is a path below a device's folder, such as "fw_ver", or below a port's, such as "counters/symbol_error".
// A file that is not known, or text that does not parse, sets nothing.
void set_from_sysfs(NodeIdentity& identity, std::string_view file, std::string_view text);
void set_from_sysfs(PortReading& port, std::string_view file, std::string_view text);
void set_from_sysfs(RoceReading& roce, std::string_view file, std::string_view text);  // gids/ and gid_attrs/
std::optional<Counter> counter_in_file(std::string_view file);

// mlx5 reads its firmware version from the card each time, so a card that left the bus shows all ones.
bool is_all_ones_firmware(std::string_view version);

}  // namespace ibwhy
