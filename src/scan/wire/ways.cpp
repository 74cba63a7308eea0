#include "scan/wire/ways.hpp"

#include <algorithm>
#include <functional>
#include <queue>
#include <tuple>
#include <utility>

#include "scan/wire/datagram.hpp"

namespace ibwhy::scan {
namespace {

// In hops. Even the lesser is worth the two extra hops of a detour in a fat tree.
constexpr std::uint32_t kPenaltyForPossibleLoss = 3;
constexpr std::uint32_t kPenaltyForSureLoss = 24;

}  // namespace

void Ways::add_local_node() {
  ways_.emplace_back();
  view_.nodes.front().route.emplace();
}

void Ways::add_node_behind(PortRef exit) {
  ways_.emplace_back();
  set_route(static_cast<std::uint32_t>(ways_.size() - 1), exit);
}

std::optional<PortRef> Ways::exit_towards(PortRef port) const {
  const NodeReading& node = view_.nodes[port.node];
  if (is_switch(node) || port == view_.origin) return std::nullopt;
  const PortReading* reading = node.find_port(port.port);
  return reading != nullptr ? reading->peer : std::nullopt;
}

std::optional<std::uint32_t> Ways::node_behind(PortRef exit) const {
  const PortReading* reading = view_.nodes[exit.node].find_port(exit.port);
  if (reading != nullptr && reading->peer) return reading->peer->node;
  const auto& expected = ways_[exit.node].expected;
  return std::cmp_less(exit.port, expected.size()) ? expected[exit.port] : std::nullopt;
}

void Ways::expect_behind(PortRef exit, std::uint32_t node) {
  auto& expected = ways_[exit.node].expected;
  expected.resize(std::max<std::size_t>({expected.size(), view_.nodes[exit.node].ports.size(), exit.port + 1UL}));
  expected[exit.port] = node;
}

void Ways::note_loss(std::uint32_t node, bool is_sure) {
  ways_[node].pending_penalty =
      std::max(ways_[node].pending_penalty, is_sure ? kPenaltyForSureLoss : kPenaltyForPossibleLoss);
}

// Nobody knows which link of a route lost the question, so all pay. Only the guilty one keeps paying.
void Ways::charge_losses_to_links() {
  for (const Way& way : ways_) {
    const Way* below = &way;
    while (below != &ways_.front() && ways_[below->last_exit.node].pending_penalty < way.pending_penalty) {
      ways_[below->last_exit.node].pending_penalty = way.pending_penalty;
      below = &ways_[below->last_exit.node];
    }
  }
  for (Way& way : ways_) {
    if (way.pending_penalty != 0 && &way != &ways_.front()) penalties_[way.last_exit] += way.pending_penalty;
    way.pending_penalty = 0;
  }
}

std::uint64_t Ways::cost_of(PortRef exit, PortRef entry) const {
  std::uint64_t cost = 1;
  for (const PortRef end : {exit, entry}) {
    if (const auto penalty = penalties_.find(end); penalty != penalties_.end()) cost += penalty->second;
  }
  return cost;
}

void Ways::set_route(std::uint32_t node, PortRef last_exit) {
  DirectedRoute route = route_to(last_exit.node);
  route.push_back(static_cast<std::uint8_t>(last_exit.port));
  ways_[node].last_exit = last_exit;
  if (view_.nodes[node].route == route) return;
  view_.nodes[node].route = std::move(route);
  ++ways_[node].version;
}

// Dijkstra's algorithm over the switches. One that it cannot reach keeps the route it had.
void Ways::replan() {
  charge_losses_to_links();
  using Offer = std::tuple<std::uint64_t, std::uint32_t, PortRef>;  // cost, node, last exit
  std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers;
  std::vector<std::uint64_t> best(ways_.size(), UINT64_MAX);
  best[0] = 0;
  offers.emplace(0, 0, PortRef{});
  while (!offers.empty()) {
    const auto [cost, node, last_exit] = offers.top();
    offers.pop();
    if (cost != best[node]) continue;
    if (node != 0) set_route(node, last_exit);
    const NodeReading& reading = view_.nodes[node];
    if (reading.route->size() >= kMostHops) continue;
    for (const PortReading& port : reading.ports) {
      const PortRef exit{node, port.number};
      if (!port.peer || !is_switch(view_.nodes[port.peer->node])) continue;
      if (!is_switch(reading) && exit != view_.origin) continue;
      const std::uint64_t total = cost + cost_of(exit, *port.peer);
      if (total >= best[port.peer->node]) continue;
      best[port.peer->node] = total;
      offers.emplace(total, port.peer->node, exit);
    }
  }
}

}  // namespace ibwhy::scan
