// Adds up what the history holds of one part within a window.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "diagnose/rule.hpp"

namespace ibwhy::diagnose {

inline constexpr double kHourSeconds = 3600;
inline constexpr double kDaySeconds = 24 * kHourSeconds;

// What this run has found, `seconds` after the earlier reading.
PartEvent new_event(Happening kind, Suspect part, std::optional<double> seconds, const Context& context);
// Makes one event of two.
void absorb(PartEvent& event, const PartEvent& other);
inline double length_of(const TimeSpan& span) { return span.last.seconds - span.first.seconds; }
std::string within(const TimeSpan& span);  // " in 40 min"

class Tally {
 public:
  Tally(Happening kind, const Context& context);

  // `latest` with the earlier events of its part that lie wholly within `window` seconds of its end.
  PartEvent sum(PartEvent latest, double window) const;

 private:
  std::map<std::string, std::vector<const PartEvent*>> by_part_;
};

}  // namespace ibwhy::diagnose
