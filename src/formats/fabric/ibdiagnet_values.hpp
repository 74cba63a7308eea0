// Values as ibdiagnet's files spell them.
#pragma once

#include <optional>
#include <string_view>

#include "model/counters.hpp"
#include "model/port_codes.hpp"
#include "model/signal.hpp"

namespace ibwhy::formats {

// Takes the names of both the narrow and the 64-bit form of a counter.
std::optional<Counter> parse_ibdiagnet_counter(std::string_view name);
// Keeps the larger of the two forms. "N/A", and numbers that stand for an error, leave the counter unread.
void add_ibdiagnet_count(Counters& counters, Counter counter, std::string_view value);

// From the columns FECActv and RetransActv.
Correction correction_from_codes(std::string_view fec_mode, std::string_view retransmission);

SpeedMasks unpack_speeds(std::uint64_t packed);

// The number of a port on the front panel: "7", "cage/port", "chip/cage/port" or "chip/cage/port/half". A cage holds
// two ports, or four when they are split.
std::optional<int> parse_panel_port(std::string_view label);

}  // namespace ibwhy::formats
