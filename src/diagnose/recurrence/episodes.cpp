#include "diagnose/recurrence/episodes.hpp"

#include <algorithm>

#include "diagnose/incident.hpp"

namespace ibwhy::diagnose {
namespace {

constexpr double kBackForGoodSeconds = 3600;

double seconds_until(const Observation* recovery, const std::optional<TimeSpan>& when) {
  if (recovery == nullptr || !recovery->when || !when) return kNeverBack;
  return seconds_between(when->last, recovery->when->last).value_or(kNeverBack);
}

double longest_time_down(const Fault& fault) {
  const Candidate& candidate = fault.candidate;
  if (!candidate.spells.empty()) return length_of(std::ranges::max(candidate.spells, {}, length_of));
  if (fault.is_measured() && candidate.has_ended) return length_of(candidate.when);
  return seconds_until(fault.recovery, candidate.when);
}

Episode logged_episode(const std::optional<TimeSpan>& when, double seconds_down) {
  return {when, seconds_down, std::min(seconds_down, kIncidentGapSeconds - kBackForGoodSeconds) + kBackForGoodSeconds};
}

// In order of time.
std::vector<Episode> each_time_down(const Fault& fault) {
  std::vector<Episode> times;
  times.reserve(fault.candidate.spells.size() + fault.lapses.size());
  for (const TimeSpan& spell : fault.candidate.spells)
    times.push_back(logged_episode(start_of(spell), length_of(spell)));
  for (const Lapse& lapse : fault.lapses)
    times.push_back(logged_episode(lapse.when, seconds_until(lapse.recovery, lapse.when)));
  std::ranges::stable_sort(times, {}, [](const Episode& time) { return sort_key(time.when); });
  return times;
}

}  // namespace

std::vector<Episode> episodes_of(const Fault& fault, bool are_logs_long) {
  std::optional<TimeSpan> when = fault.candidate.seen ? fault.candidate.seen : fault.candidate.when;
  // A drop may lie anywhere between two runs. If those are far apart, it must not join the drops of the next interval.
  const bool is_recorded_drop = fault.candidate.is_remembered && fault.candidate.has_ended && fault.is_of_a_down_port();
  if (is_recorded_drop && length_of(when) > kIncidentGapSeconds) when = TimeSpan{when->last, when->last};
  if (!are_logs_long || fault.is_measured()) return {{when, longest_time_down(fault), kIncidentGapSeconds}};
  std::vector<Episode> episodes;
  for (const Episode& time : each_time_down(fault)) {
    if (episodes.empty() || !are_close(episodes.back().when, time.when, episodes.back().lasts)) {
      episodes.push_back(time);
      continue;
    }
    Episode& burst = episodes.back();
    widen(burst.when, time.when);
    burst = logged_episode(burst.when, std::max(burst.seconds_down, time.seconds_down));
  }
  if (episodes.size() < 2) return {logged_episode(when, longest_time_down(fault))};
  return episodes;
}

bool spans_more_than_a_day(const join::Cluster& cluster) {
  constexpr double kDayOfLogsSeconds = 25 * 3600;  // logs are not rotated to the second
  std::optional<TimeSpan> dates;
  std::optional<TimeSpan> uptimes;
  for (const Observation* message : cluster.observations()) {
    if (message->when) widen(message->when->first.clock == Clock::Uptime ? uptimes : dates, message->when);
  }
  return std::max(length_of(dates), length_of(uptimes)) > kDayOfLogsSeconds;
}

}  // namespace ibwhy::diagnose
