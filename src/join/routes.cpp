#include "join/routes.hpp"

#include <algorithm>
#include <set>

namespace ibwhy::join {
namespace {

// Where a packet goes from a node: out of a port with a link, or nowhere.
struct Turn {
  const Port* exit = nullptr;
  RouteEnd end = RouteEnd::Unread;
};

Turn turn_at(const Node& node, Lid destination) {
  if (node.lid() == destination) return {.end = RouteEnd::Arrives};
  const auto number = node.exit_port(destination);
  if (!number) return {};
  if (leads_nowhere(node, *number)) return {.end = RouteEnd::NoRoute};
  const Port* port = node.find_port(*number);
  return {.exit = port != nullptr && port->link ? port : nullptr};
}

// Hops from one switch to each other, through switches only; -1 where there is no way.
std::vector<int> distances_from(const Cluster& cluster, NodeId start) {
  std::vector<int> distances(cluster.nodes().size(), -1);
  std::vector<NodeId> queue{start};
  distances[start] = 0;
  for (std::size_t next = 0; next < queue.size(); ++next) {
    for (const Port& port : cluster.node(queue[next]).ports) {
      const auto peer = cluster.peer(port);
      if (!peer || distances[peer->node] >= 0 || !cluster.node(peer->node).is_switch()) continue;
      distances[peer->node] = distances[queue[next]] + 1;
      queue.push_back(peer->node);
    }
  }
  return distances;
}

void mark_ways_back(const Cluster& cluster, const std::vector<int>& distances, const std::set<NodeId>& goals,
                    std::vector<bool>& is_used) {
  std::vector<NodeId> queue(goals.begin(), goals.end());
  std::vector<bool> is_queued(distances.size());
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const int distance = distances[queue[next]];
    for (const Port& port : cluster.node(queue[next]).ports) {
      const auto peer = cluster.peer(port);
      if (!peer || distance <= 0 || distances[peer->node] != distance - 1) continue;
      is_used[*port.link] = true;
      if (!is_queued[peer->node]) queue.push_back(peer->node);
      is_queued[peer->node] = true;
    }
  }
}

// The switches by which these ports enter the fabric. Their own cables are marked on the way.
std::set<NodeId> entry_switches(const Cluster& cluster, const std::vector<PortId>& ports, std::vector<bool>& is_used) {
  std::set<NodeId> switches;
  for (const PortId id : ports) {
    const Port& port = cluster.port(id);
    if (cluster.node(id.node).is_switch()) {
      switches.insert(id.node);
    } else if (const auto peer = cluster.peer(port)) {
      is_used[*port.link] = true;
      if (cluster.node(peer->node).is_switch()) switches.insert(peer->node);
    }
  }
  return switches;
}

}  // namespace

bool leads_nowhere(const Node& node, int exit_port) {
  if (exit_port == ForwardingTable::kNoRoute || exit_port == 0) return true;
  const Port* port = node.find_port(exit_port);
  if (port != nullptr) return port->status.state == PortState::Down;
  // A whole topology leaves out only the ports that lead to no node.
  return std::ranges::any_of(node.sightings, [](const NodeSighting& seen) {
    return seen.view->coverage == Coverage::Subnet && !seen.view->is_live;
  });
}

Route walk_route(const Cluster& cluster, PortId from, Lid destination) {
  Route route{.last_node = from.node};
  const Port& start = cluster.port(from);
  Turn turn{.exit = start.link ? &start : nullptr};
  if (cluster.node(from.node).is_switch()) turn = turn_at(cluster.node(from.node), destination);
  while (turn.exit != nullptr) {
    route.exits.push_back(turn.exit->id);
    const PortId arrival = *cluster.peer(*turn.exit);
    route.last_node = arrival.node;
    if (!cluster.node(arrival.node).is_switch()) {
      const Port& port = cluster.port(arrival);
      turn = {.end = port.owns(destination) || !port.status.lid ? RouteEnd::Arrives : RouteEnd::Misdelivered};
    } else if (std::ranges::count(route.exits, arrival.node, &PortId::node) > 0) {
      turn = {.end = RouteEnd::Loops};
    } else {
      turn = turn_at(cluster.node(arrival.node), destination);
    }
  }
  route.end = turn.end;
  return route;
}

std::vector<LinkId> shortest_path_links(const Cluster& cluster, const std::vector<PortId>& from,
                                        const std::vector<PortId>& to) {
  std::vector<bool> is_used(cluster.links().size());
  const std::set<NodeId> goals = entry_switches(cluster, to, is_used);
  for (const NodeId start : entry_switches(cluster, from, is_used)) {
    mark_ways_back(cluster, distances_from(cluster, start), goals, is_used);
  }
  std::vector<LinkId> links;
  for (LinkId id = 0; id < is_used.size(); ++id) {
    if (is_used[id]) links.push_back(id);
  }
  return links;
}

std::optional<PortId> last_exit(const Cluster& cluster, NodeId origin, const DirectedRoute& route) {
  std::optional<PortId> exit;
  for (const int number : route) {
    const Port* previous = exit ? cluster.node(exit->node).find_port(exit->number) : nullptr;
    if (exit && (previous == nullptr || !previous->link)) return std::nullopt;
    exit = PortId{exit ? cluster.peer(*previous)->node : origin, number};
  }
  return exit;
}

}  // namespace ibwhy::join
