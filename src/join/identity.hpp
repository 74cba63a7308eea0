// Decides which readings show the same node.
#pragma once

#include <unordered_map>
#include <vector>

#include "join/cluster.hpp"

namespace ibwhy::join {

struct MergedNodes {
  std::vector<Node> nodes;                                   // with identity, ports and sightings, and nothing else yet
  std::unordered_map<const View*, std::vector<NodeId>> ids;  // for each of a view's nodes
};

// For views that name no host: the same text for those that are of one machine all the same.
using MachinesOfViews = std::unordered_map<const View*, std::string>;

MergedNodes merge_nodes(const std::vector<const View*>& newest_first, const MachinesOfViews& machines = {});

}  // namespace ibwhy::join
