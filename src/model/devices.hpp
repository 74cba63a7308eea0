// What is known of particular chips.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "model/node.hpp"

namespace ibwhy {

inline constexpr std::uint32_t kQuantumDeviceId = 0xd2f0;
inline constexpr std::uint32_t kQuantum2DeviceId = 0xd2f2;

enum class SwitchChip : std::uint8_t { Unknown, Older, SwitchIb, Quantum, Quantum2, Later };

// By the device id, or by the description where no tool gave an id.
SwitchChip switch_chip_of(const NodeIdentity& node);

// False for chips that are older than mlxlink, and for other makers'. True where the chip is not known.
bool may_support_mlxlink(const NodeIdentity& node);

// Made in 7 nm or less, as Quantum-2, ConnectX-7 and BlueField-3 are. False where the chip is not known.
bool is_ndr_generation(const NodeIdentity& node);

// Others may not answer these vendor attributes at all, which costs a timeout each.
bool reports_fdr10(const NodeIdentity& node);
bool reports_firmware(const NodeIdentity& node);

// Soft-RoCE or soft-iWARP, which exists only because somebody made it for RDMA.
bool is_software_device(const NodeIdentity& node);
// By its driver, or by the name that udev or a bond gives it: "bnxt_re0", "rocep8s0", "mlx5_bond_0".
bool is_ethernet_device(std::string_view name);

// The SHARP engine inside a switch: it looks like an adapter, and has no cable.
bool is_aggregation_node(const NodeIdentity& node);

// HGX B200 and B300 boards manage their NVSwitches through a ConnectX whose functions look like InfiniBand ports.
struct CardClues {
  std::vector<std::string> boards;                // the board ids of its devices
  std::vector<std::string> infiniband_functions;  // the sysfs folders of its physical ones
};
// `read_file` gives empty text for a file that cannot be read.
bool is_nvswitch_card(const CardClues& card, const std::function<std::string(const std::string& path)>& read_file);
// Either tells one, for a caller that has no sysfs to read.
bool is_nvswitch_board(std::string_view board_id);
bool has_nvswitch_mark(std::string_view vital_product_data);

bool reports_routing_mode(const NodeIdentity& node);  // a switch that knows Mellanox's AdaptiveRoutingInfo
// From Switch-IB on, the vendor's subnet manager turns adaptive routing on unless it is told not to.
bool routes_adaptively_by_default(const NodeIdentity& node);

}  // namespace ibwhy
