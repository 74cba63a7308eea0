#include "model/rate.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "base/strings.hpp"

namespace ibwhy {
namespace {

struct SpeedFacts {
  std::string_view name;
  double gigabits;
  std::array<std::string_view, 2> whole_gigabits;  // as tools print it, up to the decimal point
};

constexpr std::array<SpeedFacts, 10> kSpeeds{{
    {"?", 0, {}},
    {"SDR", 2.5, {"2"}},
    {"DDR", 5, {"5"}},
    {"QDR", 10, {"10"}},
    {"FDR10", 10.3125, {}},
    {"FDR", 14.0625, {"14"}},
    {"EDR", 25.78125, {"25"}},
    {"HDR", 53.125, {"50", "53"}},
    {"NDR", 106.25, {"100", "106"}},
    {"XDR", 212.5, {"200", "212"}},
}};

const SpeedFacts& facts(Speed speed) { return kSpeeds.at(static_cast<std::size_t>(speed)); }

}  // namespace

std::string_view to_string(Speed speed) { return facts(speed).name; }

std::string to_string(Rate rate) {
  return fmt::format("{}x{}", rate.lanes == 0 ? "?" : std::to_string(rate.lanes), to_string(rate.speed));
}

std::optional<Speed> parse_speed(std::string_view text) {
  const std::string name = to_lower(trim(text));
  const std::string whole = name.substr(0, name.find('.'));
  if (whole.empty()) return std::nullopt;
  if (name.starts_with("10.3")) return Speed::FDR10;
  for (std::size_t index = 1; index < kSpeeds.size(); ++index) {
    const SpeedFacts& speed = kSpeeds[index];
    if (name == to_lower(speed.name) || whole == speed.whole_gigabits[0] || whole == speed.whole_gigabits[1]) {
      return static_cast<Speed>(index);
    }
  }
  return std::nullopt;
}

std::optional<Rate> parse_rate(std::string_view text) {
  constexpr std::uint64_t kMostLanes = 12;
  const std::size_t cross = text.find_first_of("xX");
  if (cross == std::string_view::npos) return std::nullopt;
  const auto lanes = parse_number(trim(text.substr(0, cross)));
  const auto speed = parse_speed(text.substr(cross + 1));
  if (!lanes || *lanes == 0 || *lanes > kMostLanes || !speed) return std::nullopt;
  return Rate{static_cast<std::uint8_t>(*lanes), *speed};
}

double lane_gigabits(Speed speed) { return facts(speed).gigabits; }

double gigabits(Rate rate) { return rate.lanes * lane_gigabits(rate.speed); }

int nominal_gigabits(Rate rate) {
  const double lane = lane_gigabits(rate.speed);
  const double round =
      rate.speed >= Speed::EDR ? 25 * std::floor(lane / 25) : (rate.speed >= Speed::QDR ? std::floor(lane) : lane);
  return static_cast<int>(rate.lanes * round);
}

}  // namespace ibwhy
