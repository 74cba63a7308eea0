#include "join/readings.hpp"

#include <algorithm>
#include <functional>

#include "join/ordering.hpp"
#include "model/measured.hpp"

namespace ibwhy::join {
namespace {

void fill_identity(NodeIdentity& merged, const NodeIdentity& read) {
  fill(merged.type, read.type);
  fill(merged.guid, read.guid);
  fill(merged.system_guid, read.system_guid);
  fill(merged.vendor_id, read.vendor_id);
  fill(merged.device_id, read.device_id);
  fill(merged.port_count, read.port_count);
  fill(merged.description, read.description);
  fill(merged.host, read.host);
  fill(merged.device, read.device);
  fill(merged.pci, read.pci);
  fill(merged.firmware, read.firmware);
  fill(merged.board, read.board);
  fill(merged.is_virtual_function, read.is_virtual_function);
}

// Two hosts' pastes can look like one adapter that was read twice, and so can two ports of a switch.
bool is_named_beyond_doubt(const NodeSighting& seen) {
  const NodeIdentity& identity = seen.reading->identity;
  const bool has_slot = !identity.device.empty() || !identity.pci.empty();
  const auto has_address = [&](const PortReading& port) {
    return port.status.guid || (seen.view->coverage != Coverage::Host && port.status.lid.value_or(Lid{}).is_assigned());
  };
  return identity.guid || (has_slot && names_a_host(stated_host(*seen.view, *seen.reading))) ||
         std::ranges::any_of(seen.reading->ports, has_address);
}

template <typename Read>
void put_later_lines_first(std::vector<Seen<Read>>& sightings) {
  const auto place_in_text = [](const Seen<Read>& seen) {
    return seen.is_named && !seen.view->is_in_a_thread ? seen.line : 0;
  };
  for (auto first = sightings.begin(); first != sightings.end();) {
    const auto last = std::find_if(first, sightings.end(),
                                   [&](const Seen<Read>& seen) { return !is_one_text(*first->view, *seen.view); });
    std::ranges::stable_sort(first, last, std::greater(), place_in_text);
    first = last;
  }
}

// The newest. Where that cannot be told it is the worse, as a fault must not hide behind a reading that may be older.
void put_believed_first(std::vector<Sighting>& sightings) {
  put_later_lines_first(sightings);
  auto believed = sightings.begin();
  for (auto seen = std::next(believed); seen != sightings.end(); ++seen) {
    if (supersedes(*believed, *seen) || supersedes(*std::prev(seen), *seen)) continue;
    if (supersedes(*seen, *believed) || is_worse(seen->reading->status, believed->reading->status)) believed = seen;
  }
  std::rotate(sightings.begin(), believed, std::next(believed));
}

// A tool that gives width and speed knows better than one that gives their product, unless the products differ.
void merge_rate(Port& port, const Sighting& seen) {
  PortStatus& merged = port.status;
  const PortStatus& read = seen.reading->status;
  if (merged.rate == Rate{}) merged.is_rate_total_only = read.is_rate_total_only;
  if (merged.is_rate_total_only && aspects_of(*seen.reading).has(Aspect::ExactRate)) {
    if (nominal_gigabits(read.rate) != nominal_gigabits(merged.rate)) return;
    merged.rate = read.rate;
    merged.is_rate_total_only = false;
  }
  fill(merged.rate.lanes, read.rate.lanes);
  fill(merged.rate.speed, read.rate.speed);
}

void merge_status(Port& port, const Sighting& seen) {
  PortStatus& merged = port.status;
  const PortStatus& read = seen.reading->status;
  fill(merged.guid, read.guid);
  fill(merged.layer, read.layer);
  // What a port showed while it was down says nothing of the link that it has had since.
  if (has_link(merged) && read.state == PortState::Down) return;
  if (!merged.lid || merged.lid == read.lid) fill(merged.lmc, read.lmc);
  fill(merged.lid, read.lid);
  fill(merged.sm_lid, read.sm_lid);
  fill(merged.state, read.state);
  fill(merged.physical, read.physical);
  merge_rate(port, seen);
  fill(merged.best_enabled, read.best_enabled);
  fill(merged.best_supported, read.best_supported);
  fill(merged.mtu, read.mtu);
  fill(merged.mtu_capacity, read.mtu_capacity);
  fill(merged.virtual_lanes, read.virtual_lanes);
}

void add_port_sighting(Node& node, const NodeSighting& seen, const PortReading& reading) {
  auto place =
      std::ranges::lower_bound(node.ports, reading.number, {}, [](const Port& port) { return port.id.number; });
  if (place == node.ports.end() || place->id.number != reading.number) {
    place = node.ports.insert(place, Port{.id = {node.id, reading.number}});
  }
  place->sightings.push_back({seen.view, &reading, reading.line, seen.is_named});
}

void merge_port(Port& port) {
  if (port.sightings.size() > 1) put_believed_first(port.sightings);
  port.status.is_silent = port.sightings.front().reading->status.is_silent;
  for (const Sighting& seen : port.sightings) {
    merge_status(port, seen);
    port.aspects.add(aspects_of(*seen.reading));
  }
}

// Each aspect goes by itself: a later mlxlink that was not asked for error rates leaves the earlier ones standing.
void mark_superseded_signals(Node& node) {
  std::map<std::pair<int, Aspect>, std::array<const Signal*, 2>> current;  // the first of them and the latest
  for (Signal& signal : node.signals) {
    const int number = signal.reading->port;
    const Aspects measured = aspects_of(*signal.reading, signal.status);
    for (const Aspect aspect : {Aspect::Signal, Aspect::Diagnosis, Aspect::Module}) {
      auto& [first, latest] = current[{number, aspect}];
      const auto replaces_it = [&](const Signal* newer) {
        return newer != nullptr && supersedes(*newer, signal) &&
               (aspect != Aspect::Module || has_gauges_of(*newer->reading, *signal.reading));
      };
      if (replaces_it(first) || replaces_it(latest)) {
        signal.superseded.add(aspect);
      } else if (measured.has(aspect)) {
        first = first != nullptr ? first : &signal;
        latest = &signal;
      }
    }
    const Port* port = node.find_port(number);
    if (port != nullptr && signal.status.state == PortState::Down && has_link(port->status) &&
        supersedes(port->sightings.front(), signal))
      signal.superseded.add(Aspect::Diagnosis);
  }
}

void add_port_extras(Node& node, const NodeSighting& seen) {
  for (const SignalReading& signal : seen.reading->signals) {
    const PortReading* port = seen.reading->find_port(signal.port);
    node.signals.push_back(
        {{seen.view, &signal, seen.line, seen.is_named}, port != nullptr ? port->status : PortStatus{}});
    note_aspects(node, signal.port, aspects_of(signal, node.signals.back().status));
  }
  for (const ProbeReading& probe : seen.reading->probes) {
    if (probe.sent == 0) continue;
    node.probes.try_emplace(probe.port, Seen<ProbeReading>{seen.view, &probe});
    note_aspects(node, probe.port, {Aspect::Probes});
  }
  for (const PartitionReading& table : seen.reading->partitions) {
    node.partitions.try_emplace(table.port, Seen<PartitionReading>{seen.view, &table, seen.line});
  }
}

}  // namespace

bool names_a_host(const std::string& name) { return !name.empty() && host_key(name) != "localhost"; }

std::string stated_host(const View& view, const NodeReading& reading) {
  return reading.identity.host.empty() && view.coverage == Coverage::Host ? view.host : reading.identity.host;
}

void note_aspects(Node& node, int number, Aspects aspects) {
  const auto port = std::ranges::find(node.ports, PortId{node.id, number}, &Port::id);
  if (port != node.ports.end()) port->aspects.add(aspects);
}

void merge_sightings(Node& node) {
  for (NodeSighting& seen : node.sightings) seen.is_named = is_named_beyond_doubt(seen);
  if (node.sightings.size() > 1) put_later_lines_first(node.sightings);
  node.ports.reserve(node.sightings.front().reading->ports.size());
  for (const NodeSighting& seen : node.sightings) {
    fill_identity(node.identity, seen.reading->identity);
    fill(node.identity.host, stated_host(*seen.view, *seen.reading));
    for (const PortReading& port : seen.reading->ports) add_port_sighting(node, seen, port);
    fill(node.routes_adaptively, seen.reading->routes_adaptively);
    node.is_in_whole_subnet |= seen.view->coverage == Coverage::Subnet;
    node.aspects.add_if(aspects_of(*seen.view).has(Aspect::Nodes), Aspect::Nodes);
    node.aspects.add_if(!seen.reading->table.empty(), Aspect::Tables);
    node.aspects.add(aspects_of(seen.reading->cooling));
  }
  node.aspects.add_if(!node.identity.firmware.empty(), Aspect::Firmware);
  for (Port& port : node.ports) merge_port(port);
  for (const NodeSighting& seen : node.sightings) add_port_extras(node, seen);
  std::ranges::stable_sort(node.signals, {}, [](const Signal& signal) { return signal.reading->port; });
  if (node.sightings.size() > 1) mark_superseded_signals(node);
}

}  // namespace ibwhy::join
