// The offsets are those of register_access_table.adb in mstflint. The module's page has a file of its own.
#include "scan/wire/register_layouts.hpp"

#include <algorithm>
#include <numeric>

#include "scan/wire/bytes.hpp"

namespace ibwhy::scan {
namespace {

// A group of counters or a page follows the two words that select it.
const std::uint8_t* body_of(const std::uint8_t* read) { return read + 8; }

// The firmware's rate has one digit, and its 64-bit count of bits wraps within two years. Beyond that they must agree.
bool agree(std::optional<double> rate, std::uint64_t errors, std::uint64_t bits) {
  constexpr double kSlack = 100;
  if (errors > bits / 100) return false;
  if (!rate) return true;
  const double expected = *rate * static_cast<double>(bits);
  const auto counted = static_cast<double>(errors);
  return std::max(expected, counted) <= kSlack * std::max(1.0, std::min(expected, counted));
}

struct RateField {
  std::optional<double> rate;  // none where the port does not measure it
  bool is_sensible = true;
};

RateField rate_at(const std::uint8_t* at) {
  const std::uint32_t magnitude = bits(at, 15, 8);
  const std::optional<double> rate = error_rate_of(bits(at, 3, 0), magnitude);
  return {rate, rate || bits(at, 15, 0) == 0};
}

std::vector<std::uint64_t> lane_errors_in(const std::uint8_t* group) {
  std::vector<std::uint64_t> lanes(8);
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) lanes[lane] = double_word(group + 0x20 + (8 * lane));
  while (!lanes.empty() && lanes.back() == 0) lanes.pop_back();
  return lanes;
}

bool is_possible_age(std::uint64_t milliseconds, std::uint64_t received) {
  constexpr std::uint64_t kLongest = 1'000'000'000'000;  // some thirty years
  constexpr std::uint64_t kMostBitsInOne = 4'000'000'000;
  return milliseconds > 0 && milliseconds < kLongest && received / kMostBitsInOne <= milliseconds;
}

}  // namespace

bool has_received_bits(const std::uint8_t* error_rates) { return double_word(body_of(error_rates) + 0x08) != 0; }

bool decode_error_rates(const std::uint8_t* counters, SignalReading& signal) {
  const std::uint8_t* group = body_of(counters);
  const std::uint64_t milliseconds = double_word(group);
  const std::uint64_t received = double_word(group + 0x08);
  const std::uint64_t symbol_errors = double_word(group + 0x10);
  const std::uint64_t effective_errors = double_word(group + 0x7c);
  std::vector<std::uint64_t> lanes = lane_errors_in(group);
  const std::uint64_t raw_errors =
      lanes.empty() ? double_word(group + 0x18) : std::reduce(lanes.begin(), lanes.end(), std::uint64_t{0});
  const RateField raw = rate_at(group + 0x60);
  const RateField effective = rate_at(group + 0x64);
  const RateField symbol = rate_at(group + 0x68);
  const bool are_rates_sensible =
      raw.is_sensible && effective.is_sensible && symbol.is_sensible && (effective.rate || symbol.rate);
  // Without FEC nothing counts raw errors by lane.
  const bool do_counts_agree = agree(effective.rate, effective_errors, received) &&
                               agree(symbol.rate, symbol_errors, received) &&
                               (raw_errors == 0 || agree(raw.rate, raw_errors, received));
  if (received == 0 || !is_possible_age(milliseconds, received) || !are_rates_sensible || !do_counts_agree)
    return false;
  signal.raw_ber = raw.rate;
  signal.effective_ber = effective.rate;
  signal.symbol_ber = symbol.rate;
  signal.seconds = static_cast<double>(milliseconds) / 1000;
  signal.bits = received;
  if (raw_errors > 0 || raw.rate == 0.0) signal.raw_errors = raw_errors;
  if (effective.rate) signal.effective_errors = effective_errors;
  if (symbol.rate) signal.symbol_errors = symbol_errors;
  signal.lane_errors = std::move(lanes);
  return true;
}

std::optional<std::vector<FecBin>> decode_histogram_bins(const std::uint8_t* bins) {
  constexpr std::size_t kMostBins = 19;
  const std::size_t count = bits(bins + 0x4, 23, 16);
  if (count < 2 || count > kMostBins) return std::nullopt;
  std::vector<FecBin> empty;
  for (std::size_t bin = 0; bin < count; ++bin) {
    const auto most = static_cast<int>(bits(bins + 0x10 + (4 * bin), 21, 16));
    if (!empty.empty() && most <= empty.back().most_errors) return std::nullopt;
    empty.push_back({.most_errors = most});
  }
  return empty;
}

