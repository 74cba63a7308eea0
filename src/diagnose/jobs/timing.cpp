#include "diagnose/jobs/timing.hpp"

#include <algorithm>

namespace ibwhy::diagnose {
namespace {

// A sender retries for up to some minutes after its link has dropped. Only a wrong clock puts the drop after that.
constexpr double kRetrySeconds = 300;
constexpr double kClockErrorSeconds = 30;
constexpr double kLongestHangSeconds = 2 * 24 * 3600;  // from a failure until the job is given up

bool is_in_a_spell(const Fault& fault, Moment failed) {
  return std::ranges::any_of(fault.candidate.spells, [&](const TimeSpan& spell) {
    const std::optional<double> lateness = seconds_between(failed, spell.first);
    return lateness && *lateness <= kClockErrorSeconds && seconds_between(spell.last, failed) <= kRetrySeconds;
  });
}

Timing timing_at(const Fault& fault, Moment failed, const std::string& host) {
  if (!may_follow_in_time(fault, TimeSpan{failed, failed}, host)) return Timing::Misses;
  return fault.candidate.spells.empty() || is_in_a_spell(fault, failed) ? Timing::Meets : Timing::Doubtful;
}

// Of repeats, only the first and the last time are known.
Timing timing_of_dated(const Fault& fault, const Observation& failure, const TimeSpan& when) {
  const std::string host = failure.fields.text("host");
  const Timing at_ends = std::max(timing_at(fault, when.first, host), timing_at(fault, when.last, host));
  const bool may_be_between = failure.count > 2 && may_follow_in_time(fault, when, host);
  return may_be_between ? std::max(at_ends, Timing::Doubtful) : at_ends;
}

// Lines that were saved together are of one incident, and so is a reading that was taken for this job.
Timing timing_of_undated(const Fault& fault, const Observation& failure, const std::optional<Moment>& job_end) {
  const bool is_of_this_job = fault.input == failure.source.name && fault.candidate.spells.empty();
  if (fault.messages.empty() || is_of_this_job) return Timing::Meets;
  if (!job_end) return Timing::Doubtful;
  const std::string host = failure.fields.text("host");
  if (timing_at(fault, *job_end, host) == Timing::Meets) return Timing::Meets;
  Moment earliest = *job_end;
  earliest.seconds -= kLongestHangSeconds;
  return may_follow_in_time(fault, TimeSpan{earliest, *job_end}, host) ? Timing::Doubtful : Timing::Misses;
}

}  // namespace

Timing timing_of(const Fault& fault, const FailedPair& pair) {
  if (!fault.candidate.when) return Timing::Meets;
  Timing best = Timing::Misses;
  for (const Observation* failure : pair.messages) {
    best = std::max(best, failure->when ? timing_of_dated(fault, *failure, *failure->when)
                                        : timing_of_undated(fault, *failure, pair.job_end));
    if (best == Timing::Meets) break;
  }
  return best;
}

JobEnds::JobEnds(const knowledge::Family& of_failures, const Context& context) {
  for (const Observation* message : context.cluster.observations()) {
    if (!message->when || message->when->first.clock == Clock::Uptime) continue;
    const knowledge::Symptom* symptom = context.catalog.refine(message->symptom, message->fields);
    if (symptom != nullptr && of_failures.explains.contains(symptom->family))
      ends_.emplace(message->source, message->when->first);
  }
}

std::optional<Moment> JobEnds::after(const Observation& failure) const {
  const auto next = ends_.lower_bound(failure.source);
  if (next == ends_.end() || next->first.name != failure.source.name) return std::nullopt;
  return next->second;
}

}  // namespace ibwhy::diagnose
