// Puts messages in order of time, although syslog and OpenSM write no year.
#pragma once

#include <bitset>
#include <optional>

#include "base/moment.hpp"

namespace ibwhy::logs {

using Months = std::bitset<12>;

// Two times with no year are taken to lie less than half a year apart. In logs of more months that is wrong.
inline bool need_years(Months months) { return months.count() > 6; }

// Is shown the times of one input as they come.
class Calendar {
 public:
  explicit Calendar(Moment now) : now_(now) {}

  // Seconds since 1970, or nothing for an uptime. The first time with no year is placed in the last twelve months,
  // and each later one as near as can be to the one before it.
  std::optional<double> place(Moment time);
  Months months_without_year() const { return months_; }
  // A time with no year that was placed at `at`, with its year. No log ends in the future.
  Moment with_year(Moment time, double at) const;

 private:
  Moment now_;
  Months months_;
  std::optional<double> last_;  // the last time with no year
  double years_ = 0;            // in seconds, from that one to its place
  double latest_ = 0;           // of their places
};

}  // namespace ibwhy::logs
