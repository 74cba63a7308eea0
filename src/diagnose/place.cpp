#include "diagnose/place.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ibwhy::diagnose {
namespace {

std::string label_of(join::PortId port) { return fmt::format("port {}/{}", port.node, port.number); }

MachinePart part_of(const join::Node& adapter, int port) {
  const NodeIdentity& identity = adapter.identity;
  return {identity.host,
          std::string(pci_card(identity.pci)),
          identity.device,
          port,
          adapter.id,
          false,
          !adapter.rail.empty(),
          adapter.host_file};
}

}  // namespace

bool may_coincide(const MachinePart& one, const MachinePart& other) {
  if (one.node && one.node == other.node) return one.port == 0 || other.port == 0 || one.port == other.port;
  // Each function of a card has a device name of its own. They share the card, but not their cables.
  const bool is_other_device = !one.device.empty() && !other.device.empty() && one.device != other.device;
  if (one.port != 0 && other.port != 0 && (one.port != other.port || is_other_device)) return false;
  if (!one.card.empty() && !other.card.empty()) return one.card == other.card;
  return !is_other_device && !(one.node && other.node);
}

std::vector<join::NodeId> adapters_matching(const join::Cluster& cluster, const Suspect& suspect) {
  std::vector<join::NodeId> found = cluster.nodes_with_guid(suspect.guid);
  const join::Host* host = cluster.find_host(suspect.host);
  if (found.empty() && host != nullptr) found = host->adapters;
  std::erase_if(found, [&](join::NodeId id) {
    const NodeIdentity& known = cluster.node(id).identity;
    if (!suspect.host.empty() && !known.host.empty() && host_key(suspect.host) != host_key(known.host)) return true;
    if (suspect.host.empty() && !suspect.guid && suspect.host_file != cluster.node(id).host_file) return true;
    if (!suspect.pci.empty() && !known.pci.empty()) return pci_card(suspect.pci) != pci_card(known.pci);
    return !suspect.device.empty() && !known.device.empty() && suspect.device != known.device;
  });
  const auto is_exact = [&](join::NodeId id) {
    return !suspect.pci.empty() && cluster.node(id).identity.pci == suspect.pci;
  };
  const auto exact = std::ranges::find_if(found, is_exact);
  return exact != found.end() ? std::vector{*exact} : found;
}

PlaceFinder::PlaceFinder(const join::Cluster& cluster) : cluster_(cluster) {
  for (const join::Node& node : cluster.nodes()) {
    by_name_.emplace(node.name, node.id);
    if (!node.rail.empty() && !node.identity.device.empty()) rail_devices_.insert(node.identity.device);
  }
}

std::vector<join::NodeId> PlaceFinder::nodes_at(const LinkEnd& end) const {
  std::vector<join::NodeId> nodes = cluster_.nodes_with_guid(end.guid);
  if (nodes.size() > 1) std::erase_if(nodes, [&](join::NodeId id) { return cluster_.node(id).name != end.name; });
  const auto named = by_name_.find(end.name);
  if (!end.guid && named != by_name_.end()) nodes.push_back(named->second);
  return nodes;
}

const join::Port* PlaceFinder::port_at(const LinkEnd& end) const {
  const std::vector<join::NodeId> nodes = nodes_at(end);
  return nodes.empty() ? nullptr : cluster_.node(nodes.front()).find_port(end.port);
}

void PlaceFinder::add_port(join::PortId id, Place& place) const {
  const join::Node& node = cluster_.node(id.node);
  place.fabric_parts.push_back(label_of(id));
  const bool is_in_a_machine =
      !node.identity.host.empty() || !node.identity.device.empty() || !node.identity.pci.empty();
  if (!node.is_switch() && is_in_a_machine) place.machine_parts.push_back(part_of(node, id.number));
}

