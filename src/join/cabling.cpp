#include <algorithm>

#include "join/disjoint_sets.hpp"
#include "join/layout.hpp"
#include "join/ordering.hpp"

namespace ibwhy::join {
namespace {

Port* find_port(std::vector<Node>& nodes, PortId id) { return const_cast<Port*>(nodes[id.node].find_port(id.number)); }

// A view may name a peer's port without having read it.
Port& ensure_port(std::vector<Node>& nodes, PortId id, const View& view) {
  static const PortReading kUnread;
  if (Port* known = find_port(nodes, id)) return *known;
  std::vector<Port>& ports = nodes[id.node].ports;
  const auto place = std::ranges::lower_bound(ports, id, {}, &Port::id);
  return *ports.insert(place, Port{.id = id, .sightings = {{&view, &kUnread}}});
}

Rate rate_between(const Port& one, const Port& other) {
  // What the fields of a port that is down hold is left over.
  if (one.status.state == PortState::Down || other.status.state == PortState::Down) return {};
  const Rate ours = one.status.rate;
  const Rate theirs = other.status.rate;
  if (ours.is_known() && theirs.is_known() && nominal_gigabits(ours) != nominal_gigabits(theirs)) {
    const Sighting* here = one.newest(Aspect::Rate);
    const Sighting* there = other.newest(Aspect::Rate);
    const bool are_two_readings = here != nullptr && there != nullptr && here->view != there->view;
    if (are_two_readings && supersedes(*here, *there)) return ours;
    if (are_two_readings) return supersedes(*there, *here) || gigabits(theirs) < gigabits(ours) ? theirs : ours;
  }
  // Both ends run at one rate. They differ where one tool cannot tell FDR10 from QDR, or did not say.
  return {ours.lanes != 0 ? ours.lanes : theirs.lanes, std::max(ours.speed, theirs.speed)};
}

void add_link(std::vector<Node>& nodes, const View& view, std::array<PortId, 2> ends, std::vector<Link>& links) {
  if (ends[0] == ends[1]) return;
  ensure_port(nodes, ends[1], view);
  Port& near = *find_port(nodes, ends[0]);
  Port& far = *find_port(nodes, ends[1]);
  if (near.link || far.link) return;
  near.link = far.link = static_cast<LinkId>(links.size());
  links.push_back({.id = *near.link, .ends = ends, .rate = rate_between(near, far)});
  near.aspects.add(Aspect::Cabling);
  far.aspects.add(Aspect::Cabling);
}

void assign_tiers(std::vector<Node>& nodes, const std::vector<Link>& links) {
  std::vector<NodeId> queue;
  for (const Node& node : nodes) {
    if (!node.is_switch() && !node.is_aggregation_node) queue.push_back(node.id);
  }
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const Node& node = nodes[queue[next]];
    for (const Port& port : node.ports) {
      if (!port.link) continue;
      Node& neighbour = nodes[links[*port.link].across_from(port.id).node];
      if (!neighbour.is_switch() || neighbour.tier != 0) continue;
      neighbour.tier = node.tier + 1;
      queue.push_back(neighbour.id);
    }
  }
  for (Node& node : nodes) {
    if (node.is_switch()) node.tier = std::max(node.tier, 1);
  }
}

// Only a switch joins its ports: an adapter's two may be on different subnets. Sets hold links, then nodes.
void assign_subnets(std::vector<Node>& nodes, const std::vector<Link>& links) {
  const auto node_set = [&](NodeId id) { return static_cast<std::uint32_t>(links.size()) + id; };
  DisjointSets sets(links.size() + nodes.size());
  for (const Link& link : links) {
    for (const PortId end : link.ends) {
      if (nodes[end.node].is_switch()) sets.unite(link.id, node_set(end.node));
    }
  }
  for (Node& node : nodes) {
    for (Port& port : node.ports) port.subnet = sets.find(port.link.value_or(node_set(node.id)));
    const auto linked = std::ranges::find_if(node.ports, [](const Port& port) { return port.link.has_value(); });
    node.subnet = linked == node.ports.end() ? sets.find(node_set(node.id)) : linked->subnet;
  }
}

}  // namespace

std::vector<Link> connect_nodes(MergedNodes& merged, const std::vector<const View*>& newest_first) {
  std::vector<Link> links;
  for (const View* view : newest_first) {
    const std::vector<NodeId>& ids = merged.ids.at(view);
    for (std::size_t index = 0; index < ids.size(); ++index) {
      for (const PortReading& port : view->nodes[index].ports) {
        if (!port.peer || port.peer->node >= ids.size()) continue;
        add_link(merged.nodes, *view, {{{ids[index], port.number}, {ids[port.peer->node], port.peer->port}}}, links);
      }
    }
  }
  assign_tiers(merged.nodes, links);
  assign_subnets(merged.nodes, links);
  const auto height = [&](PortId end) {
    const Node& node = merged.nodes[end.node];
    return std::tuple(node.tier, node.identity.guid, end.number);
  };
  for (Link& link : links) {
    if (height(link.ends[1]) < height(link.ends[0])) std::swap(link.ends[0], link.ends[1]);
  }
  return links;
}

}  // namespace ibwhy::join
