#include "model/zones.hpp"

namespace ibwhy {

void record_this_zone(Case& a_case) {
  const auto fill_in = [](Moment& moment) {
    if (!moment.zone && moment.clock != Clock::Uptime) moment.zone = this_zone_at(moment);
  };
  const auto fill_in_span = [&](std::optional<TimeSpan>& span) {
    if (!span) return;
    fill_in(span->first);
    fill_in(span->last);
  };
  fill_in(a_case.time);
  for (Evidence* evidence : {&a_case.now, &a_case.before, &a_case.baseline}) {
    for (View& view : evidence->views) {
      if (view.time) fill_in(*view.time);
    }
    for (Observation& observation : evidence->observations) fill_in_span(observation.when);
    for (Gap& gap : evidence->gaps) fill_in_span(gap.when);
  }
}

}  // namespace ibwhy
