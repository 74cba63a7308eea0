#include "diagnose/suspects.hpp"

#include "model/panel.hpp"

namespace ibwhy::diagnose {

std::optional<std::string> panel_label(const join::Node& node, int port) {
  // A tool that gives no count may still have listed every port.
  const int highest = node.ports.empty() ? 0 : node.ports.back().id.number;
  const int listed = std::ssize(node.ports) >= highest && node.newest_view().coverage == Coverage::Subnet ? highest : 0;
  return ibwhy::panel_label(node.identity, node.identity.port_count != 0 ? node.identity.port_count : listed, port);
}

std::string shown_label(const join::Node& node, int port) {
  const std::string label = panel_label(node, port).value_or("");
  return label == "1/" + std::to_string(port) ? "" : label;
}

std::string describe_port(const join::Node& node, int port) {
  return ibwhy::describe_port(port, shown_label(node, port));
}

LinkEnd link_end(const join::Cluster& cluster, join::PortId port) {
  const join::Node& node = cluster.node(port.node);
  LinkEnd end{.guid = node.any_guid(), .port = port.number, .name = node.name, .lid = node.lid()};
  if (const join::Port* read = node.find_port(port.number); read != nullptr && !node.is_switch()) {
    if (read->lid_count() > 0) end.lid = *read->status.lid;
    if (!node.identity.guid && read->status.guid) end.guid = read->status.guid;
  }
  end.rack = node.rack;
  end.label = shown_label(node, port.number);
  end.firmware = node.identity.firmware;
  if (const join::Signal* plug = node.plug_of(port.number)) {
    end.serial = plug->reading->serial;
    end.vendor = plug->reading->vendor;
    end.part = plug->reading->part;
  }
  return end;
}

Suspect link_suspect(const join::Cluster& cluster, join::PortId port) {
  Suspect link{.type = SuspectType::Link, .ends = {link_end(cluster, port)}};
  const join::Port* read = cluster.node(port.node).find_port(port.number);
  if (read != nullptr && read->link) link.ends.push_back(link_end(cluster, *cluster.peer(*read)));
  return link;
}

Suspect link_suspect(const join::Cluster& cluster, const join::Link& link) {
  return link_suspect(cluster, link.ends[0]);
}

std::vector<Suspect> cable_and_adapter(const join::Cluster& cluster, join::PortId port) {
  std::vector<Suspect> suspects{link_suspect(cluster, port)};
  const join::Node& node = cluster.node(port.node);
  const bool has_other_name = !node.any_guid() && !node.identity.device.empty();
  if (!node.identity.pci.empty() || has_other_name) suspects.push_back(node_suspect(node));
  return suspects;
}

Suspect node_suspect(const join::Node& node) {
  const NodeIdentity& identity = node.identity;
  Suspect suspect{
      .type = SuspectType::Switch, .guid = node.any_guid(), .rack = node.rack, .firmware = identity.firmware};
  if (node.is_switch()) {
    suspect.name = node.name;
    return suspect;
  }
  suspect.type = SuspectType::Adapter;
  suspect.host = identity.host;
  suspect.host_file = node.host_file;
  suspect.pci = identity.pci;
  suspect.device = identity.device;
  return suspect;
}

Suspect host_suspect(const std::string& host, const std::string& host_file) {
  return {.type = SuspectType::Host, .host = host, .host_file = host_file};
}

Suspect endpoint_suspect(const join::Cluster& cluster, const join::Endpoint& endpoint) {
  if (endpoint.is_host) return host_suspect(endpoint.name);
  if (endpoint.ports.size() == 1) return node_suspect(cluster.node(endpoint.ports.front().node));
  return {.type = SuspectType::Adapter, .name = endpoint.name};
}

}  // namespace ibwhy::diagnose
