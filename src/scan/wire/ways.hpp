// The directed route to each node, moved off the links on which questions get lost.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "model/evidence.hpp"

namespace ibwhy::scan {

inline bool is_switch(const NodeReading& node) { return node.identity.type == NodeType::Switch; }

// Keeps NodeReading::route up to date. The local node is the view's first.
class Ways {
 public:
  explicit Ways(View& view) : view_(view) {}

  void add_local_node();
  void add_node_behind(PortRef exit);  // the view's newest

  // The port of a switch, or the local port, that leads to this port of an adapter or router.
  std::optional<PortRef> exit_towards(PortRef port) const;
  // The node that this port is linked to, or else the one that found this port behind a port of its own.
  std::optional<std::uint32_t> node_behind(PortRef exit) const;
  void expect_behind(PortRef exit, std::uint32_t node);
  DirectedRoute route_to(std::uint32_t node) const { return *view_.nodes[node].route; }
  // Changes whenever the node's route does.
  std::uint32_t version(std::uint32_t node) const { return ways_[node].version; }

  // A question was lost on the way to this node (`is_sure`), or else there or beyond it.
  void note_loss(std::uint32_t node, bool is_sure);
  void replan();

 private:
  struct Way {
    PortRef last_exit;
    std::uint32_t version = 0;
    std::uint32_t pending_penalty = 0;
    std::vector<std::optional<std::uint32_t>> expected;  // by port
  };

  void charge_losses_to_links();
  std::uint64_t cost_of(PortRef exit, PortRef entry) const;
  void set_route(std::uint32_t node, PortRef last_exit);

  View& view_;
  std::vector<Way> ways_;
  std::map<PortRef, std::uint64_t> penalties_;  // by the port that a route leaves
};

}  // namespace ibwhy::scan
