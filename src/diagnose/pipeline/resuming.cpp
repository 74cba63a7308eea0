// Nodes that ibwhy had drained, and that are sound again. Only a person resumes them.
#include <algorithm>

#include "base/strings.hpp"
#include "base/vectors.hpp"
#include "diagnose/advice/host_names.hpp"
#include "diagnose/pipeline/scheduler_steps.hpp"
#include "diagnose/suspects.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::diagnose {
namespace {

constexpr double kFreshSeconds = 3600;  // for a reading, where the scheduler does not say when it drained the node

// What stands between each host and its return to service.
class Objections {
 public:
  void add(const Fault& fault) {
    if (fault.severity == Severity::Info) return;
    const std::set<std::string> hosts = hosts_touched_by(fault);
    hosts_.insert(hosts.begin(), hosts.end());
    // A fault in another part of the fabric is no reason to keep one node out.
    concerns_all_ |= fault.family->reaches_whole_subnet || (hosts.empty() && fault.place.fabric_parts.empty());
  }

  void add(const Gap& gap) {
    const GapArgument* hosts = gap.find("hosts");
    const bool names_all = hosts != nullptr && hosts->number == 0 && !hosts->items.empty();
    if (!gap.sender.empty()) {
      hosts_.insert(host_key(gap.sender));
    } else if (names_all) {
      for (const GapItem& host : hosts->items) hosts_.insert(host_key(host.text));
    } else {
      concerns_all_ = true;
    }
  }

  bool concern(const std::string& host) const { return concerns_all_ || hosts_.contains(host); }

 private:
  std::set<std::string> hosts_;
  bool concerns_all_ = false;
};

bool is_drained_by_ibwhy(const ScheduledNodes& record) {
  const bool is_drained =
      record.state == NodeState::Drained || record.state == NodeState::Draining || record.state == NodeState::Listed;
  return is_drained && (record.reason_kind == ReasonKind::IbwhyHook || record.reason_kind == ReasonKind::IbwhyAdvice);
}

// Without the hook's --expect-ports, the very port that it drained the node for looks unused.
bool may_lack_a_port(const join::Host& host, const Context& context) {
  const auto is_down = [](const join::Port& port) { return port.status.state == PortState::Down; };
  return !context.settings.expected_ports.is_given() && std::ranges::any_of(host.adapters, [&](join::NodeId id) {
    return std::ranges::any_of(context.cluster.node(id).ports, is_down);
  });
}

bool is_after_draining(const View& view, const ScheduledNodes& record, Moment now) {
  if (!view.is_live || view.is_hearsay || !view.time) return false;
  if (record.since) return seconds_between(*record.since, *view.time).value_or(-1) >= 0;
  return seconds_between(*view.time, now).value_or(0) <= kFreshSeconds;
}

// Only a host check sees all that the hook drains for. The fabric shows neither PCIe nor the driver, and a fault that a
// scan found may not show on the host.
std::optional<Candidate> offer_for(const join::Host& host, const ScheduledNode& node, const Context& context) {
  const join::Cluster& cluster = context.cluster;
  const ScheduledNodes& record = *node.record;
  const View* check = cluster.host_check_of(host.name);
  const std::vector<join::Plug> plugs = join::plugs_of(cluster, host);
  const View* scan = plugs.empty() ? nullptr : &cluster.port(plugs.front().leaf).newest_view();
  const auto counts = [&](const View* view) {
    return view != nullptr && is_after_draining(*view, record, context.time);
  };
  Candidate candidate{.suspects = {host_suspect(host.name)}, .facts = {node.fact()}, .aspect = Aspect::PortState};
  if (counts(check)) {
    if (may_lack_a_port(host, context)) return std::nullopt;
    const bool has_seen_all = record.reason_kind == ReasonKind::IbwhyHook || counts(scan);
    candidate.symptom = has_seen_all ? "drained_host_is_sound" : "drained_host_is_sound_by_itself";
    candidate.facts.push_back({"the check of " + to_string(*check->time) + " found no fault on it", check->source});
  } else if (counts(scan) && is_seen_running(host.name, cluster)) {
    candidate.symptom = "drained_host_is_in_fabric";
    candidate.facts.push_back({"the scan of " + to_string(*scan->time) + " found no fault on its links", scan->source});
  } else {
    return std::nullopt;
  }
  candidate.details.set("reason", record.reason);
  // Slurm takes ALL for every node.
  if (is_plain_host(node.name) && to_lower(node.name) != "all") candidate.details.set("node", node.name);
  return candidate;
}

}  // namespace

void offer_to_resume(std::vector<Fault>& faults, const std::vector<Gap>& gaps, const NodeStates& states,
                     const Context& context, const PlaceFinder& places) {
  if (states.empty()) return;
  Objections objections;
  for (const Fault& fault : faults) {
    objections.add(fault);
    for (const Fault& victim : fault.victims) objections.add(victim);
  }
  for (const Gap& gap : gaps) objections.add(gap);
  for (const Gap& gap : context.cluster.evidence().gaps) objections.add(gap);
  std::vector<Candidate> offers;
  for (const auto& [key, host] : context.cluster.hosts()) {
    const ScheduledNode* node = states.find(key);
    if (node == nullptr || !is_drained_by_ibwhy(*node->record) || objections.concern(key)) continue;
    if (std::optional<Candidate> offer = offer_for(host, *node, context)) offers.push_back(std::move(*offer));
  }
  std::vector<Fault> notes = gather_faults(std::move(offers), context, places);
  move_to_end(notes, faults);
}

}  // namespace ibwhy::diagnose
