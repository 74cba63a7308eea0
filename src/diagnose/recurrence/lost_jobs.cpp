#include "diagnose/recurrence/lost_jobs.hpp"

#include <algorithm>
#include <ranges>

#include "base/strings.hpp"
#include "diagnose/incident.hpp"
#include "diagnose/messages.hpp"
#include "diagnose/scheduler/node_states.hpp"

namespace ibwhy::diagnose {
namespace {

constexpr double kJobEndsEarlierSeconds = 120;  // drivers poll, and clocks differ
constexpr double kJobEndsLaterSeconds = 900;    // retries, a watchdog's ten minutes, and cleaning up
constexpr std::size_t kMostHostsOfFailedJobs = 5'000'000;

// Schedulers number their jobs in order.
std::uint64_t serial_of(const Observation& failure) { return parse_number(number_in(failure.source.name)).value_or(0); }

}  // namespace

LostJobs::LostJobs(const Context& context) : context_(context), logs_(context.cluster) {
  for (const Observation* message : context.cluster.observations()) {
    widen(spans_[message->source.name], message->when);
    if (!message->when && pair_symptom_of(*message, context) != nullptr)
      highest_number_ = std::max(highest_number_, serial_of(*message));
  }
  for (const JobRecord& job : context.cluster.evidence().jobs) {
    if (!job.end) continue;
    ends_.emplace(job.id, *job.end);
    widen(recorded_, TimeSpan{*job.end, *job.end});
    const bool has_failed = job.outcome == JobOutcome::Failed || job.outcome == JobOutcome::NodeFailed;
    if (!has_failed || failed_on_.size() > kMostHostsOfFailedJobs) continue;
    for (const std::string& host : names_in(job.hosts)) failed_on_.emplace(host_key(host), &job);
  }
}

// Any number in its log's name will do, if a job of that id failed on the host that complained.
std::string LostJobs::id_of(const Observation& failure) const {
  if (std::string id = job_id_in(failure.source.name); !id.empty() || failed_on_.empty()) return id;
  const std::string number = number_in(failure.source.name);
  const auto [first, last] = failed_on_.equal_range(host_key(context_.cluster.host_name(failure.fields.text("host"))));
  return std::any_of(first, last, [&](const auto& entry) { return entry.second->id == number; }) ? number : "";
}

std::optional<TimeSpan> LostJobs::time_of(const Observation& failure, const knowledge::Family& family) {
  if (failure.when) return start_of(failure.when);
  std::optional<Moment> end = times_.try_emplace(family.id, family, context_).first->second.end_after(failure.source);
  if (const auto known = ends_.find(id_of(failure)); !end && known != ends_.end()) end = known->second;
  return end ? std::optional(TimeSpan{*end, *end}) : std::nullopt;
}

// In a log of many jobs, only the line tells which is meant.
std::string LostJobs::name_of(const Observation& failure) const {
  if (std::string id = id_of(failure); !id.empty()) return id;
  const bool is_of_many = length_of(spans_.at(failure.source.name)) > kIncidentGapSeconds;
  return is_of_many ? to_string(failure.source) : failure.source.name;
}

std::vector<LostJob> LostJobs::of_pairs(const Fault& pairs) {
  if (pairs.candidate.details.has("service")) return {};
  std::map<std::string, std::vector<LostJob>> by_job;
  for (const Observation* failure : pairs.candidate.failures) {
    const std::string job = logs_.job_of(failure->source.name);
    by_job[job].push_back(
        {job, name_of(*failure), time_of(*failure, *pairs.family), serial_of(*failure) >= highest_number_});
  }
  std::vector<LostJob> jobs;
  const auto when_of = [](const LostJob& lost) { return lost.when; };
  for (auto& [job, failures] : by_job) {
    for (auto& attempt : split_into_incidents(std::move(failures), when_of, kAttemptGapSeconds))
      jobs.push_back(std::move(attempt.front()));
  }
  return jobs;
}

std::vector<LostJob> LostJobs::of(const Fault& fault) {
  std::vector<LostJob> jobs = of_pairs(fault);
  for (const Fault& victim : fault.victims) std::ranges::move(of_pairs(victim), std::back_inserter(jobs));
  return jobs;
}

std::vector<std::string> LostJobs::recorded(const std::string& host, const TimeSpan& when) const {
  std::vector<std::string> ids;
  const auto [first, last] = failed_on_.equal_range(host_key(host));
  for (const auto& [key, job] : std::ranges::subrange(first, last)) {
    const std::optional<double> after_start = seconds_between(when.first, *job->end);
    if (!after_start || *after_start < -kJobEndsEarlierSeconds) continue;
    const bool had_begun = !job->start || seconds_between(*job->start, when.last).value_or(0) >= 0;
    if (had_begun && seconds_between(when.last, *job->end) <= kJobEndsLaterSeconds) ids.push_back(job->id);
  }
  return ids;
}

}  // namespace ibwhy::diagnose
