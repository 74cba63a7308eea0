// Learns the devices of adapters whose descriptions say "HCA-3", or only name the host.
#pragma once

#include <map>
#include <string>

#include "join/parts.hpp"

namespace ibwhy::join {

class Cluster;

// From hosts whose own views show both names, and from lists of the devices of similar hosts.
std::map<NodeId, std::string> devices_by_label(const Cluster& cluster);
// From the device that similar hosts have on the same leaf. Where the adapter has no label, that assumes that it is
// cabled as they are.
std::map<NodeId, std::string> devices_by_leaf(const Cluster& cluster);

}  // namespace ibwhy::join
