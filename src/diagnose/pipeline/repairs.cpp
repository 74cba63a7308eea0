#include "diagnose/pipeline/repairs.hpp"

#include <algorithm>
#include <set>

#include "diagnose/physical_errors.hpp"

namespace ibwhy::diagnose {
namespace {

std::vector<std::string> keys_of(const Candidate& candidate, const knowledge::Symptom& symptom) {
  std::vector<std::string> keys;
  for (const Suspect& suspect : candidate.suspects) {
    keys.push_back(symptom.finding + " " + part_key(suspect));
    for (const LinkEnd& end : suspect.ends) keys.push_back(symptom.finding + " " + part_key(end));
  }
  if (keys.empty()) keys.push_back(symptom.finding);
  return keys;
}

bool is_up(const join::Port& port) { return port.status.state == PortState::Active && !port.status.is_silent; }

bool lacks_a_counter_of(const join::Port& earlier, const join::Port* port) {
  const auto is_unread = [&](Counter counter) { return port == nullptr || !port->counter(counter); };
  return std::ranges::any_of(physical_errors(earlier), is_unread, &Tally::counter) ||
         (earlier.counter(Counter::LinkDowned).value_or(0) > 0 && is_unread(Counter::LinkDowned));
}

// The port is up, and what had counted errors at either end of its cable was read again.
bool is_up_and_read(const Context& context, const join::Port& port) {
  if (!is_up(port)) return false;
  const join::Port* earlier = earlier_port(context.before, context.cluster.node(port.id.node), port);
  if (earlier == nullptr) return true;
  if (lacks_a_counter_of(*earlier, &port)) return false;
  const std::optional<join::PortId> earlier_peer = context.before.peer(*earlier);
  const std::optional<join::PortId> peer = context.cluster.peer(port);
  return !earlier_peer ||
         !lacks_a_counter_of(context.before.port(*earlier_peer), peer ? &context.cluster.port(*peer) : nullptr);
}

// A scan sees a host's port, and nothing of its PCIe bus or its settings.
bool lacks_host_check(const Context& context, const Suspect& suspect) {
  const auto is_checked_in = [&](const join::Cluster& cluster) {
    const join::Host* host = cluster.find_host(suspect.host);
    return host != nullptr && !host->views.empty();
  };
  return suspect.ends.empty() && is_checked_in(context.before) && !is_checked_in(context.cluster);
}

// A part that was not seen again is not repaired, and neither is a fault that nobody looked for again.
bool was_checked_again(const Candidate& earlier, const knowledge::Symptom& symptom, const Context& context,
                       const PlaceFinder& places) {
  const join::Cluster& cluster = context.cluster;
  const auto any_view = [&](auto test) { return std::ranges::any_of(cluster.views(), test); };
  if (earlier.details.has("from_tables") && (!any_view(&View::has_all_tables) || !cluster.evidence().gaps.empty()))
    return false;
  if (symptom.finding == "link.lossy" && std::ranges::all_of(cluster.nodes(), [](const join::Node& node) {
        return node.sightings.front().reading->probes.empty();
      })) {
    return false;
  }
  if (earlier.suspects.empty()) return any_view([](const View* view) { return view->has_sought_managers; });
  if (lacks_host_check(context, earlier.suspects.front())) return false;
  const Place place = places.locate({earlier.suspects.front()});
  const auto has_port_up = [&](join::NodeId id) { return std::ranges::any_of(cluster.node(id).ports, is_up); };
  const auto is_link_up = [&](join::LinkId id) {
    return is_up_and_read(context, cluster.port(cluster.link(id).ends[0]));
  };
  const auto is_adapter_up = [&](const MachinePart& part) {
    if (!part.node) return false;
    const join::Port* port = cluster.node(*part.node).find_port(part.port);
    return port != nullptr && is_up_and_read(context, *port);
  };
  return std::ranges::any_of(place.links, is_link_up) || std::ranges::any_of(place.nodes, has_port_up) ||
         std::ranges::any_of(place.machine_parts, is_adapter_up);
}

}  // namespace

void note_repairs(const Context& context, const PlaceFinder& places, Results& results) {
  if (context.before.nodes().empty()) return;
  std::set<std::string> present;
  for (const Candidate& candidate : results.candidates) {
    const knowledge::Symptom* symptom = context.catalog.refine(candidate.symptom, candidate.details);
    if (symptom == nullptr) continue;
    for (std::string& key : keys_of(candidate, *symptom)) present.insert(std::move(key));
  }
  const Evidence nothing;
  const join::Cluster no_history(nothing, context.settings);
  const Context earlier{context.before, no_history, context.baseline, context.settings, context.catalog, context.time};
  for (Candidate& candidate : run_rules(earlier).candidates) {
    const knowledge::Symptom* symptom = context.catalog.refine(candidate.symptom, candidate.details);
    if (symptom == nullptr || candidate.observation != nullptr || candidate.facts.empty()) continue;
    const bool is_still_there =
        std::ranges::any_of(keys_of(candidate, *symptom), [&](const auto& key) { return present.contains(key); });
    if (is_still_there || candidate.severity.value_or(symptom->severity) == Severity::Info) continue;
    if (!was_checked_again(candidate, *symptom, context, places)) continue;
    const std::string place = candidate.suspects.empty() ? "the subnet" : describe(candidate.suspects.front());
    results.add({.symptom = "fault_gone",
                 .suspects = std::move(candidate.suspects),
                 .details = {{"was", symptom->finding}, {"place", place}},
                 .facts = {{"before (" + symptom->finding + "): " + candidate.facts.front().text,
                            candidate.facts.front().source}}});
  }
}

}  // namespace ibwhy::diagnose
