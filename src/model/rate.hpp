#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ibwhy {

// In rising order.
enum class Speed : std::uint8_t { Unknown, SDR, DDR, QDR, FDR10, FDR, EDR, HDR, NDR, XDR };

struct Rate {
  std::uint8_t lanes = 0;  // zero: not known
  Speed speed = Speed::Unknown;

  bool is_known() const { return lanes != 0 && speed != Speed::Unknown; }
  auto operator<=>(const Rate&) const = default;
};

std::string_view to_string(Speed speed);
std::string to_string(Rate rate);  // "4xEDR"; "?" stands for an unknown half

// A name in any letter case ("edr"), or gigabits a second on one lane as tools round it ("25", "25.78125").
std::optional<Speed> parse_speed(std::string_view text);
std::optional<Rate> parse_rate(std::string_view text);  // "4xEDR", "4X EDR"

double lane_gigabits(Speed speed);  // signalling rate
double gigabits(Rate rate);
int nominal_gigabits(Rate rate);  // the round figure that tools print, as 200 for 4xHDR
// Forward error correction hides raw errors from the port counters.
inline bool may_use_fec(Speed speed) { return speed >= Speed::FDR; }

}  // namespace ibwhy
