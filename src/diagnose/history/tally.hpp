// Adds up what the history holds of one part within a window.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "diagnose/incident.hpp"
#include "diagnose/rule.hpp"

namespace ibwhy::diagnose {

inline constexpr double kHourSeconds = 3600;
inline constexpr double kDaySeconds = 24 * kHourSeconds;

// How far back the history reaches.
inline double history_seconds(const Settings& settings) {
  return static_cast<double>(settings.thresholds.history_days) * kDaySeconds;
}

// What this run has found, `seconds` after the earlier reading.
PartEvent new_event(Happening kind, Suspect part, std::optional<double> seconds, const Context& context);
// Makes one event of two.
void absorb(PartEvent& event, const PartEvent& other);
std::string within(const TimeSpan& span);                          // " in 40 min"
std::string since_earlier_reading(std::optional<double> seconds);  // the same, where that time may not be known
// Or of its driver.
inline bool is_restart_of_a_host(const PartEvent& event) {
  const SuspectType type = event.part.type;
  return type == SuspectType::Host || (event.kind == Happening::Restarts && type != SuspectType::Switch);
}
// The keys of the hosts, and of the cables of those that have only one, that may still be on their way up.
std::set<std::string> restarting_parts(const std::vector<PartEvent>& events, const Context& context);

class Tally {
 public:
  Tally(Happening kind, const Context& context);

  // `latest` with the earlier events of its part that lie wholly within `window` seconds of its end.
  PartEvent sum(PartEvent latest, double window) const;

 private:
  std::map<std::string, std::vector<const PartEvent*>> by_part_;
};

}  // namespace ibwhy::diagnose
