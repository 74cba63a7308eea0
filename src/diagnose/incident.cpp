#include "diagnose/incident.hpp"

#include <limits>

namespace ibwhy::diagnose {

bool are_close(const std::optional<TimeSpan>& one, const std::optional<TimeSpan>& other, double gap) {
  if (!one || !other) return true;
  return seconds_between(one->last, other->first).value_or(0) <= gap &&
         seconds_between(other->last, one->first).value_or(0) <= gap;
}

std::optional<double> Timescale::place(Moment moment) {
  if (moment.clock == Clock::Uptime) return std::nullopt;
  if (!origin_) origin_ = moment;
  return seconds_between(*origin_, moment);
}

double sort_key(const std::optional<TimeSpan>& when) {
  constexpr double kAfterAllDates = 1e12;
  if (!when) return std::numeric_limits<double>::max();
  if (when->first.clock == Clock::Uptime) return kAfterAllDates + when->first.seconds;
  return when->first.seconds - (when->first.clock == Clock::Utc ? 0 : when->first.zone.value_or(0));
}

}  // namespace ibwhy::diagnose
