// A port's bit errors from its interface's statistics, which the kernel gives to anyone by an ioctl and not in sysfs.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "input/file_tree.hpp"
#include "model/node.hpp"

namespace ibwhy::host {

// A live tree has the kernel's answer as a file of this folder, so that it is asked like any other read that can hang.
inline constexpr std::string_view kStatisticsFolder = "ethtool/statistics/";

// The interface's "bus-info" and the rows that `is_wanted`, as ethtool prints them. It waits for the kernel's network
// lock, and the driver asks its firmware.
std::optional<std::string> ask_for_statistics(const std::string& interface, bool (*is_wanted)(std::string_view row));

// For a physical function of an mlx5 card. Adds a signal reading if one of its interfaces has the counts.
void read_bit_errors(const input::FileTree& tree, NodeReading& node);

}  // namespace ibwhy::host
