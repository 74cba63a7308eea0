// The name and the spine ports of a leaf that is not there, by those of the leaves that are.
#pragma once

#include <string>
#include <vector>

#include "join/cluster.hpp"

namespace ibwhy::diagnose::cabling {

// The leaves that are left of a group, and those of another group for the same rails.
struct LeafGroups {
  std::vector<const join::Node*> left;
  std::vector<const join::Node*> models;  // empty if no group has the absent leaf's rail
  const join::Node* model_of_absent = nullptr;
};

struct AbsentLeaf {
  std::string name;                 // empty if the others' names do not tell
  std::vector<join::PortId> ports;  // of the switches above, as far as they can be told
  // It leaves a hole among names or ports, or ports that have link. Room at the end of a row shows nothing.
  bool has_left_traces = false;
  bool is_slot_taken = false;  // another switch has the name or the ports that it would have

  bool is_located() const { return !name.empty() || !ports.empty(); }
  bool is_same_as(const AbsentLeaf& other) const;
};

const join::Node* node_called(const std::string& name, const join::Cluster& cluster);
// A hole counts if a leaf follows it within `widest_hole` leaves.
AbsentLeaf trace_absent_leaf(const LeafGroups& groups, std::size_t widest_hole, const join::Cluster& cluster);
// What the group's own row of names and spine ports lacks between its ends, if that would make the group whole.
std::vector<AbsentLeaf> holes_among(const std::vector<const join::Node*>& leaves, const join::Cluster& cluster);

}  // namespace ibwhy::diagnose::cabling
