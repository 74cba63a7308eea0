#include "formats/host/mlxlink_target.hpp"

#include <fmt/format.h>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "model/devices.hpp"
#include "model/panel.hpp"

namespace ibwhy::formats {
namespace {

// mst names a device by its id in decimal: "SW_MT54002_leaf1_lid-0x0003", or on the switch itself "mt54002_pciconf0".
std::uint32_t device_id_in(std::string_view name) {
  if (name.starts_with("SW_")) name.remove_prefix(3);
  if (!name.starts_with("MT") && !name.starts_with("mt")) return 0;
  return parse_small_number(name.substr(2, name.find('_') - 2));
}

NodeIdentity identity_of_device(std::string_view device) {
  const std::string name(device.substr(device.rfind('/') + 1));
  NodeIdentity identity{.type = NodeType::Switch, .device_id = device_id_in(name), .description = name};
  if (contains(device, "SW_") || (identity.device_id != 0 && switch_chip_of(identity) != SwitchChip::Older))
    return identity;
  if (device.starts_with("lid-")) return {.description = name};
  return {.type = NodeType::Adapter,
          .device = device.starts_with("mlx") ? std::string(device) : "",
          .pci = parse_pci_address(device).value_or("")};
}

// The command does not show whether the switch is in split mode, so that is assumed only for a split port's label.
std::optional<int> port_with_label(const NodeIdentity& node, std::string_view label) {
  const bool is_bare_cage = switch_chip_of(node) == SwitchChip::Quantum2 && !contains(label, "/");
  const std::string on_panel = fmt::format("1/{}{}", label, is_bare_cage ? "/1" : "");
  for (const int port_count : {40, 64, 80, 128}) {
    if (const auto port = port_with_panel_label(node, port_count, on_panel)) return port;
  }
  return std::nullopt;
}

std::optional<int> port_called(const NodeIdentity& node, std::string_view label) {
  if (const auto port = port_with_label(node, label)) return port;
  const bool counts_cages = node.type == NodeType::Switch && switch_chip_of(node) >= SwitchChip::Quantum2;
  const auto number = parse_number(label);
  if (counts_cages || !number || *number > limits::kPorts) return std::nullopt;
  return static_cast<int>(*number);
}

}  // namespace

MlxlinkTarget mlxlink_target(const Invocation& command) {
  const std::string_view device = command.option("-d", "--device");
  const std::string_view label = command.option("-p", "--port");
  NodeIdentity identity = identity_of_device(device);
  if (label.empty()) return {identity};
  if (const auto port = port_called(identity, label)) return {identity, *port};
  // A shell's variable is no label, and an adapter's function has only one port.
  if (identity.type == NodeType::Adapter && !contains(label, "/")) return {identity};
  return {{.description = fmt::format("{} -p {}", device.substr(device.rfind('/') + 1), label)}};
}

}  // namespace ibwhy::formats
