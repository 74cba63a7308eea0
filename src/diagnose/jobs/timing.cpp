#include "diagnose/jobs/timing.hpp"

#include <algorithm>
#include <limits>

namespace ibwhy::diagnose {
namespace {

// A sender retries for up to some minutes after its link has dropped. Only a wrong clock puts the drop after that.
constexpr double kUsualRetrySeconds = 120;
constexpr double kLongestRetrySeconds = 300;
constexpr double kClockErrorSeconds = 30;
// From a failure until the job is given up.
constexpr double kWatchdogSeconds = 600;
constexpr double kLongestHangSeconds = 12 * 3600;

// Whether the part was down at some time from `before` seconds before that moment until `after` seconds after it.
bool was_down_around(const Fault& fault, Moment moment, double before, double after) {
  return std::ranges::any_of(fault.candidate.spells, [&](const TimeSpan& spell) {
    const std::optional<double> lateness = seconds_between(moment, spell.first);
    return lateness && *lateness <= after && seconds_between(spell.last, moment) <= before;
  });
}

Timing timing_at(const Fault& fault, Moment failed, const std::string& host) {
  if (!may_follow_in_time(fault, TimeSpan{failed, failed}, host)) return Timing::Misses;
  if (fault.candidate.spells.empty()) return Timing::Meets;
  if (was_down_around(fault, failed, kUsualRetrySeconds, 0)) return Timing::Coincides;
  return was_down_around(fault, failed, kLongestRetrySeconds, kClockErrorSeconds) ? Timing::Meets : Timing::Doubtful;
}

// Of repeats, only the first and the last time are known.
Timing timing_of_dated(const Fault& fault, const Observation& failure, const TimeSpan& when) {
  const std::string host = failure.fields.text("host");
  const Timing at_ends = std::max(timing_at(fault, when.first, host), timing_at(fault, when.last, host));
  const bool may_be_between = failure.count > 2 && may_follow_in_time(fault, when, host);
  return may_be_between ? std::max(at_ends, Timing::Doubtful) : at_ends;
}

Timing timing_before(const Fault& fault, Moment job_end, const std::string& host) {
  Moment earliest = job_end;
  earliest.seconds -= kLongestHangSeconds;
  if (!may_follow_in_time(fault, TimeSpan{earliest, job_end}, host)) return Timing::Misses;
  const bool is_near = was_down_around(fault, job_end, kWatchdogSeconds + kUsualRetrySeconds, 0);
  return is_near || fault.candidate.spells.empty() ? Timing::Meets : Timing::Doubtful;
}

// Lines that were saved together are of one incident, and so is a reading that was taken for this job.
Timing timing_of_undated(const Fault& fault, const Observation& failure, const FailedPair& pair) {
  const bool is_of_this_job = fault.input == failure.source.name && fault.candidate.spells.empty();
  if ((fault.messages.empty() && !fault.candidate.is_remembered) || is_of_this_job) return Timing::Meets;
  const bool was_over_at_start = pair.job_start && !fault.candidate.spells.empty() &&
                                 !was_down_around(fault, *pair.job_start, 0, std::numeric_limits<double>::max());
  if (was_over_at_start) return Timing::Misses;
  return pair.job_end ? timing_before(fault, *pair.job_end, failure.fields.text("host")) : Timing::Doubtful;
}

}  // namespace

Timing timing_of(const Fault& fault, const FailedPair& pair) {
  if (!fault.candidate.when) return Timing::Meets;
  Timing best = Timing::Misses;
  for (const Observation* failure : pair.messages) {
    best = std::max(best, failure->when ? timing_of_dated(fault, *failure, *failure->when)
                                        : timing_of_undated(fault, *failure, pair));
    if (best == Timing::Coincides) break;
  }
  return best;
}

JobTimes::JobTimes(const knowledge::Family& of_failures, const Context& context) {
  for (const Observation* message : context.cluster.observations()) {
    if (!message->when || message->when->first.clock == Clock::Uptime) continue;
    if (message->fields.has("devices")) starts_.emplace(message->source, message->when->first);
    const knowledge::Symptom* symptom = context.catalog.refine(message->symptom, message->fields);
    if (symptom != nullptr && of_failures.explains.contains(symptom->family))
      ends_.emplace(message->source, message->when->first);
  }
}

void JobTimes::date(FailedPair& pair) const {
  const Source& failure = pair.messages.front()->source;
  const auto first = starts_.lower_bound({failure.name});
  if (first != starts_.end() && first->first < failure) pair.job_start = first->second;
  pair.job_end = end_after(failure);
}

std::optional<Moment> JobTimes::end_after(const Source& failure) const {
  const auto next = ends_.lower_bound(failure);
  return next != ends_.end() && next->first.name == failure.name ? std::optional(next->second) : std::nullopt;
}

}  // namespace ibwhy::diagnose
