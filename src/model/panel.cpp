// The rules are those by which mstflint's mlxlink turns a label into a port.
#include "model/panel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/strings.hpp"

namespace ibwhy {
namespace {

enum class Chip : std::uint8_t { Unknown, Older, SwitchIb, Quantum, Quantum2, Later };

Chip chip_of(const NodeIdentity& node) {
  constexpr std::uint32_t kQuantum = 0xd2f0;
  constexpr std::uint32_t kQuantum2 = 0xd2f2;
  const std::uint32_t id = node.device_id;
  if (id == 0xcb20 || id == 0xcf08) return Chip::SwitchIb;
  if (id == kQuantum || id == kQuantum2) return id == kQuantum ? Chip::Quantum : Chip::Quantum2;
  if (id != 0) return id > kQuantum2 ? Chip::Later : Chip::Older;
  // Most tools print no device id. A description often has the model, or is the factory's.
  constexpr std::array<std::pair<std::string_view, Chip>, 9> kMarks{{{"QM97", Chip::Quantum2},
                                                                     {"Quantum-2 ", Chip::Quantum2},
                                                                     {"QM87", Chip::Quantum},
                                                                     {"Quantum Mellanox", Chip::Quantum},
                                                                     {"MSB7", Chip::SwitchIb},
                                                                     {"SwitchIB ", Chip::SwitchIb},
                                                                     {":SX6", Chip::Older},
                                                                     {"SwitchX ", Chip::Older},
                                                                     {"Infiniscale", Chip::Older}}};
  const auto* const found =
      std::ranges::find_if(kMarks, [&](const auto& mark) { return contains(node.description, mark.first); });
  return found == kMarks.end() ? Chip::Unknown : found->second;
}

// A director's description names the leaf or spine board: "MF0;core1:MCS8500/L01/U1".
bool is_in_a_director(const NodeIdentity& node) {
  return node.description.starts_with("MF0;") && std::ranges::count(node.description, '/') > 1;
}

int half_of(int number) { return (number + 1) / 2; }

std::string whole_port_label(Chip chip, int port) {
  return chip == Chip::Quantum2 ? fmt::format("1/{}/{}", half_of(port), 2 - (port % 2)) : fmt::format("1/{}", port);
}

}  // namespace

std::optional<std::string> panel_label(const NodeIdentity& node, int port_count, int port) {
  if (node.type != NodeType::Switch || port < 1 || is_in_a_director(node)) return std::nullopt;
  const Chip chip = chip_of(node);
  if (chip != Chip::SwitchIb && chip != Chip::Quantum && chip != Chip::Quantum2) return std::nullopt;
  const int whole_ports = chip == Chip::SwitchIb ? 36 : (chip == Chip::Quantum ? 40 : 64);
  // One more port leads to the aggregation node, and is on no panel.
  const auto has_ports = [&](int count) { return (port_count == count || port_count == count + 1) && port <= count; };
  if (has_ports(whole_ports) || (chip == Chip::SwitchIb && port <= whole_ports)) return whole_port_label(chip, port);
  if (!has_ports(2 * whole_ports)) return std::nullopt;
  // In split mode each port has two numbers. The first keeps the whole port's label, whether it is split or not.
  return whole_port_label(chip, half_of(port)) + (port % 2 == 0 ? "/2" : "");
}

bool may_support_mlxlink(const NodeIdentity& node) {
  if (node.type == NodeType::Switch) return chip_of(node) != Chip::Older;
  constexpr std::array<std::string_view, 6> kOtherDrivers{"mlx4", "mthca", "qib", "hfi1", "bnxt", "irdma"};
  const std::uint32_t id = node.device_id;
  const bool is_mlx5 = (id >= 0x1011 && id < 0x1100) || (id >= 0xa2d2 && id <= 0xa2df);
  return (id == 0 || is_mlx5) &&
         std::ranges::none_of(kOtherDrivers, [&](std::string_view name) { return node.device.starts_with(name); });
}

}  // namespace ibwhy
