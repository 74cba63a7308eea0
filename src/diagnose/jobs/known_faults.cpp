#include "diagnose/jobs/known_faults.hpp"

#include <algorithm>

namespace ibwhy::diagnose {
namespace {

// Even a spotless fabric does not show that a sound part has such a fault less often than this.
constexpr double kRarest = 200;
constexpr double kWeightOfAFault = 30;  // as against a sign's
constexpr double kLeastFactor = 2;
constexpr double kShareOfOneUplink = 0.25;  // of what the fault of a whole switch would explain

bool can_explain(const Fault& fault, const std::string& family) {
  const bool is_heeded = fault.severity != Severity::Info || fault.symptom->is_alarm_with_victims ||
                         fault.family->is_alarm_with_victims || fault.candidate.sign;
  return is_heeded && fault.family->explains.contains(family) && !fault.candidate.suspects.empty();
}

// The outage of a host tells of all its cables. That of a switch is as rare as one cable's.
double cables_in(const Fault& fault) {
  const std::vector<Suspect>& suspects = fault.candidate.suspects;
  if (suspects.empty() || suspects.front().type == SuspectType::Switch) return 1;
  return static_cast<double>(std::max<std::uint64_t>(1, fault.candidate.details.number("links").value_or(1)));
}

// A month's log has a restart of most hosts, and then none of them means anything without its time.
double doubtful_factor(double rarity) {
  constexpr double kWeight = 5;
  return std::clamp(rarity, 1.0, kRarest) * std::clamp(rarity, 1.0, kWeight);
}

template <typename Key>
Suspicions listed_under(const std::map<Key, Suspicions>& index, const Key& key) {
  const auto found = index.find(key);
  return found == index.end() ? Suspicions{} : found->second;
}

}  // namespace

// A sign means the less, the more parts show it as strongly.
KnownFaults::KnownFaults(const std::vector<Fault>& faults, const std::string& family, const Context& context,
                         const PlaceFinder& places)
    : cluster_(context.cluster), places_(places) {
  std::map<const knowledge::Symptom*, std::vector<double>> weights;
  std::map<const knowledge::Symptom*, double> cables_with;
  for (const Fault& fault : faults) {
    cables_with[fault.symptom] += cables_in(fault);
    if (fault.candidate.sign) weights[fault.symptom].push_back(fault.candidate.sign->weight);
  }
  for (auto& [symptom, alike] : weights) std::ranges::sort(alike);
  const double cables = std::max(kRarest / 2, static_cast<double>(cluster_.links().size()));
  for (const Fault& fault : faults) {
    if (!can_explain(fault, family)) continue;
    double factor = kRarest * kWeightOfAFault;
    if (const std::optional<Sign>& sign = fault.candidate.sign) {
      const std::vector<double>& alike = weights[fault.symptom];
      const auto as_strong = static_cast<double>(alike.end() - std::ranges::lower_bound(alike, sign->weight));
      const double rarity = std::min(kRarest, cables / (as_strong * cables_in(fault)));
      factor = rarity * std::min({sign->weight, kWeightOfAFault, rarity});
    }
    add({&fault, std::max(kLeastFactor, factor), doubtful_factor(cables / cables_with[fault.symptom])});
  }
}

void KnownFaults::add(KnownFault known) {
  const Candidate& candidate = known.fault->candidate;
  std::vector<Suspect> suspects = candidate.suspects;
  suspects.insert(suspects.end(), candidate.impairs.begin(), candidate.impairs.end());
  const Place place = places_.locate(suspects);
  for (const MachinePart& part : place.machine_parts) {
    if (part.host.empty()) continue;
    if (is_whole_host(part)) {
      by_host_[host_key(part.host)].push_back(known);
    } else {
      by_host_of_adapter_[host_key(part.host)].push_back({known, part});
    }
  }
  for (const join::LinkId link : place.links) by_link_[link].push_back(known);
  for (const join::NodeId node : place.nodes) by_switch_[node].push_back(known);
  const bool is_recent = candidate.when || known.fault->severity == Severity::Critical;
  if (known.fault->is_of_a_down_port() && is_recent && place.machine_parts.empty()) add_lost_uplink(known);
}

void KnownFaults::add_lost_uplink(KnownFault known) {
  const std::vector<LinkEnd>& ends = known.fault->candidate.suspects.front().ends;
  std::vector<join::NodeId> switches;
  for (const LinkEnd& end : ends) {
    const std::vector<join::NodeId> nodes = places_.nodes_at(end);
    if (nodes.size() != 1 || !cluster_.node(nodes.front()).is_switch()) return;
    switches.push_back(nodes.front());
  }
  if (switches.size() != 2) return;
  const auto lower = std::ranges::min(switches, {}, [&](join::NodeId id) { return cluster_.node(id).tier; });
  by_switch_[lower].push_back(known.scaled(kShareOfOneUplink));
  by_switch_[lower].back().is_of_an_uplink = true;
}

Suspicions KnownFaults::of_host(const std::string& host) const { return listed_under(by_host_, host); }
Suspicions KnownFaults::of_link(join::LinkId link) const { return listed_under(by_link_, link); }
Suspicions KnownFaults::of_switch(join::NodeId node) const { return listed_under(by_switch_, node); }

Suspicions KnownFaults::of_port(const PairEnd& end) const {
  Suspicions found;
  // An adapter that no host's name leads to is known by its cable alone.
  for (const join::PortId id : end.ports) {
    const std::optional<join::LinkId> link = cluster_.port(id).link;
    if (link) std::ranges::copy(of_link(*link), std::back_inserter(found));
  }
  const auto on_host = by_host_of_adapter_.find(end.host);
  if (on_host != by_host_of_adapter_.end()) {
    const std::vector<MachinePart> parts = places_.locate(end.parts).machine_parts;
    for (const OnMachine& other : on_host->second) {
      if (std::ranges::any_of(parts, [&](const MachinePart& part) { return may_coincide(part, other.part); }))
        found.push_back(other.known);
    }
  }
  for (KnownFault& known : found)
    known = known.scaled(1 / static_cast<double>(std::max<std::size_t>(1, end.ports.size())));
  return found;
}

}  // namespace ibwhy::diagnose
