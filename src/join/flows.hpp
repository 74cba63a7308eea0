// How traffic spreads over the switches and the links between them.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "join/cluster.hpp"

namespace ibwhy::join {

bool has_table(const Node& node);  // or a part of one, in any view

struct Flow {
  double amount = 0;
  double guessed = 0;  // the part of it that has passed a switch with a fixed route that was not read
};

// Flows by the id of a link or a node. It is cleared in the time that it took to fill.
class Tally {
 public:
  explicit Tally(std::size_t size) : flows_(size) {}

  void add(std::uint32_t id, Flow flow);
  void clear();
  const std::vector<std::uint32_t>& ids() const { return ids_; }  // that have any flow
  Flow at(std::uint32_t id) const { return flows_[id]; }

 private:
  std::vector<Flow> flows_;
  std::vector<std::uint32_t> ids_;
};

struct Load {
  explicit Load(const Cluster& cluster) : links(cluster.links().size()), switches(cluster.nodes().size()) {}

  Tally links;
  Tally switches;
};

// A switch sends traffic where its table says. If it routes adaptively, or that entry was not read, the traffic is
// divided evenly among its shortest ways.
class Flows {
 public:
  Flows(const Cluster& cluster, std::vector<bool> is_adaptive);

  // Adds what it takes to send `amount` from each of `sources` to one LID of a port.
  void send(const std::vector<PortId>& sources, double amount, PortId to, Lid lid, Load& load);
  bool follows_table(NodeId node) const;  // for some LIDs at least

 private:
  struct Hop {
    LinkId link = 0;
    NodeId next = 0;
  };

  std::optional<NodeId> entry_switch(PortId port) const;
  const std::vector<std::uint8_t>& distances_to(NodeId goal);
  void forward(NodeId from, Flow flow, NodeId goal, Lid lid, Load& load);

  const Cluster& cluster_;
  std::vector<bool> is_adaptive_;
  std::vector<std::vector<Hop>> hops_;  // from each switch to its neighbouring switches
  std::map<NodeId, std::vector<std::uint8_t>> distances_;
  Tally here_;
  Tally next_;
};

}  // namespace ibwhy::join
