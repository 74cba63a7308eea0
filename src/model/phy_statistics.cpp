// The names are those of the kernel's mlx5/core/en_stats.c, which serves Ethernet and IPoIB interfaces alike.
#include "model/phy_statistics.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace ibwhy {
namespace {

constexpr std::string_view kBitsRow = "rx_bits_phy";
constexpr std::string_view kSymbolErrorsRow = "rx_pcs_symbol_err_phy";
constexpr std::string_view kCorrectedBitsRow = "rx_corrected_bits_phy";
constexpr auto kLaneRows = std::to_array<std::string_view>(
    {"rx_err_lane_0_phy", "rx_err_lane_1_phy", "rx_err_lane_2_phy", "rx_err_lane_3_phy"});

}  // namespace

bool PhyStatistics::is_row(std::string_view name) {
  return name == kBitsRow || name == kSymbolErrorsRow || name == kCorrectedBitsRow ||
         std::ranges::count(kLaneRows, name) > 0;
}

void PhyStatistics::set(std::string_view name, std::uint64_t count) {
  if (is_row(name)) counts_[std::string(name)] = count;
}

std::optional<std::uint64_t> PhyStatistics::count_of(std::string_view name) const {
  const auto found = counts_.find(name);
  return found == counts_.end() ? std::nullopt : std::optional(found->second);
}

SignalReading PhyStatistics::reading() const {
  SignalReading signal{
      .port = kPort, .raw_errors = count_of(kCorrectedBitsRow), .symbol_errors = count_of(kSymbolErrorsRow)};
  if (count_of(kBitsRow).value_or(0) > 0) signal.bits = count_of(kBitsRow);
  // The driver prints all four or none. Fewer were picked out, as by a filter that drops zeros.
  if (!std::ranges::all_of(kLaneRows, [&](std::string_view row) { return has(row); })) return signal;
  for (const std::string_view row : kLaneRows) signal.lane_errors.push_back(count_of(row).value_or(0));
  if (!signal.raw_errors) signal.raw_errors = std::reduce(signal.lane_errors.begin(), signal.lane_errors.end());
  return signal;
}

}  // namespace ibwhy
