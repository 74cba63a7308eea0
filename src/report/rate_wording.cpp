#include "report/rate_wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/strings.hpp"

namespace ibwhy::report {

std::string_view kind_of_rate(Gauge gauge) {
  constexpr std::array<std::string_view, kErrorRateGauges.size()> kKinds{"raw", "effective", "symbol"};
  return kKinds.at(static_cast<std::size_t>(gauge));
}

std::optional<Gauge> nearest_to_limit(const ErrorRates& rates) {
  if (rates.empty()) return std::nullopt;
  return std::ranges::max(kErrorRateGauges, {}, [&](Gauge gauge) {
    const std::optional<ErrorRate>& rate = rates.of(gauge);
    return rate ? rate->share() : -1;
  });
}

std::string describe_ber(double rate) { return rate == 0 ? "0" : fmt::format("{:.1e}", rate); }

std::string describe_share(double share) {
  constexpr double kLeastShown = 1e-6;
  constexpr double kMostSpeltOut = 1e6;
  if (share == 0) return "0%";
  if (share < kLeastShown) return "<0.0001%";
  if (share < 0.1) return fmt::format("{:.2g}%", 100 * share);
  if (share <= 1) return fmt::format("{:.0f}%", 100 * share);
  if (share < 10) return fmt::format("{:.1f}x", share);
  if (share < kMostSpeltOut) return with_commas(static_cast<std::uint64_t>(std::llround(share))) + "x";
  return ">" + with_commas(static_cast<std::uint64_t>(kMostSpeltOut)) + "x";
}

std::string describe_nearness(const ErrorRates& rates) {
  const std::optional<Gauge> nearest = nearest_to_limit(rates);
  if (!nearest) return "not read";
  const double share = rates.worst_share();
  return share == 0 ? describe_share(share) : fmt::format("{} {}", describe_share(share), kind_of_rate(*nearest));
}

std::string_view describe_period(const ErrorRate& rate) { return rate.is_recent ? "recent" : "since clearing"; }

std::string_view describe_period(const ErrorRates& rates) {
  const std::optional<Gauge> nearest = nearest_to_limit(rates);
  return nearest ? describe_period(rates.of(*nearest).value_or(ErrorRate{})) : "";
}

}  // namespace ibwhy::report
