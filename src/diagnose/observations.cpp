#include "diagnose/observations.hpp"

#include <algorithm>
#include <map>

#include "base/limits.hpp"
#include "diagnose/rates.hpp"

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
  const View& view = port.newest_view();
  const bool is_usual = status.state == PortState::Active || (node.is_switch() && status.state == PortState::Down);
  if (status.state == PortState::Unknown || (is_usual && view.coverage == Coverage::Subnet)) return;
  Fields fields = where(node, port);
  fields.set("state", std::string(to_string(status.state)));
  if (status.physical != PhysicalState::Unknown) fields.set("physical_state", std::string(to_string(status.physical)));
  observations.push_back({.kind = "port.state", .fields = std::move(fields), .source = port.source()});
}

// Only what the ports themselves say. How a link compares with similar ones is a rule's judgement.
void add_rate(const join::Cluster& cluster, const join::Port& port, std::vector<Observation>& observations) {
  const PortStatus& status = port.status;
  if (status.state <= PortState::Down || status.layer == LinkLayer::Ethernet) return;
  const std::optional<join::PortId> peer = cluster.peer(port);
  const Ends ends{status, peer ? &cluster.port(*peer).status : nullptr};
  if (!below_enabled(status.rate, ends) && !below_supported(status.rate, ends)) return;
  observations.push_back({.kind = "link.degraded",
                          .fields = where(cluster.node(port.id.node), port),
                          .source = port.source(Aspect::Rate)});
}

void add_counters(const join::Node& node, const join::Port& port, std::vector<Observation>& observations) {
  if (!port.has_counted() || port.status.layer == LinkLayer::Ethernet) return;
  for (int index = 0; index < kStandardCounterCount; ++index) {
    const std::optional<join::Reading> reading = port.reading(static_cast<Counter>(index));
    if (!reading || reading->value == 0) continue;
    // Waiting is worth listing only where another tool has shown it to the operator.
    const Meaning meaning = quantity_of(reading->counter).meaning;
    if (meaning == Meaning::Volume || (meaning == Meaning::Waiting && reading->seen.view->is_live)) continue;
    Fields fields = where(node, port);
    fields.set("counter", std::string(to_string(reading->counter)));
    fields.set("value", reading->value);
    observations.push_back({.kind = "port.counter", .fields = std::move(fields), .source = reading->seen.source()});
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
