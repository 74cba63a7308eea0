// What the registers hold. Each decoder takes a register of kRegisterBytes, and gives nothing, or false, if that makes
// no sense. It then leaves its reading as it was.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/signal.hpp"

namespace ibwhy::scan {

inline constexpr std::size_t kRegisterBytes = 220;  // of the first block, which holds all that is read

// The lanes of a module that one port uses.
struct ModuleLanes {
  int first = 0;
  int count = 0;            // zero: they are not known, or the link is down
  bool is_assumed = false;  // so it holds only for a module with no more than four
};

struct PanelPlace {
  int cage = 0;
  int position = 0;  // from 1; zero where a cage has one port
  bool is_split = false;
};

bool has_received_bits(const std::uint8_t* error_rates);
bool decode_error_rates(const std::uint8_t* counters, SignalReading& signal);
std::optional<std::vector<FecBin>> decode_histogram_bins(const std::uint8_t* bins);  // with no blocks yet
bool decode_histogram(const std::uint8_t* counters, std::vector<FecBin> bins, SignalReading& signal);

bool decode_correction(const std::uint8_t* state_page, SignalReading& signal);
bool decode_diagnosis(const std::uint8_t* page, SignalReading& signal);
bool decode_link_down(const std::uint8_t* page, SignalReading& signal);
bool decode_module(const std::uint8_t* page, ModuleLanes lanes, SignalReading& signal);
std::optional<int> decode_first_lane(const std::uint8_t* module_lanes);

int decode_infiniband_number(const std::uint8_t* read);  // zero: the local port has none
PanelPlace decode_panel_place(const std::uint8_t* read);

bool decode_chip_temperature(const std::uint8_t* read, CoolingReading& cooling);
std::vector<FanReading> decode_fans(const std::uint8_t* fans_present);
std::uint32_t decode_fan_speed(const std::uint8_t* read);
void decode_slow_fans(const std::uint8_t* fans_out_of_range, std::vector<FanReading>& fans);

}  // namespace ibwhy::scan
