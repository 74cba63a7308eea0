// A host that the scheduler has out of service runs no job, so its absence from the fabric is no alarm.
#include <algorithm>
#include <cmath>

#include "diagnose/pipeline/scheduler_steps.hpp"
#include "diagnose/scheduler/ledger.hpp"

namespace ibwhy::diagnose {
namespace {

// Slurm sets a node down once it has not answered for SlurmdTimeout, which is minutes. Its job may end sooner.
constexpr double kNoticeSeconds = 3600;

bool is_an_alarm(const Fault& fault) { return fault.severity != Severity::Info; }

// Nobody is known to have acted: the scheduler may have set it down because of this very fault.
bool may_have_dropped_out(const ScheduledNodes& record) {
  return record.reason_kind == ReasonKind::NotResponding ||
         (record.state == NodeState::Down && record.reason.empty() && !record.since);
}

bool may_be_near(const std::optional<Moment>& one, const std::optional<Moment>& other) {
  return !one || !other || std::abs(seconds_between(*one, *other).value_or(0)) <= kNoticeSeconds;
}

// The failures of jobs that folding could not put down to a host's absence, and that may yet be due to it.
class UnplacedFailures {
 public:
  UnplacedFailures(const std::vector<Fault>& faults, const join::Cluster& cluster) : cluster_(cluster) {
    for (const Fault& fault : faults) {
      const Candidate& candidate = fault.candidate;
      const bool names_no_part = candidate.suspects.empty() || (fault.is_failed_pair() && !candidate.is_located);
      if (is_an_alarm(fault) && !fault.messages.empty() && names_no_part)
        unexplained_.push_back(candidate.when ? std::optional(candidate.when->last) : std::nullopt);
    }
  }

  std::optional<Fact> of(const std::string& host, const ScheduledNodes& record) {
    if (const JobRecord* job = last_job_if_lost(host, record))
      return Fact{"job " + job->id + ", the last that it ran, failed", to_string(job->source)};
    const auto is_near = [&](const std::optional<Moment>& time) { return may_be_near(time, record.since); };
    if (!may_have_dropped_out(record) || std::ranges::none_of(unexplained_, is_near)) return std::nullopt;
    return Fact{"nobody is known to have taken it out of service, so it may be behind the failure in the logs", ""};
  }

 private:
  const JobRecord* last_job_if_lost(const std::string& host, const ScheduledNodes& record) {
    if (!ledger_) ledger_.emplace(cluster_);
    const JobLedger::Host* own = ledger_->find(host);
    if (own == nullptr || record.state == NodeState::Asleep) return nullptr;
    const JobLedger::Job& last = ledger_->jobs()[own->jobs.back()];
    const bool may_be_related = last.record->outcome == JobOutcome::NodeFailed || may_have_dropped_out(record);
    return last.has_failed_on(host) && may_be_related && may_be_near(last.record->end, record.since) ? last.record
                                                                                                     : nullptr;
  }

  const join::Cluster& cluster_;
  std::optional<JobLedger> ledger_;
  std::vector<std::optional<Moment>> unexplained_;
};

// A failed job among its victims is more than being off explains. So is one dead rail of a host that runs.
bool is_explained_by_being_off(const Fault& fault, const std::string& host, NodeState state,
                               const join::Cluster& cluster) {
  const auto is_normal = [&](const Fault& one) {
    return one.symptom->is_normal_while_off && hosts_touched_by(one) == std::set{host};
  };
  const auto is_harmless = [&](const Fault& victim) { return !is_an_alarm(victim) || is_normal(victim); };
  return is_normal(fault) && std::ranges::all_of(fault.victims, is_harmless) &&
         (state == NodeState::Rebooting || !is_seen_running(host, cluster));
}

void lower_to(Severity severity, Fault& fault) {
  fault.severity = std::min(fault.severity, severity);
  fault.ceiling = std::min(fault.ceiling, severity);
  for (Fault& victim : fault.victims) lower_to(severity, victim);
}

}  // namespace

std::set<std::string> hosts_touched_by(const Fault& fault) {
  std::set<std::string> hosts;
  for (const MachinePart& part : fault.place.machine_parts) hosts.insert(host_key(part.host));
  for (const Suspect& part : fault.candidate.suspects) hosts.insert(host_key(part.host));
  for (const Suspect& part : fault.candidate.impairs) hosts.insert(host_key(part.host));
  hosts.erase("");
  return hosts;
}

bool is_seen_running(const std::string& host, const join::Cluster& cluster) {
  const join::Host* known = cluster.find_host(host);
  if (known == nullptr) return false;
  // An older input may still show its cable, so it is the switch's end that tells.
  const auto is_up = [&](const join::Plug& plug) {
    const PortStatus& status = cluster.port(plug.leaf).status;
    return !status.is_silent && (status.state == PortState::Active || status.state == PortState::Unknown);
  };
  const std::vector<join::Plug> plugs = join::plugs_of(cluster, *known);
  return !known->views.empty() || std::ranges::any_of(plugs, is_up);
}

void excuse_hosts_that_are_off(std::vector<Fault>& faults, const NodeStates& states, const Context& context) {
  if (states.empty()) return;
  UnplacedFailures failures(faults, context.cluster);
  for (Fault& fault : faults) {
    const std::set<std::string> hosts = hosts_touched_by(fault);
    const ScheduledNode* node = hosts.size() == 1 && is_an_alarm(fault) ? states.find(*hosts.begin()) : nullptr;
    if (node == nullptr || node->record->state == NodeState::InService) continue;
    const ScheduledNodes& record = *node->record;
    fault.candidate.facts.push_back(node->fact());
    if (!node->is_out_of_service() || !is_explained_by_being_off(fault, *hosts.begin(), record.state, context.cluster))
      continue;
    if (const std::optional<Fact> lost = failures.of(*hosts.begin(), record)) {
      fault.candidate.facts.push_back(*lost);
    } else if (record.reason_kind == ReasonKind::IbwhyHook && record.state != NodeState::Rebooting) {
      // The hook found a fault while the host ran, and no person may know of it yet.
      lower_to(Severity::Warning, fault);
    } else {
      lower_to(Severity::Info, fault);
      fault.candidate.details.set("excuse", context.catalog.find_symptom("host_out_of_service")->meaning);
    }
  }
}

}  // namespace ibwhy::diagnose