// On any link that stays up, most blocks have few errors.
bool decode_histogram(const std::uint8_t* counters, std::vector<FecBin> bins, SignalReading& signal) {
  for (std::size_t bin = 0; bin < bins.size(); ++bin) bins[bin].blocks = double_word(body_of(counters) + (8 * bin));
  if (bins.empty() || bins.front().blocks <= bins.back().blocks) return false;
  signal.histogram = std::move(bins);
  return true;
}

bool decode_correction(const std::uint8_t* state_page, SignalReading& signal) {
  constexpr std::uint32_t kLastKnownMode = 18;
  const std::uint8_t* page = body_of(state_page);
  const std::uint32_t state = bits(page + 0x4, 31, 24);
  const std::uint32_t mode = bits(page + 0x1c, 31, 16);
  if (state == 0 || mode > kLastKnownMode) return false;
  const bool retransmits = mode == 5 || mode == 8 || mode >= 11;
  signal.correction = mode == 0 ? Correction::None : (retransmits ? Correction::Retransmission : Correction::Fec);
  return true;
}

bool decode_diagnosis(const std::uint8_t* page, SignalReading& signal) {
  constexpr std::uint32_t kLastOpcode = 2047;
  constexpr std::size_t kTextAt = 0x0c;
  const std::uint32_t opcode = bits(body_of(page) + 0x4, 15, 0);
  std::string words = text(body_of(page) + kTextAt, kRegisterBytes - 8 - kTextAt);
  if (opcode > kLastOpcode || !is_printable(words)) return false;
  signal.status_opcode = static_cast<int>(opcode);
  signal.recommendation = std::move(words);
  return true;
}

bool decode_link_down(const std::uint8_t* page, SignalReading& signal) {
  constexpr std::uint32_t kLastReason = 99;  // the same codes plus 100 stand for the far end's
  const std::uint8_t* body = body_of(page);
  const std::uint32_t own = bits(body + 0x4, 7, 0);
  const std::uint32_t peers = bits(body + 0x8, 7, 0);
  if (bits(body, 3, 0) > 2 || bits(body, 7, 4) > 2 || own > kLastReason || peers > kLastReason) return false;
  signal.down_reason = static_cast<int>(own);
  if (peers != 0) signal.peer_down_reason = static_cast<int>(peers);
  return true;
}

std::optional<int> decode_first_lane(const std::uint8_t* module_lanes) {
  const std::size_t width = bits(module_lanes, 7, 0);
  if (width == 0 || width > 8) return std::nullopt;
  std::uint32_t first = UINT32_MAX;
  for (std::size_t lane = 0; lane < width; ++lane) first = std::min(first, bits(module_lanes + 4 + (4 * lane), 19, 16));
  return first + width <= 8 ? std::optional(static_cast<int>(first)) : std::nullopt;
}

int decode_infiniband_number(const std::uint8_t* read) { return static_cast<int>(bits(read, 9, 0)); }

PanelPlace decode_panel_place(const std::uint8_t* read) {
  return {.cage = static_cast<int>(bits(read, 9, 0)),
          .position = static_cast<int>(bits(read + 0x4, 11, 8)),
          .is_split = bits(read + 0x4, 3, 0) != 0 || bits(read + 0x4, 19, 16) != 0};
}

bool decode_chip_temperature(const std::uint8_t* read, CoolingReading& cooling) {
  const auto celsius_at = [](const std::uint8_t* at) { return static_cast<std::int16_t>(bits(at, 15, 0)) / 8.0; };
  constexpr double kHottest = 150;  // a chip shuts down well before
  constexpr double kLowestLimit = 60;
  const double celsius = celsius_at(read + 0x4);
  const double limit = celsius_at(read + 0xc);
  const bool is_limit_possible = limit == 0 || (limit >= kLowestLimit && limit <= kHottest);
  if (celsius <= 0 || celsius > kHottest || !is_limit_possible || celsius_at(read + 0x10) > limit) return false;
  cooling.celsius = celsius;
  if (limit != 0) cooling.warning_celsius = limit;
  return true;
}

std::vector<FanReading> decode_fans(const std::uint8_t* fans_present) {
  std::vector<FanReading> fans;
  for (unsigned fan = 0; fan < 16; ++fan) {
    if (bits(fans_present + 0x4, 16 + fan, 16 + fan) != 0) fans.push_back({.number = static_cast<int>(fan)});
  }
  return fans;
}

std::uint32_t decode_fan_speed(const std::uint8_t* read) { return bits(read + 0x4, 15, 0); }

void decode_slow_fans(const std::uint8_t* fans_out_of_range, std::vector<FanReading>& fans) {
  const std::uint32_t slow = bits(fans_out_of_range, 31, 16);
  const std::uint32_t fast = bits(fans_out_of_range + 0x4, 31, 16);
  if ((slow & fast) != 0) return;
  for (FanReading& fan : fans) fan.is_too_slow = (slow >> static_cast<unsigned>(fan.number) & 1U) != 0;
}

}  // namespace ibwhy::scan