void PlaceFinder::add_link(const Suspect& link, Place& place) const {
  for (const LinkEnd& end : link.ends) {
    place.fabric_parts.push_back(part_key(end));
    for (const join::NodeId node : nodes_at(end)) {
      add_port({node, end.port}, place);
      const join::Port* port = cluster_.node(node).find_port(end.port);
      if (port == nullptr || !port->link || std::ranges::count(place.links, *port->link) > 0) continue;
      place.links.push_back(*port->link);
      if (link.ends.size() == 1) add_port(*cluster_.peer(*port), place);
    }
  }
}

void PlaceFinder::add_machine(const Suspect& suspect, Place& place) const {
  const std::vector<join::NodeId> adapters = adapters_matching(cluster_, suspect);
  MachinePart part{suspect.host, std::string(pci_card(suspect.pci)), suspect.device};
  part.host_file = suspect.host_file;
  part.has_several_adapters = adapters.size() > 1;
  part.is_rail = rail_devices_.contains(part.device);
  if (suspect.type == SuspectType::Adapter && adapters.size() == 1) {
    const MachinePart known = part_of(cluster_.node(adapters.front()), 0);
    if (part.host.empty()) part.host = known.host;
    if (part.host_file.empty()) part.host_file = known.host_file;
    if (part.card.empty()) part.card = known.card;
    if (part.device.empty()) part.device = known.device;
    part.node = known.node;
    part.is_rail = known.is_rail;
    place.nodes.push_back(adapters.front());
  }
  if (suspect.guid) place.fabric_parts.push_back(to_string(suspect.guid));
  const bool is_only_in_the_fabric =
      (suspect.guid || !suspect.name.empty()) && part.host.empty() && part.card.empty() && part.device.empty();
  if (!is_only_in_the_fabric) {
    place.machine_parts.push_back(std::move(part));
  } else if (!suspect.guid) {
    place.fabric_parts.push_back(suspect.name);
  } else {
    for (const join::NodeId id : adapters) {
      for (const join::Port& port : cluster_.node(id).ports) add_port(port.id, place);
    }
  }
}

Place PlaceFinder::locate(const std::vector<Suspect>& suspects) const {
  Place place;
  for (const Suspect& suspect : suspects) {
    if (suspect.type == SuspectType::Link) {
      add_link(suspect, place);
    } else if (suspect.type == SuspectType::Switch) {
      place.fabric_parts.push_back(part_key(suspect));
      for (const join::NodeId id : nodes_at({.guid = suspect.guid, .name = suspect.name})) place.nodes.push_back(id);
    } else {
      add_machine(suspect, place);
    }
  }
  std::erase(place.fabric_parts, "");
  return place;
}

Place PlaceFinder::reach_of(const std::vector<Suspect>& suspects) const {
  Place place = locate(suspects);
  for (const join::NodeId id : place.nodes) {
    if (!cluster_.node(id).is_switch()) continue;
    for (const join::Port& port : cluster_.node(id).ports) add_port(port.id, place);
  }
  return place;
}

std::string part_key(const LinkEnd& end) {
  std::string node = end.guid ? to_string(end.guid) : end.path;
  if (node.empty() && end.lid.is_assigned()) node = fmt::format("lid{}", end.lid.value);
  if (node.empty()) node = end.name;
  return node.empty() ? "" : fmt::format("{}/{}", node, end.port);
}

std::string part_key(const Suspect& suspect) {
  if (suspect.type == SuspectType::Link) {
    // Either end may come first. The smaller key stands for the cable.
    std::string smallest;
    for (const LinkEnd& end : suspect.ends) {
      const std::string key = part_key(end);
      if (!key.empty() && (smallest.empty() || key < smallest)) smallest = key;
    }
    return smallest;
  }
  // A dead card has no GUID to read, so its place in the host names it where that is known.
  const std::string& slot = suspect.pci.empty() ? suspect.device : suspect.pci;
  if (suspect.guid && (suspect.host.empty() || slot.empty())) return to_string(suspect.guid);
  const std::string host = suspect.host.empty() ? suspect.host_file : host_key(suspect.host);
  if (host.empty()) return slot.empty() ? suspect.name : slot;
  return slot.empty() ? host : host + "/" + slot;
}

}  // namespace ibwhy::diagnose
