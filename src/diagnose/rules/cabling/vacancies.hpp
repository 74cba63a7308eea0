// Where a cable that is absent or misplaced belongs, by how its neighbours are cabled.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "join/cluster.hpp"

namespace ibwhy::diagnose::cabling {

// The ports of a switch that lead to nothing that answers. A list of links omits them, so the count of ports tells.
std::vector<join::PortId> vacant_ports(const join::Node& a_switch);
bool is_vacant(const join::Cluster& cluster, join::PortId port);

// Numbers that run in parallel: each of ours is as far from its model as the wanted one is from `model_of_wanted`.
std::optional<int> by_analogy(const std::vector<int>& ours, const std::vector<int>& models, int model_of_wanted);

// Installers give a host the same port on each leaf, or at least the same distance from its neighbours.
class PortPattern {
 public:
  explicit PortPattern(const join::HostFamily& family);

  // Whether or not it is vacant. Nothing unless the neighbours agree.
  std::optional<join::PortId> port_for(const join::WiredHost& host, const std::string& place, join::NodeId leaf) const;
  std::set<int> ports_on(join::NodeId leaf) const;  // that the family's hosts are in

 private:
  std::map<join::NodeId, std::vector<const join::WiredHost*>> hosts_on_;
  std::vector<const join::WiredHost*> on_one_leaf_;  // a few; their ports are in one order on any leaf
};

}  // namespace ibwhy::diagnose::cabling
