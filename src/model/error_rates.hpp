// A port's bit error rates as they were judged, each beside the limit for its link.
#pragma once

#include <array>
#include <optional>

#include "model/finding.hpp"
#include "model/quantity.hpp"

namespace ibwhy {

inline constexpr std::array kErrorRateGauges{Gauge::RawBer, Gauge::EffectiveBer, Gauge::SymbolBer};

struct ErrorRate {
  double value = 0;  // zero: no error was seen
  double limit = 0;
  bool is_recent = false;  // since an earlier reading, and not since the counters were cleared

  double share() const { return value / limit; }
};

struct ErrorRates {
  std::array<std::optional<ErrorRate>, kErrorRateGauges.size()> each;

  std::optional<ErrorRate>& of(Gauge gauge) { return each.at(static_cast<std::size_t>(gauge)); }
  const std::optional<ErrorRate>& of(Gauge gauge) const { return each.at(static_cast<std::size_t>(gauge)); }
  bool empty() const { return !each[0] && !each[1] && !each[2]; }
  // The highest of the rates, each as a multiple of its limit. Above 1 the port is over a limit.
  double worst_share() const;
};

// What one end of a link receives.
struct RatedEnd {
  LinkEnd end;
  ErrorRates rates;
};

}  // namespace ibwhy
