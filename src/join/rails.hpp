// Similar hosts as the fabric shows them, and the pattern in which most of them are cabled.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "join/parts.hpp"

namespace ibwhy::join {

class Cluster;

// A cable from a host to a switch.
struct Plug {
  PortId adapter;
  PortId leaf;
  // The same on similar hosts: the device or its label. Where nothing tells a host's adapters apart, the leaf does.
  std::string place;
};

struct WiredHost {
  std::string name;
  std::vector<Plug> plugs;
  // By place, the leaf that the hosts on this one's leaves use. It also has places that this host lacks.
  std::map<std::string, NodeId> usual_leaves;
};

// Hosts of one subnet with like names, cards and descriptions.
struct HostFamily {
  std::vector<WiredHost> hosts;
  // The places that are cabled by rail, each with its name for people, which is empty if the leaf stands for it.
  std::map<std::string, std::string> rails;
  std::map<std::string, std::string> devices;  // by place, where most hosts agree

  bool is_wired_by_rail() const { return !rails.empty(); }
};

// The cables of a host that a view of a whole subnet shows, with no places yet. None if there are too many for one
// host.
std::vector<Plug> plugs_of(const Cluster& cluster, const Host& host);
// The device id of most of their adapters.
std::uint32_t card_model_of(const Cluster& cluster, const std::vector<Plug>& plugs);
// Whether a place stands for a leaf, and is no name of an adapter.
bool is_named_by_leaf(const std::string& place);

// Only those in which some host has several cables.
std::vector<HostFamily> find_families(const Cluster& cluster);

// What the families tell of single nodes.
struct RailMarks {
  std::map<NodeId, std::string> rails;
  std::map<NodeId, std::string> assumed_devices;  // of adapters whose description names no host
};
RailMarks mark_rails(const Cluster& cluster, const std::vector<HostFamily>& families);

// The cables on a leaf whose adapters name no host.
std::vector<Plug> unnamed_plugs(const Cluster& cluster, NodeId leaf);

}  // namespace ibwhy::join
