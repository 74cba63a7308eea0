// The rules are those by which mstflint's mlxlink turns a label into a port.
#include "model/panel.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/devices.hpp"

namespace ibwhy {
namespace {

// A director's description names the leaf or spine board: "MF0;core1:MCS8500/L01/U1".
bool is_in_a_director(const NodeIdentity& node) {
  return node.description.starts_with("MF0;") && std::ranges::count(node.description, '/') > 1;
}

int whole_ports_of(SwitchChip chip) {
  return chip == SwitchChip::SwitchIb ? 36 : (chip == SwitchChip::Quantum ? 40 : 64);
}

int half_of(int number) { return (number + 1) / 2; }

std::string whole_port_label(SwitchChip chip, int port) {
  return chip == SwitchChip::Quantum2 ? fmt::format("1/{}/{}", half_of(port), 2 - (port % 2))
                                      : fmt::format("1/{}", port);
}

}  // namespace

std::optional<std::string> panel_label(const NodeIdentity& node, int port_count, int port) {
  if (node.type != NodeType::Switch || port < 1 || is_in_a_director(node)) return std::nullopt;
  const SwitchChip chip = switch_chip_of(node);
  if (chip != SwitchChip::SwitchIb && chip != SwitchChip::Quantum && chip != SwitchChip::Quantum2) return std::nullopt;
  const int whole_ports = whole_ports_of(chip);
  // One more port leads to the aggregation node, and is on no panel.
  const auto has_ports = [&](int count) { return (port_count == count || port_count == count + 1) && port <= count; };
  if (has_ports(whole_ports) || (chip == SwitchChip::SwitchIb && port <= whole_ports))
    return whole_port_label(chip, port);
  if (!has_ports(2 * whole_ports)) return std::nullopt;
  // In split mode each port has two numbers. The first keeps the whole port's label, whether it is split or not.
  return whole_port_label(chip, half_of(port)) + (port % 2 == 0 ? "/2" : "");
}

std::optional<int> port_with_panel_label(const NodeIdentity& node, int port_count, std::string_view label) {
  for (int port = 1; port <= port_count; ++port) {
    if (panel_label(node, port_count, port) == label) return port;
  }
  return std::nullopt;
}

std::optional<int> first_module_lane(const NodeIdentity& node, int port) {
  if (!panel_label(node, node.port_count, port)) return std::nullopt;
  const SwitchChip chip = switch_chip_of(node);
  const int lanes_in_cage = chip == SwitchChip::Quantum2 ? 8 : 4;
  const bool is_split_mode = node.port_count >= 2 * whole_ports_of(chip);
  return (port - 1) * (is_split_mode ? 2 : 4) % lanes_in_cage;
}

}  // namespace ibwhy
