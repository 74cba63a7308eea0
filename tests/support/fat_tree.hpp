// A healthy two-level fabric as a scan would see it, in which tests plant faults.
#pragma once

#include <fmt/format.h>

#include <map>
#include <string>

#include "model/evidence.hpp"

namespace ibwhy::test {

// Hosts "n<leaf><index>" (n11 to n64) are on ports 1 to 4 of "leaf1" to "leaf6". Port 10 + s of leaf l leads to
// port l of "spine<s>" (1 to 4). Traffic for a host goes through the spine with that host's index.
class FatTree {
 public:
  static constexpr int kLeaves = 6;
  static constexpr int kSpines = 4;

  FatTree() {
    for (int spine = 1; spine <= kSpines; ++spine) add(fmt::format("spine{}", spine), NodeType::Switch);
    for (int leaf = 1; leaf <= kLeaves; ++leaf) {
      const std::string name = fmt::format("leaf{}", leaf);
      add(name, NodeType::Switch);
      for (int index = 1; index <= kSpines; ++index) {
        add(fmt::format("n{}{}", leaf, index), NodeType::Adapter);
        connect(fmt::format("n{}{}", leaf, index), 1, name, index);
        connect(name, 10 + index, fmt::format("spine{}", index), leaf);
      }
    }
    view.origin = PortRef{index_of("n11"), 1};
    view.managers = {{.port_guid = node("n11").identity.guid, .lid = lid("n11"), .state = ManagerState::Master}};
    route();
  }

  std::uint32_t index_of(const std::string& name) const { return indexes_.at(name); }
  NodeReading& node(const std::string& name) { return view.nodes[index_of(name)]; }
  PortReading& port(const std::string& name, int number) { return node(name).port(number); }
  Lid lid(const std::string& name) const { return {static_cast<std::uint16_t>(index_of(name) + 1)}; }

  // Applies `change` to the status at both ends of a cable.
  template <typename Change>
  void at_both_ends(const std::string& name, int number, Change change) {
    const PortRef peer = *port(name, number).peer;
    change(port(name, number).status);
    change(view.nodes[peer.node].port(peer.port).status);
  }

  // Takes a host out of sight, and returns the status of the leaf's port that led to it.
  PortStatus& lose(const std::string& host) {
    const PortRef leaf = *port(host, 1).peer;
    node(host) = {};
    view.nodes[leaf.node].port(leaf.port).peer.reset();
    return view.nodes[leaf.node].port(leaf.port).status;
  }

  View view{.source = "scan",
            .tool = "scan",
            .coverage = Coverage::Subnet,
            .is_live = true,
            .time = Moment{Clock::Utc, 1'800'000'000},
            .has_sought_managers = true,
            .has_all_tables = true};

 private:
  void add(const std::string& name, NodeType type) {
    indexes_[name] = static_cast<std::uint32_t>(view.nodes.size());
    const Guid guid{0x0002c90300000000 + 16 * std::uint64_t{lid(name).value}};
    const bool is_switch = type == NodeType::Switch;
    view.nodes.push_back(
        {.identity = {.type = type, .guid = guid, .description = is_switch ? name : name + " mlx5_0"}});
    port(name, is_switch ? 0 : 1).status = {.guid = guid, .lid = lid(name), .state = PortState::Active};
  }

  void connect(const std::string& lower, int lower_port, const std::string& upper, int upper_port) {
    port(lower, lower_port).peer = PortRef{index_of(upper), upper_port};
    port(upper, upper_port).peer = PortRef{index_of(lower), lower_port};
    at_both_ends(lower, lower_port, [](PortStatus& status) {
      status.state = PortState::Active;
      status.physical = PhysicalState::LinkUp;
      status.rate = {4, Speed::EDR};
      status.mtu = 4096;
      status.virtual_lanes = 1;
    });
    for (int counter = 0; counter < kStandardCounterCount; ++counter) {
      port(lower, lower_port).counters.set(static_cast<Counter>(counter), 0);
      port(upper, upper_port).counters.set(static_cast<Counter>(counter), 0);
    }
  }

  void route() {
    for (int leaf = 1; leaf <= kLeaves; ++leaf) {
      for (int index = 1; index <= kSpines; ++index) {
        const Lid host = lid(fmt::format("n{}{}", leaf, index));
        for (int other = 1; other <= kLeaves; ++other) {
          node(fmt::format("leaf{}", other)).table.set(host, other == leaf ? index : 10 + index);
        }
        for (int spine = 1; spine <= kSpines; ++spine) node(fmt::format("spine{}", spine)).table.set(host, leaf);
      }
    }
  }

  std::map<std::string, std::uint32_t> indexes_;
};

}  // namespace ibwhy::test
