#include "diagnose/readings.hpp"

#include <algorithm>
#include <map>

#include "base/limits.hpp"

namespace ibwhy::diagnose {
namespace {

Fields where(const join::Node& node, const join::Port& port) {
  Fields fields{{"host", node.identity.host},
                {"device", node.identity.device},
                {"pci", node.identity.pci},
                {"port", static_cast<std::uint64_t>(port.id.number)}};
  const Guid guid = port.status.guid ? port.status.guid : node.identity.guid;
  if (guid) fields.set("guid", to_string(guid));
  const Lid lid = node.is_switch() || !port.status.lid ? node.lid() : *port.status.lid;
  if (lid.is_assigned()) fields.set("lid", std::uint64_t{lid.value});
  return fields;
}

void add_state(const join::Node& node, const join::Port& port, std::vector<Observation>& observations) {
  const PortStatus& status = port.status;
  const View& view = *port.sightings.front().view;
  const bool is_usual = status.state == PortState::Active || (node.is_switch() && status.state == PortState::Down);
  if (status.state == PortState::Unknown || (is_usual && view.coverage == Coverage::Subnet)) return;
  Fields fields = where(node, port);
  fields.set("state", std::string(to_string(status.state)));
  if (status.physical != PhysicalState::Unknown) fields.set("physical_state", std::string(to_string(status.physical)));
  observations.push_back({.kind = "port.state", .fields = std::move(fields), .source = port.source()});
}

// Only what the ports themselves say. How a link compares with its like is a rule's judgement.
void add_rate(const join::Cluster& cluster, const join::Port& port, std::vector<Observation>& observations) {
  const PortStatus& status = port.status;
  if (status.state == PortState::Unknown || status.state == PortState::Down || status.layer == LinkLayer::Ethernet)
    return;
  const auto peer = cluster.peer(port);
  const Rate theirs = peer ? cluster.port(*peer).status.best_enabled : Rate{};
  const Rate rate = status.rate;
  const bool is_narrow = (rate.lanes == 1 && status.best_enabled.lanes >= 4 && !peer) ||
                         (rate.lanes != 0 && rate.lanes < std::min(status.best_enabled.lanes, theirs.lanes));
  const bool is_slow = rate.speed != Speed::Unknown && rate.speed < std::min(status.best_enabled.speed, theirs.speed);
  if (!is_narrow && !is_slow) return;
  observations.push_back(
      {.kind = "link.degraded", .fields = where(cluster.node(port.id.node), port), .source = port.source()});
}

void add_counters(const join::Node& node, const join::Port& port, std::vector<Observation>& observations) {
  const auto is_clean = [](const join::Sighting& seen) { return seen.reading->counters.non_zero().empty(); };
  if (std::ranges::all_of(port.sightings, is_clean)) return;
  for (int index = 0; index <= static_cast<int>(Counter::XmitWait); ++index) {
    const auto counter = static_cast<Counter>(index);
    const std::uint64_t value = port.counter(counter).value_or(0);
    if (value == 0) continue;
    // Every port under load waits.
    const join::Sighting& sighting = *port.counter_sighting(counter);
    if (counter == Counter::XmitWait && sighting.view->is_live()) continue;
    Fields fields = where(node, port);
    fields.set("counter", std::string(to_string(counter)));
    fields.set("value", value);
    observations.push_back({.kind = "port.counter", .fields = std::move(fields), .source = sighting.source()});
  }
}

// Messages that differ only in time or input are one entry.
std::vector<Observation> folded_messages(const join::Cluster& cluster) {
  std::vector<Observation> observations;
  const auto is_before = [](const Observation* left, const Observation* right) {
    return std::tie(left->kind, left->fields) < std::tie(right->kind, right->fields);
  };
  std::map<const Observation*, std::size_t, decltype(is_before)> positions;
  for (const Observation* message : cluster.observations()) {
    if (message->kind.empty()) continue;
    const auto [position, is_new] = positions.emplace(message, observations.size());
    if (is_new) {
      observations.push_back(*message);
    } else {
      observations[position->second].count += message->count;
      widen(observations[position->second].when, message->when);
    }
  }
  return observations;
}

}  // namespace

std::vector<Observation> observations_of(const join::Cluster& cluster) {
  std::vector<Observation> observations = folded_messages(cluster);
  for (const join::Node& node : cluster.nodes()) {
    for (const join::Port& port : node.ports) {
      // The rules have seen them all; this is only a listing.
      if (observations.size() >= limits::kObservations) return observations;
      add_state(node, port, observations);
      add_rate(cluster, port, observations);
      add_counters(node, port, observations);
    }
  }
  return observations;
}

}  // namespace ibwhy::diagnose
