// Puts messages in order of time, although syslog and OpenSM write no year.
#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/moment.hpp"

namespace ibwhy::logs {

using Months = std::bitset<12>;

// Two times with no year are taken to lie less than half a year apart. In logs of more months that is wrong.
inline bool need_years(Months months) { return months.count() > 6; }

// Is shown the times of one input as they come. Those that follow from each other are a run, and each run is taken to
// end within the last twelve months. So neither a wrong clock nor pieces that were joined out of order move the rest.
class Calendar {
 public:
  struct Place {
    double at = 0;  // seconds since 1970
    std::uint32_t run = 0;
  };

  explicit Calendar(Moment now) : now_(now) {}

  // Nothing for an uptime. A run starts in the last twelve months, and so may come to reach into the future.
  std::optional<Place> place(Moment time);
  Months months_without_year() const { return months_; }
  // The whole years, in seconds, by which the places that a run has given are too late.
  double excess_of(std::uint32_t run) const;
  bool has_excess() const;
  // From now on, places are given without that excess.
  void settle();

 private:
  struct Run {
    double last = 0;      // its last time, with no year
    double years = 0;     // in seconds, from that to its place
    double latest = 0;    // of its places
    int steady_days = 0;  // on which it had a message, since its last long pause
  };

  std::size_t run_for(double seconds);

  Moment now_;
  Months months_;
  std::vector<Run> runs_;
  std::size_t current_ = 0;
};

// A time that was placed at `at`, with the year that it lacked.
Moment with_year(Moment time, double at);

}  // namespace ibwhy::logs
