// Which device "HCA-3" is. Start scripts count the entries of /sys/class/infiniband as the shell sorts them, so
// Ethernet devices take a number too, and mlx5_10 comes before mlx5_2. A site's own script may count in another way.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace ibwhy::join {

std::optional<int> card_number(std::string_view label);  // 3 for "HCA-3"

// The RDMA devices that a host is known to have. It may have more.
struct DeviceList {
  std::set<std::string> infiniband;
  std::set<std::string> others;

  auto operator<=>(const DeviceList&) const = default;
};

DeviceList parse_device_list(std::string_view text);  // "[0]mlx5_0:1/IB [1]mlx5_1:1/RoCE [RO]"

using CardNumbering = std::map<int, std::string>;

// Each way of counting by which the InfiniBand devices of the list get exactly these numbers.
std::set<CardNumbering> possible_numberings(const DeviceList& list, const std::set<int>& numbers);

}  // namespace ibwhy::join
