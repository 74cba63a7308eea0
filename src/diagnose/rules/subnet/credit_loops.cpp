#include <algorithm>

#include "diagnose/rules/subnet/route_survey.hpp"

namespace ibwhy::diagnose {
namespace {

constexpr std::size_t kMostLoops = 3;
constexpr std::size_t kMostCycleSearches = 200;  // each walks all channels
constexpr Channel kUnreached = UINT32_MAX;

using Graph = std::vector<std::vector<Channel>>;  // for each channel, those that it waits for

Graph dependencies(const join::Cluster& cluster, const RouteSurvey& survey) {
  Graph graph(survey.onward_ports.size());
  for (Channel channel = 0; channel < graph.size(); ++channel) {
    if (survey.onward_ports[channel].none()) continue;
    for (const join::Port& port : cluster.node(sender_of(cluster, channel ^ 1U).node).ports) {
      if (port.link && survey.onward_ports[channel][port.id.number])
        graph[channel].push_back(channel_from(cluster, port));
    }
  }
  return graph;
}

// Peels off the channels that nothing waits for. Those that remain are in a cycle, or behind one.
std::vector<Channel> unpeeled(const Graph& graph) {
  std::vector<std::uint32_t> waiters(graph.size());
  for (const auto& onward : graph) {
    for (const Channel next : onward) ++waiters[next];
  }
  std::vector<Channel> peeled;
  for (Channel channel = 0; channel < graph.size(); ++channel) {
    if (waiters[channel] == 0) peeled.push_back(channel);
  }
  for (std::size_t index = 0; index < peeled.size(); ++index) {
    for (const Channel next : graph[peeled[index]]) {
      if (--waiters[next] == 0) peeled.push_back(next);
    }
  }
  std::vector<Channel> remaining;
  for (Channel channel = 0; channel < graph.size(); ++channel) {
    if (waiters[channel] > 0 && !graph[channel].empty()) remaining.push_back(channel);
  }
  return remaining;
}

std::vector<Channel> shortest_cycle_through(const Graph& graph, Channel start) {
  std::vector<Channel> came_from(graph.size(), kUnreached);
  std::vector<Channel> queue{start};
  for (std::size_t index = 0; index < queue.size() && came_from[start] == kUnreached; ++index) {
    for (const Channel next : graph[queue[index]]) {
      if (came_from[next] != kUnreached) continue;
      came_from[next] = queue[index];
      queue.push_back(next);
    }
  }
  if (came_from[start] == kUnreached) return {};
  std::vector<Channel> cycle{came_from[start]};
  while (cycle.back() != start) cycle.push_back(came_from[cycle.back()]);
  std::ranges::reverse(cycle);
  return cycle;
}

std::vector<Channel> shortest_cycle(const Graph& graph, const join::Cluster& cluster) {
  // No cycle closes without a route that stops going down, so the search starts at such turns.
  const auto goes_down = [&](Channel channel) {
    return cluster.node(sender_of(cluster, channel).node).tier >
           cluster.node(sender_of(cluster, channel ^ 1U).node).tier;
  };
  std::vector<Channel> starts = unpeeled(graph);
  std::erase_if(starts, [&](Channel channel) { return std::ranges::all_of(graph[channel], goes_down); });
  std::ranges::stable_partition(starts, goes_down);
  std::vector<Channel> shortest;
  for (std::size_t index = 0; index < starts.size() && (index < kMostCycleSearches || shortest.empty()); ++index) {
    std::vector<Channel> cycle = shortest_cycle_through(graph, starts[index]);
    if (!cycle.empty() && (shortest.empty() || cycle.size() < shortest.size())) shortest = std::move(cycle);
  }
  return shortest;
}

}  // namespace

std::vector<std::vector<Channel>> find_credit_loops(const join::Cluster& cluster, const RouteSurvey& survey) {
  Graph graph = dependencies(cluster, survey);
  std::vector<std::vector<Channel>> loops;
  while (loops.size() < kMostLoops) {
    std::vector<Channel> cycle = shortest_cycle(graph, cluster);
    if (cycle.empty()) break;
    for (const Channel channel : cycle) graph[channel].clear();
    loops.push_back(std::move(cycle));
  }
  return loops;
}

}  // namespace ibwhy::diagnose
