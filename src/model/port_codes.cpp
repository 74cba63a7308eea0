// The values are those of libibmad's dump.c in rdma-core.
#include "model/port_codes.hpp"

#include <array>
#include <initializer_list>
#include <utility>

namespace ibwhy {
namespace {

// `bits` lists the best first.
template <typename Value>
Value best_in(std::uint64_t mask, std::initializer_list<std::pair<unsigned, Value>> bits) {
  for (const auto& [bit, value] : bits) {
    if ((mask & bit) != 0) return value;
  }
  return Value{};
}

}  // namespace

PortState port_state_from_code(std::uint64_t code) {
  constexpr std::uint64_t kActiveDefer = 5;  // active, while the link recovers from an error
  if (code == kActiveDefer) return PortState::Active;
  return code <= static_cast<std::uint64_t>(PortState::Active) ? static_cast<PortState>(code) : PortState::Unknown;
}

PhysicalState physical_state_from_code(std::uint64_t code) {
  const bool is_defined = code <= static_cast<std::uint64_t>(PhysicalState::PhyTest);
  return is_defined ? static_cast<PhysicalState>(code) : PhysicalState::Unknown;
}

std::uint16_t mtu_from_code(std::uint64_t code) {
  constexpr std::array<std::uint16_t, 6> kBytes{0, 256, 512, 1024, 2048, 4096};
  return code < kBytes.size() ? kBytes.at(code) : 0;
}

std::uint8_t virtual_lanes_from_code(std::uint64_t code) {
  constexpr std::array<std::uint8_t, 6> kLanes{0, 1, 2, 4, 8, 15};
  return code < kLanes.size() ? kLanes.at(code) : 0;
}

SpeedMasks usable_speeds(const SpeedMasks& enabled, const SpeedMasks& supported) {
  constexpr std::uint32_t kExtendedDisabled = 30;  // a code, and no mask
  return {.basic = enabled.basic & supported.basic,
          .extended = enabled.extended == kExtendedDisabled ? 0 : enabled.extended & supported.extended,
          .second_extended = enabled.second_extended & supported.second_extended,
          .has_fdr10 = enabled.has_fdr10 && supported.has_fdr10};
}

std::uint8_t widest_in(std::uint64_t width_mask) {
  return best_in<std::uint8_t>(width_mask, {{8, 12}, {4, 8}, {2, 4}, {16, 2}, {1, 1}});
}

Speed fastest_in(const SpeedMasks& masks) {
  if (masks.second_extended != 0) return best_in<Speed>(masks.second_extended, {{1, Speed::XDR}});
  if (masks.extended != 0) {
    return best_in<Speed>(masks.extended, {{8, Speed::NDR}, {4, Speed::HDR}, {2, Speed::EDR}, {1, Speed::FDR}});
  }
  if (masks.has_fdr10) return Speed::FDR10;
  return best_in<Speed>(masks.basic, {{4, Speed::QDR}, {2, Speed::DDR}, {1, Speed::SDR}});
}

}  // namespace ibwhy
