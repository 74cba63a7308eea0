// Where something that is absent or misplaced belongs, by how its neighbours are cabled and named.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "join/cluster.hpp"

namespace ibwhy::diagnose::cabling {

// The ports of a switch that lead to nothing that answers. A list of links omits them, so the count of ports tells.
std::vector<join::PortId> vacant_ports(const join::Node& a_switch);
bool is_vacant(const join::Cluster& cluster, join::PortId port);

// Installers give a host the same port on each leaf, or at least the same distance from its neighbours.
class PortPattern {
 public:
  explicit PortPattern(const join::HostFamily& family);

  // Whether or not it is vacant. Nothing unless the neighbours agree.
  std::optional<join::PortId> port_for(const join::WiredHost& host, const std::string& place, join::NodeId leaf) const;

 private:
  std::map<join::NodeId, std::vector<const join::WiredHost*>> hosts_on_;
  std::vector<const join::WiredHost*> on_one_leaf_;  // a few; their ports are in one order on any leaf
};

// The leaves that are left of a group, and those of a whole group for the same rails.
struct LeafGroups {
  std::vector<const join::Node*> left;
  std::vector<const join::Node*> models;  // empty if there is no whole group
  const join::Node* model_of_absent = nullptr;
};

struct AbsentLeaf {
  std::string name;                 // empty if the others' names do not tell
  std::vector<join::PortId> ports;  // of the switches above, as far as they can be told
  // It leaves a hole among names or ports, or ports that have link. Room at the end of a row shows nothing.
  bool has_left_traces = false;
};

AbsentLeaf trace_absent_leaf(const LeafGroups& groups, const join::Cluster& cluster);

}  // namespace ibwhy::diagnose::cabling
