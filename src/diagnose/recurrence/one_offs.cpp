#include "diagnose/recurrence/one_offs.hpp"

#include <algorithm>
#include <set>

#include "base/vectors.hpp"
#include "diagnose/incident.hpp"
#include "diagnose/jobs/job_logs.hpp"

namespace ibwhy::diagnose {
namespace {

std::string card_key(const Fields& fields) {
  return join::writer_of(fields).key() + " " + std::string(pci_card(fields.text("pci")));
}

bool is_dated(const std::optional<TimeSpan>& when) { return when && when->first.clock != Clock::Uptime; }

std::optional<TimeSpan> span_with_victims(const Fault& fault) {
  std::optional<TimeSpan> when = fault.candidate.when;
  for (const Fault& victim : fault.victims) widen(when, victim.candidate.when);
  return when;
}

bool is_broken_part(const Fault& fault) {
  return fault.family->counts_as_incident && !fault.is_measured() && !fault.is_failed_pair();
}

// With no time, each input is taken for one.
std::size_t count_bursts(const std::vector<const Fault*>& faults, double gap) {
  std::vector<const Fault*> dated;
  std::set<std::string> inputs;
  for (const Fault* fault : faults) {
    if (fault->candidate.when) {
      dated.push_back(fault);
    } else {
      inputs.insert(fault->input);
    }
  }
  const auto when_of = [](const Fault* fault) { return start_of(fault->candidate.when); };
  return inputs.size() + split_into_incidents(std::move(dated), when_of, gap).size();
}

// Notes are not worth a finding for each incident, and uptimes of different hosts say nothing of each other.
std::optional<TimeSpan> comparable_time(const Fault& fault) {
  const std::optional<TimeSpan>& when = fault.candidate.when;
  const bool is_foreign_uptime =
      when && when->first.clock == Clock::Uptime && !join::writer_of(fault.candidate.details).key().empty();
  return fault.severity == Severity::Info || is_foreign_uptime ? std::nullopt : when;
}

void split_by_job_and_moment(std::vector<Fault> chain, std::vector<std::vector<Fault>>& groups) {
  std::map<std::string, std::vector<Fault>> by_job;
  for (Fault& fault : chain) by_job[job_id_in(fault.input)].push_back(std::move(fault));
  const auto when_of = [](const Fault& fault) { return start_of(comparable_time(fault)); };
  for (auto& [job, own] : by_job) {
    const double gap = job.empty() ? kSameMomentSeconds : kIncidentGapSeconds;
    std::ranges::move(split_into_incidents(std::move(own), when_of, gap), std::back_inserter(groups));
  }
}

}  // namespace

Hindsight::Hindsight(const Context& context, LostJobs& jobs, bool has_offender)
    : jobs_(jobs),
      has_offender_(has_offender),
      recent_seconds_(static_cast<double>(context.settings.thresholds.logged_fault_seconds)) {
  for (const Observation* message : context.cluster.observations()) {
    if (!is_dated(message->when)) continue;
    widen(logged_, message->when);
    const knowledge::Symptom* symptom = context.catalog.find_symptom(message->symptom);
    if (symptom != nullptr && (symptom->marks_restart || !symptom->recovers.empty()) && message->fields.has("pci"))
      alive_[card_key(message->fields)].push_back(message);
  }
}

// The first, after the last message of the fault and of its victims.
const Observation* Hindsight::sign_of_life_after(const Fault& fault) const {
  const auto alive = alive_.find(card_key(fault.candidate.details));
  const std::optional<TimeSpan> when = span_with_victims(fault);
  if (fault.symptom->blames != knowledge::Blames::Adapter || !fault.takes_port_down || alive == alive_.end() || !when)
    return nullptr;
  const Observation* first = nullptr;
  for (const Observation* sign : alive->second) {
    const bool is_after = seconds_between(when->last, sign->when->last) > 0;
    if (is_after && (first == nullptr || sort_key(sign->when) < sort_key(first->when))) first = sign;
  }
  return first;
}

bool Hindsight::is_old(const std::optional<TimeSpan>& when) const {
  return when && logged_ && seconds_between(when->last, logged_->last) > recent_seconds_;
}

// For pairs whose own lines have no time.
bool Hindsight::are_jobs_past(const Fault& pairs) const {
  const std::optional<TimeSpan>& recorded = jobs_.span_of_records();
  return std::ranges::all_of(jobs_.of_pairs(pairs), [&](const LostJob& job) {
    if (!job.when) return !job.may_be_latest;
    return is_old(job.when) || (recorded && seconds_between(job.when->last, recorded->last) > recent_seconds_);
  });
}

bool Hindsight::is_of_unknown_time(const Fault& fault) const {
  if (fault.candidate.when) return false;
  const std::vector<LostJob> lost = jobs_.of_pairs(fault);
  return lost.empty() || std::ranges::any_of(lost, [](const LostJob& job) { return !job.when; });
}

// What ended a job in the last day may be why the operator asks, and so is never past.
bool Hindsight::is_past(const Fault& fault) const {
  const auto is_read_now = [](const Fault& one) { return one.is_measured() && !one.candidate.has_ended; };
  if (is_read_now(fault) || std::ranges::any_of(fault.victims, is_read_now)) return false;
  const std::optional<TimeSpan>& when = fault.candidate.when;
  if (!is_dated(when)) return has_offender_ && !when && fault.is_failed_pair() && are_jobs_past(fault);
  const bool is_long_ago = is_old(span_with_victims(fault));
  if (fault.recovery != nullptr || fault.candidate.has_ended || fault.is_over)
    return is_long_ago || std::ranges::none_of(fault.victims, &Fault::is_failed_pair);
  return is_long_ago && (fault.family->is_passing || sign_of_life_after(fault) != nullptr);
}

void Hindsight::close_if_outlived(Fault& fault) const {
  if (fault.recovery != nullptr || fault.severity == Severity::Info || !is_past(fault)) return;
  fault.recovery = sign_of_life_after(fault);
  if (fault.recovery != nullptr && !fault.has_site_severity) fault.severity = Severity::Warning;
}

std::vector<std::vector<Fault>> Hindsight::join_if_many(std::vector<std::vector<Fault>> groups) const {
  constexpr std::ptrdiff_t kMostListed = 50;
  if (std::ssize(groups) <= kMostListed || !is_broken_part(groups.front().front())) return groups;
  const auto is_recent = [&](const std::vector<Fault>& group) { return !is_old(group.back().candidate.when); };
  const bool lists_recent = std::ranges::count_if(groups, is_recent) <= kMostListed;
  std::vector<std::vector<Fault>> kept;
  std::vector<Fault> joined;
  for (std::vector<Fault>& group : groups) {
    if (lists_recent && is_recent(group)) {
      kept.push_back(std::move(group));
    } else {
      move_to_end(group, joined);
    }
  }
  kept.push_back(std::move(joined));
  return kept;
}

bool Hindsight::are_worth_summing(const std::vector<const Fault*>& past) const {
  const std::size_t bursts = count_bursts(past, kAttemptGapSeconds);
  if (has_offender_ && bursts > 1) return true;
  std::optional<TimeSpan> starts;
  for (const Fault* fault : past) widen(starts, start_of(fault->candidate.when));
  // A busy log has no pause to count incidents by.
  const bool is_busy = count_bursts(past, kSameMomentSeconds) > kFewIncidents * kFewIncidents * bursts;
  return (bursts > kFewIncidents || is_busy) && length_of(starts) > kIncidentGapSeconds;
}

std::vector<std::vector<Fault>> Hindsight::take_past(std::vector<Fault>& faults) const {
  std::map<std::string, std::vector<const Fault*>> by_finding;
  for (const Fault& fault : faults) {
    if (fault.severity != Severity::Info && is_past(fault)) by_finding[fault.symptom->finding].push_back(&fault);
  }
  std::vector<std::vector<Fault>> kinds;
  std::vector<bool> is_taken(faults.size());
  for (auto& [finding, past] : by_finding) {
    if (!are_worth_summing(past)) continue;
    std::ranges::stable_sort(past, {}, [](const Fault* fault) { return sort_key(fault->candidate.when); });
    std::vector<Fault>& kind = kinds.emplace_back();
    for (const Fault* fault : past) {
      const auto index = static_cast<std::size_t>(fault - faults.data());
      kind.push_back(std::move(faults[index]));
      is_taken[index] = true;
    }
  }
  remove_marked(is_taken, faults);
  return kinds;
}

std::size_t count_separate_incidents(const std::vector<Fault>& faults) {
  std::map<std::string, std::vector<const Fault*>> by_job;
  for (const Fault& fault : faults) by_job[job_id_in(fault.input)].push_back(&fault);
  std::size_t count = 0;
  for (const auto& [job, own] : by_job)
    count += count_bursts(own, job.empty() ? kSameMomentSeconds : kIncidentGapSeconds);
  return count;
}

// A setting that is wrong on many hosts is one fault, whenever each of them logs it. Broken parts and jobs are not.
std::vector<std::vector<Fault>> split_unrelated(std::vector<Fault> alike) {
  std::vector<std::vector<Fault>> groups;
  std::vector<std::vector<Fault>> chains = split_into_incidents(std::move(alike), comparable_time);
  for (std::vector<Fault>& chain : chains) {
    const Fault& first = chain.front();
    const bool breaks = first.family->counts_as_incident && !first.is_measured() && is_dated(comparable_time(first));
    if (breaks && (chains.size() > kFewIncidents || is_scattered(chain))) {
      split_by_job_and_moment(std::move(chain), groups);
    } else {
      groups.push_back(std::move(chain));
    }
  }
  return groups;
}

}  // namespace ibwhy::diagnose
