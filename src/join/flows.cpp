#include "join/flows.hpp"

#include <algorithm>

namespace ibwhy::join {
namespace {

constexpr std::uint8_t kOutOfReach = UINT8_MAX;
constexpr int kMostSwitchesOnAWay = 16;  // what is still on its way then is in a loop

}  // namespace

bool has_table(const Node& node) {
  return std::ranges::any_of(node.sightings, [](const NodeSighting& seen) { return !seen.reading->table.empty(); });
}

void Tally::add(std::uint32_t id, Flow flow) {
  if (flow.amount <= 0) return;
  if (flows_[id].amount == 0) ids_.push_back(id);
  flows_[id].amount += flow.amount;
  flows_[id].guessed += flow.guessed;
}

void Tally::clear() {
  for (const std::uint32_t id : ids_) flows_[id] = {};
  ids_.clear();
}

Flows::Flows(const Cluster& cluster, std::vector<bool> is_adaptive)
    : cluster_(cluster),
      is_adaptive_(std::move(is_adaptive)),
      hops_(cluster.nodes().size()),
      here_(cluster.nodes().size()),
      next_(cluster.nodes().size()) {
  for (const Link& link : cluster.links()) {
    const NodeId lower = link.ends[0].node;
    const NodeId upper = link.ends[1].node;
    if (!cluster.node(lower).is_switch() || !cluster.node(upper).is_switch()) continue;
    hops_[lower].push_back({link.id, upper});
    hops_[upper].push_back({link.id, lower});
  }
}

bool Flows::follows_table(NodeId node) const { return !is_adaptive_[node] && has_table(cluster_.node(node)); }

std::optional<NodeId> Flows::entry_switch(PortId port) const {
  if (cluster_.node(port.node).is_switch()) return port.node;
  const std::optional<PortId> peer = cluster_.peer(cluster_.port(port));
  return peer && cluster_.node(peer->node).is_switch() ? std::optional(peer->node) : std::nullopt;
}

const std::vector<std::uint8_t>& Flows::distances_to(NodeId goal) {
  const auto [known, is_new] = distances_.try_emplace(goal);
  std::vector<std::uint8_t>& distances = known->second;
  if (!is_new) return distances;
  distances.assign(hops_.size(), kOutOfReach);
  distances[goal] = 0;
  std::vector<NodeId> queue{goal};
  for (std::size_t index = 0; index < queue.size() && distances[queue[index]] < kMostSwitchesOnAWay; ++index) {
    for (const Hop& hop : hops_[queue[index]]) {
      if (distances[hop.next] != kOutOfReach) continue;
      distances[hop.next] = distances[queue[index]] + 1;
      queue.push_back(hop.next);
    }
  }
  return distances;
}

void Flows::forward(NodeId from, Flow flow, NodeId goal, Lid lid, Load& load) {
  const auto take = [&](const Hop& hop) {
    load.links.add(hop.link, flow);
    next_.add(hop.next, flow);
  };
  const Node& node = cluster_.node(from);
  if (const std::optional<std::uint8_t> exit = is_adaptive_[from] ? std::nullopt : node.exit_port(lid)) {
    const Port* port = node.find_port(*exit);
    const std::optional<PortId> peer = port != nullptr ? cluster_.peer(*port) : std::nullopt;
    if (peer && cluster_.node(peer->node).is_switch()) take({*port->link, peer->node});
    return;
  }
  const std::vector<std::uint8_t>& distances = distances_to(goal);
  const auto is_nearer = [&](const Hop& hop) { return distances[hop.next] < distances[from]; };
  const auto ways = static_cast<double>(std::ranges::count_if(hops_[from], is_nearer));
  if (ways == 0) return;
  flow = {flow.amount / ways, (is_adaptive_[from] || ways == 1 ? flow.guessed : flow.amount) / ways};
  for (const Hop& hop : hops_[from]) {
    if (is_nearer(hop)) take(hop);
  }
}

// All sources advance together, one switch at a time, so that they share the work where their ways join.
void Flows::send(const std::vector<PortId>& sources, double amount, PortId to, Lid lid, Load& load) {
  const std::optional<NodeId> goal = entry_switch(to);
  if (!goal) return;
  for (const PortId source : sources) {
    const std::optional<NodeId> entry = entry_switch(source);
    if (entry && source != to) here_.add(*entry, {amount});
  }
  for (int step = 0; step < kMostSwitchesOnAWay && !here_.ids().empty(); ++step) {
    for (const NodeId id : here_.ids()) {
      load.switches.add(id, here_.at(id));
      if (id != *goal) forward(id, here_.at(id), *goal, lid, load);
    }
    here_.clear();
    std::swap(here_, next_);
  }
  here_.clear();
}

}  // namespace ibwhy::join
