#include "diagnose/rules/cabling/layout.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/strings.hpp"
#include "diagnose/suspects.hpp"

namespace ibwhy::diagnose::cabling {
namespace {

void add_cable(Layout& layout, ExpectedCable cable) {
  for (const ExpectedEnd& end : cable.ends) layout.nodes[end.node].cables.push_back(layout.cables.size());
  layout.cables.push_back(std::move(cable));
}

// A plan is taken as written. Merging its nodes by name would make one adapter of all those in a host. Only a switch
// that several sheets or files name is one node.
using PlannedSwitches = std::unordered_map<std::string, std::optional<std::size_t>>;

std::vector<std::size_t> add_planned_nodes(Layout& layout, const View& plan, PlannedSwitches& switches) {
  const std::size_t first = layout.nodes.size();
  std::vector<std::size_t> indexes;
  for (const NodeReading& node : plan.nodes) {
    const NodeIdentity& identity = node.identity;
    const std::string name = identity.description + (identity.device.empty() ? "" : " " + identity.device);
    const auto known = switches.find(to_lower(name));
    if (known != switches.end() && !known->second) known->second = layout.nodes.size();
    const bool is_in_earlier_plan = known != switches.end() && *known->second < first;
    indexes.push_back(is_in_earlier_plan ? *known->second : layout.nodes.size());
    if (is_in_earlier_plan) continue;
    layout.nodes.push_back(
        {.identity = identity, .name = name, .source = {plan.source, node.line}, .is_planned = true});
  }
  return indexes;
}

void add_plan(Layout& layout, const View& plan, PlannedSwitches& switches) {
  const std::vector<std::size_t> indexes = add_planned_nodes(layout, plan, switches);
  for (std::uint32_t index = 0; index < plan.nodes.size(); ++index) {
    for (const PortReading& port : plan.nodes[index].ports) {
      if (!port.peer || port.peer->node >= plan.nodes.size()) continue;
      const PortReading* far = plan.nodes[port.peer->node].find_port(port.peer->port);
      if (far != nullptr && far->peer && *port.peer < PortRef{index, port.number}) continue;  // listed from there
      add_cable(layout, {.ends = {{{indexes[index], port.number}, {indexes[port.peer->node], port.peer->port}}},
                         .source = {plan.source, port.line}});
    }
  }
}

void add_readings(Layout& layout, const join::Cluster& reference) {
  std::unordered_map<join::NodeId, std::size_t> indexes;
  const auto end_at = [&](join::PortId port) {
    const auto [place, is_new] = indexes.try_emplace(port.node, layout.nodes.size());
    if (is_new) {
      const join::Node& node = reference.node(port.node);
      layout.nodes.push_back(
          {.identity = node.identity, .name = node.name, .rack = node.rack, .source = node.source()});
      layout.nodes.back().identity.guid = node.any_guid();
    }
    return ExpectedEnd{place->second, port.number};
  };
  for (const join::Link& link : reference.links()) {
    const std::optional<Source> source = reference.where_seen(link);
    const auto is_internal = [&](join::PortId end) { return reference.node(end.node).is_aggregation_node; };
    if (!source || std::ranges::any_of(link.ends, is_internal)) continue;
    add_cable(layout, {.ends = {end_at(link.ends[0]), end_at(link.ends[1])}, .source = *source});
  }
}

// People count the ports of a host's single-port cards as if they were one card's.
bool has_no_say_in_port(const ExpectedNode& expected, const join::Node& node) {
  return expected.is_chassis ||
         (expected.is_planned && !node.is_switch() && node.identity.port_count <= 1 && node.ports.size() == 1);
}

}  // namespace

Layout layout_of(const join::Cluster& reference) {
  Layout layout;
  PlannedSwitches switches;
  for (const View* view : reference.views()) {
    if (view->coverage != Coverage::Plan) continue;
    for (const NodeReading& node : view->nodes) {
      if (node.identity.type == NodeType::Switch) switches.try_emplace(to_lower(node.identity.description));
    }
  }
  for (const View* view : reference.views()) {
    if (view->coverage == Coverage::Plan) add_plan(layout, *view, switches);
  }
  add_readings(layout, reference);
  return layout;
}

bool fits(const Layout& layout, const ExpectedEnd& end, const join::Cluster& cluster, join::PortId port) {
  const ExpectedNode& expected = layout.nodes[end.node];
  return std::ranges::count(expected.matches, port.node) > 0 &&
         (end.port == 0 || end.port == port.number || has_no_say_in_port(expected, cluster.node(port.node)));
}

std::optional<join::PortId> exact_port(const Layout& layout, const ExpectedEnd& end, const join::Cluster& cluster) {
  const ExpectedNode& expected = layout.nodes[end.node];
  if (expected.matches.size() != 1 || expected.is_chassis) return std::nullopt;
  const join::Node& node = cluster.node(expected.matches.front());
  if (has_no_say_in_port(expected, node)) return node.ports.front().id;
  return end.port == 0 ? std::nullopt : std::optional(join::PortId{node.id, end.port});
}

const join::Port* find_port(const join::Cluster& cluster, std::optional<join::PortId> port) {
  return port ? cluster.node(port->node).find_port(port->number) : nullptr;
}

LinkEnd describe_end(const Layout& layout, const ExpectedEnd& end, const join::Cluster& cluster) {
  if (const auto port = exact_port(layout, end, cluster)) return link_end(cluster, *port);
  const ExpectedNode& node = layout.nodes[end.node];
  const int port = end.port == 0 && !node.is_switch() ? 1 : end.port;
  return {.guid = node.identity.guid, .port = port, .name = node.name, .rack = node.rack};
}

Suspect cable_suspect(const Layout& layout, const ExpectedCable& cable, const join::Cluster& cluster) {
  return {.type = SuspectType::Link,
          .ends = {describe_end(layout, cable.ends[0], cluster), describe_end(layout, cable.ends[1], cluster)}};
}

Suspect absent_suspect(const ExpectedNode& node) {
  const NodeIdentity& identity = node.identity;
  if (node.is_switch())
    return {.type = SuspectType::Switch, .guid = identity.guid, .name = node.name, .rack = node.rack};
  if (!identity.guid && identity.device.empty() && !identity.host.empty()) return host_suspect(identity.host);
  return {.type = SuspectType::Adapter,
          .guid = identity.guid,
          .host = identity.host,
          .device = identity.device,
          .rack = node.rack};
}

}  // namespace ibwhy::diagnose::cabling
