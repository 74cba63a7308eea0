// A sound fat tree of a seeded size, on two or three levels, with rails or without, as a scan would see it.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "model/evidence.hpp"

namespace ibwhy::test {

// The standard's distributions differ from library to library, and a seed must give one result everywhere.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::size_t below(std::size_t limit) { return engine_() % limit; }
  std::size_t between(std::size_t least, std::size_t most) { return least + below(most - least + 1); }
  bool chance(std::size_t percent) { return below(100) < percent; }
  template <typename Item>
  Item one_of(const std::vector<Item>& items) {
    return items[below(items.size())];
  }
  template <typename Item>
  std::vector<Item> some_of(std::vector<Item> items, std::size_t count) {
    for (std::size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
    items.resize(std::min(count, items.size()));
    return items;
  }

 private:
  std::mt19937_64 engine_;
};

class RandomFabric {
 public:
  using Nodes = std::vector<std::uint32_t>;

  struct Host {
    std::string name;
    Nodes adapters;  // by rail
  };

  RandomFabric(Dice& dice, bool has_three_levels, bool has_rails) : rails_(has_rails ? 8 : 1) {
    const std::size_t pods = has_three_levels ? dice.between(2, 4) : 1;
    const std::size_t groups = has_rails ? (has_three_levels ? 2 : dice.between(2, 4)) : dice.between(4, 10);
    const std::size_t width = dice.between(3, 6);
    const std::size_t hosts_on_a_leaf = dice.between(4, 12);
    const Nodes cores = add_switches("core", has_three_levels ? 2 * width : 0);
    for (std::size_t pod = 0; pod < pods; ++pod) {
      const Nodes spines = add_switches("spine", width);
      for (std::size_t group = 0; group < groups; ++group) add_group(spines, hosts_on_a_leaf);
      for (std::size_t core = 0; core < cores.size(); ++core) connect(spines[core / 2], cores[core]);
    }
    for (const Host& host : hosts) {
      for (const std::uint32_t adapter : host.adapters) route_to(adapter, dice);
    }
    view.origin = PortRef{hosts.front().adapters.front(), 1};
    view.managers = {{.port_guid = view.nodes[view.origin->node].identity.guid,
                      .lid = lid_of(view.origin->node),
                      .state = ManagerState::Master}};
  }

  static Lid lid_of(std::uint32_t node) { return {static_cast<std::uint16_t>(node + 1)}; }
  static std::string device_of(std::size_t rail) { return fmt::format("mlx5_{}", rail); }
  std::size_t rails() const { return rails_; }
  PortReading& port(PortRef end) { return view.nodes[end.node].port(end.port); }
  PortRef far_end(PortRef end) const { return *view.nodes[end.node].find_port(end.port)->peer; }
  bool is_switch(std::uint32_t node) const { return view.nodes[node].identity.type == NodeType::Switch; }

  // The port by which each node is left. With dice, each switch picks any of its shortest ways.
  std::vector<PortRef> way(std::uint32_t from, std::uint32_t to, Dice* adaptive) const {
    std::vector<PortRef> exits{{from, 1}};
    for (std::uint32_t at = far_end(exits.back()).node; at != to; at = far_end(exits.back()).node) {
      exits.push_back({at, adaptive != nullptr ? adaptive->one_of(ports_towards(at, to))
                                               : *view.nodes[at].table.exit_port(lid_of(to))});
    }
    return exits;
  }

