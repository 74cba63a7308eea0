// The codes of PortInfo, which the wire, sysfs and ibdiagnet's files share. An undefined code reads as "not known".
#pragma once

#include <cstdint>

#include "model/port.hpp"

namespace ibwhy {

// The most that any code stands for.
inline constexpr std::uint8_t kMostLinkLanes = 12;
inline constexpr std::uint16_t kLargestMtu = 4096;

PortState port_state_from_code(std::uint64_t code);
PhysicalState physical_state_from_code(std::uint64_t code);
std::uint16_t mtu_from_code(std::uint64_t code);           // bytes
std::uint8_t virtual_lanes_from_code(std::uint64_t code);  // data lanes

// Each generation of speeds added a field, with a bit for each speed.
struct SpeedMasks {
  std::uint32_t basic = 0;
  std::uint32_t extended = 0;
  std::uint32_t second_extended = 0;
  bool has_fdr10 = false;  // from the vendor's own attribute
};

// What a port may use: the speeds that it both enables and supports.
SpeedMasks usable_speeds(const SpeedMasks& enabled, const SpeedMasks& supported);

std::uint8_t widest_in(std::uint64_t width_mask);  // lanes
// The newest field that is not zero decides, since the older ones keep a value on every faster link.
Speed fastest_in(const SpeedMasks& masks);

}  // namespace ibwhy
