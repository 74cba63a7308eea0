// The separate times at which one fault struck. Its messages were joined across pauses of some hours.
#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "diagnose/pipeline/fault.hpp"
#include "knowledge/link_change.hpp"

namespace ibwhy::diagnose {

using knowledge::kQuickestRestartSeconds;

inline constexpr double kNeverBack = std::numeric_limits<double>::max();

struct Episode {
  std::optional<TimeSpan> when;
  double seconds_down = kNeverBack;  // the longest that it is known to have been down
  double lasts = 0;                  // what begins within so many seconds of `when` is of the same incident
};

// In a day's logs, a fault is one episode, which tells of flapping if it must. In longer ones, another begins once the
// part has been back for an hour.
std::vector<Episode> episodes_of(const Fault& fault, bool are_logs_long);

bool spans_more_than_a_day(const join::Cluster& cluster);

}  // namespace ibwhy::diagnose