  std::vector<Host> hosts;
  std::vector<PortRef> cables;  // by their lower ends
  View view{.source = "scan",
            .tool = "scan",
            .coverage = Coverage::Subnet,
            .is_live = true,
            .time = Moment{Clock::Utc, 1'800'000'000},
            .has_sought_managers = true};

 private:
  std::uint32_t add(const std::string& description, NodeType type) {
    const auto node = static_cast<std::uint32_t>(view.nodes.size());
    const Guid guid{0x0002c90300000000 + 16 * std::uint64_t{node + 1}};
    view.nodes.push_back({.identity = {.type = type, .guid = guid, .description = description}});
    port({node, type == NodeType::Switch ? 0 : 1}).status = {
        .guid = guid, .lid = lid_of(node), .state = PortState::Active};
    return node;
  }

  Nodes add_switches(const char* kind, std::size_t count) {
    Nodes switches(count);
    for (std::uint32_t& node : switches) node = add(fmt::format("{}{}", kind, view.nodes.size()), NodeType::Switch);
    return switches;
  }

  void add_group(const Nodes& spines, std::size_t host_count) {
    const Nodes leaves = add_switches("leaf", rails_);
    for (std::size_t index = 0; index < host_count; ++index) {
      Host host{fmt::format("gpu{:03}", hosts.size() + 1), {}};
      for (std::size_t rail = 0; rail < rails_; ++rail) {
        host.adapters.push_back(add(host.name + " " + device_of(rail), NodeType::Adapter));
        connect(host.adapters.back(), leaves[rail]);
      }
      hosts.push_back(std::move(host));
    }
    for (const std::uint32_t leaf : leaves) {
      for (const std::uint32_t spine : spines) connect(leaf, spine);
    }
  }

  void connect(std::uint32_t lower, std::uint32_t upper) {
    const auto free_port = [&](std::uint32_t node) {
      return PortRef{node, is_switch(node) ? static_cast<int>(view.nodes[node].ports.size()) : 1};
    };
    const PortRef near = free_port(lower);
    const PortRef far = free_port(upper);
    for (const auto& [end, peer] : {std::pair(near, far), std::pair(far, near)}) {
      PortReading& reading = port(end);
      reading.peer = peer;
      reading.status.state = PortState::Active;
      reading.status.physical = PhysicalState::LinkUp;
      reading.status.rate = {4, Speed::EDR};
      for (const Counter counter : {Counter::SymbolErrors, Counter::LinkDowned}) reading.counters.set(counter, 0);
    }
    cables.push_back(near);
  }

  std::vector<int> ports_towards(std::uint32_t from, std::uint32_t adapter) const {
    const PortRef last = far_end({adapter, 1});
    if (from == last.node) return {last.port};
    const std::vector<int>& distances = distances_.at(last.node);
    std::vector<int> ports;
    for (const PortReading& port : view.nodes[from].ports) {
      if (port.peer && distances[port.peer->node] == distances[from] - 1) ports.push_back(port.number);
    }
    return ports;
  }

  void measure_distances_to(std::uint32_t leaf) {
    distances_.resize(view.nodes.size());
    std::vector<int>& distances = distances_[leaf];
    if (!distances.empty()) return;
    distances.assign(view.nodes.size(), -2);
    distances[leaf] = 0;
    for (Nodes queue{leaf}; !queue.empty(); queue.erase(queue.begin())) {
      for (const PortReading& port : view.nodes[queue.front()].ports) {
        if (!port.peer || !is_switch(port.peer->node) || distances[port.peer->node] >= 0) continue;
        distances[port.peer->node] = distances[queue.front()] + 1;
        queue.push_back(port.peer->node);
      }
    }
  }

  // As uneven as real routing engines: all switches turn one host's traffic the same way, and favour their first way.
  void route_to(std::uint32_t adapter, Dice& dice) {
    measure_distances_to(far_end({adapter, 1}).node);
    const std::size_t turn = dice.chance(25) ? 0 : dice.below(60);
    for (std::uint32_t node = 0; node < view.nodes.size(); ++node) {
      if (!is_switch(node)) continue;
      const std::vector<int> ports = ports_towards(node, adapter);
      view.nodes[node].table.set(lid_of(adapter), static_cast<std::uint8_t>(ports[turn % ports.size()]));
    }
  }

  std::size_t rails_;
  std::vector<std::vector<int>> distances_;  // from each switch, by leaf
};

}  // namespace ibwhy::test
