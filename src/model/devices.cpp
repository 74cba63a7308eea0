#include "model/devices.hpp"

#include <algorithm>
#include <array>

#include "base/strings.hpp"

namespace ibwhy {
namespace {

struct DeviceRange {
  std::uint32_t first;
  std::uint32_t last;

  constexpr bool holds(std::uint32_t id) const { return id >= first && id <= last; }
};

constexpr std::uint32_t kMellanox = 0x02c9;
constexpr std::uint32_t kBull = 0x119f;
constexpr std::uint32_t kAggregationNode = 0xcf09;

constexpr DeviceRange kSwitchX{0xc738, 0xc73b};
constexpr DeviceRange kSwitchIb{0xcb20, 0xcb20};
constexpr DeviceRange kSwitchIb2{0xcf08, 0xcf08};
constexpr DeviceRange kQuantum{kQuantumDeviceId, kQuantumDeviceId};
constexpr DeviceRange kQuantum2{kQuantum2DeviceId, kQuantum2DeviceId};
constexpr DeviceRange kQuantums{kQuantum.first, 0xd2f8};
constexpr DeviceRange kMlx5ConnectX{0x1011, 0x10ff};  // from Connect-IB on
constexpr DeviceRange kBlueFields{0xa2d2, 0xa2df};

// The devices that rdma-core's libibnetdisc asks. Other vendors sell these chips under the same device ids.
constexpr auto kFdr10Devices = std::to_array<DeviceRange>({kSwitchX,
                                                           {0xc839, 0xc839},
                                                           kSwitchIb,
                                                           kSwitchIb2,
                                                           {kAggregationNode, kAggregationNode},
                                                           kQuantum,
                                                           {0x1003, 0x101b},
                                                           {0xa2d2, 0xa2d2}});
constexpr auto kBullFdr10Devices = std::to_array<DeviceRange>({{0x1b02, 0x1b02},
                                                               {0x1b33, 0x1b33},
                                                               {0x1b40, 0x1b41},
                                                               {0x1b50, 0x1b50},
                                                               {0x1b60, 0x1b61},
                                                               {0x1b73, 0x1b73},
                                                               {0x1b83, 0x1b83},
                                                               {0x1b93, 0x1b94},
                                                               {0x1ba0, 0x1ba0},
                                                               {0x1bb4, 0x1bb5},
                                                               {0x1bc4, 0x1bc6},
                                                               {0x1bd0, 0x1bd5},
                                                               {0x1bf0, 0x1bf0}});

// Those whose GeneralInfo has the extended version fields: ConnectX-3, SwitchX and their successors.
constexpr auto kFirmwareDevices =
    std::to_array<DeviceRange>({{0x1003, 0x1025}, kBlueFields, kSwitchX, kSwitchIb, kSwitchIb2, kQuantums});

template <typename Ranges>
bool is_among(const NodeIdentity& node, const Ranges& ranges) {
  return std::ranges::any_of(ranges, [&](DeviceRange range) { return range.holds(node.device_id); });
}

// A description often has the model, or is the factory's.
SwitchChip switch_chip_in(std::string_view description) {
  using enum SwitchChip;
  constexpr auto kMarks = std::to_array<std::pair<std::string_view, SwitchChip>>({{"QM97", Quantum2},
                                                                                  {"Quantum-2 ", Quantum2},
                                                                                  {"QM87", Quantum},
                                                                                  {"Quantum Mellanox", Quantum},
                                                                                  {"MSB7", SwitchIb},
                                                                                  {"SwitchIB ", SwitchIb},
                                                                                  {":SX6", Older},
                                                                                  {"SwitchX ", Older},
                                                                                  {"Infiniscale", Older}});
  const auto* const found =
      std::ranges::find_if(kMarks, [&](const auto& mark) { return contains(description, mark.first); });
  return found == kMarks.end() ? Unknown : found->second;
}

}  // namespace

SwitchChip switch_chip_of(const NodeIdentity& node) {
  const std::uint32_t id = node.device_id;
  if (id == 0) return switch_chip_in(node.description);
  if (kSwitchIb.holds(id) || kSwitchIb2.holds(id)) return SwitchChip::SwitchIb;
  if (kQuantum.holds(id)) return SwitchChip::Quantum;
  if (kQuantum2.holds(id)) return SwitchChip::Quantum2;
  return id > kQuantum2.last ? SwitchChip::Later : SwitchChip::Older;
}

bool may_support_mlxlink(const NodeIdentity& node) {
  if (node.type == NodeType::Switch) return switch_chip_of(node) != SwitchChip::Older;
  constexpr std::array<std::string_view, 6> kOtherDrivers{"mlx4", "mthca", "qib", "hfi1", "bnxt", "irdma"};
  return !is_software_device(node) && (node.device_id == 0 || is_among(node, std::array{kMlx5ConnectX, kBlueFields})) &&
         std::ranges::none_of(kOtherDrivers, [&](std::string_view name) { return node.device.starts_with(name); });
}

bool is_ndr_generation(const NodeIdentity& node) {
  if (node.type == NodeType::Switch) return switch_chip_of(node) >= SwitchChip::Quantum2;
  return is_among(node, std::array{DeviceRange{0x1021, kMlx5ConnectX.last}, DeviceRange{0xa2dc, kBlueFields.last}});
}

bool reports_fdr10(const NodeIdentity& node) {
  return is_among(node, kFdr10Devices) || (node.vendor_id == kBull && is_among(node, kBullFdr10Devices));
}

bool reports_firmware(const NodeIdentity& node) {
  return node.vendor_id == kMellanox && is_among(node, kFirmwareDevices);
}

bool is_software_device(const NodeIdentity& node) {
  const auto is_its_driver = [&](std::string_view name) {
    return node.description == name || node.device.starts_with(name);
  };
  return is_its_driver("rxe") || is_its_driver("siw");
}

bool is_ethernet_device(std::string_view name) {
  constexpr auto kStarts = std::to_array<std::string_view>(
      {"roce", "iwp", "rxe", "siw", "bnxt_re", "irdma", "qedr", "ionic", "erdma", "hns_", "mlx5_bond_"});
  return std::ranges::any_of(kStarts, [&](std::string_view start) { return name.starts_with(start); });
}

bool is_aggregation_node(const NodeIdentity& node) {
  return node.type != NodeType::Switch &&
         (node.device_id == kAggregationNode || contains(node.description, "Aggregation Node"));
}

bool is_nvswitch_board(std::string_view board_id) { return board_id == "MT_0000001121" || board_id == "NVD0000000079"; }

bool is_nvswitch_card(const CardClues& card, const std::function<std::string(const std::string& path)>& read_file) {
  if (std::ranges::any_of(card.boards, is_nvswitch_board)) return true;
  // Vital product data is slow to read, and such a card has several functions. Not all of them carry the mark.
  const auto is_marked = [&](const std::string& function) { return has_nvswitch_mark(read_file(function + "/vpd")); };
  return card.infiniband_functions.size() > 1 && std::ranges::any_of(card.infiniband_functions, is_marked);
}

bool has_nvswitch_mark(std::string_view vital_product_data) { return contains(vital_product_data, "SMDL=SW_MNG"); }

bool reports_routing_mode(const NodeIdentity& node) {
  return node.type == NodeType::Switch && is_among(node, std::array{kSwitchX, kSwitchIb, kSwitchIb2, kQuantums});
}

bool routes_adaptively_by_default(const NodeIdentity& node) {
  return node.type == NodeType::Switch && is_among(node, std::array{kSwitchIb, kSwitchIb2, kQuantums});
}

}  // namespace ibwhy
