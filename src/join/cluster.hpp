// All evidence merged into parts. Read-only, and valid only as long as the evidence is.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/evidence.hpp"
#include "model/settings.hpp"

namespace ibwhy::join {

// Indexes into Cluster::nodes() and Cluster::links().
using NodeId = std::uint32_t;
using LinkId = std::uint32_t;

struct PortId {
  NodeId node = 0;
  int number = 0;

  auto operator<=>(const PortId&) const = default;
};

// One view's reading of a port.
struct Sighting {
  const View* view = nullptr;
  const PortReading* reading = nullptr;

  Source source() const { return {view->source, reading->line}; }
};

struct Port {
  PortId id;
  PortStatus status;  // each field from the newest view that has it
  std::optional<LinkId> link;
  std::uint32_t subnet = 0;         // equal for ports that cables and switches join
  std::vector<Sighting> sightings;  // the newest first; never empty

  // The newest reading of a counter, or the highest where readings have no dates. Never a sum.
  std::optional<std::uint64_t> counter(Counter which) const;
  const Sighting* counter_sighting(Counter which) const;
  int lid_count() const;  // from `status.lid` up; zero if it has none
  bool owns(Lid lid) const;
  Source source() const { return sightings.front().source(); }
};

// One view's reading of a node.
struct NodeSighting {
  const View* view = nullptr;
  const NodeReading* reading = nullptr;

  Source source() const { return {view->source, reading->line}; }
};

struct Node {
  NodeId id = 0;
  NodeIdentity identity;  // merged, with `host` and `device` filled in from a description that gives them
  std::string name;       // for people: "leaf07", "cn012 mlx5_0"; never empty
  std::string rack;
  bool is_aggregation_node = false;
  int tier = 0;                         // 0 for adapters, 1 for the switches that they plug into, and so on up
  std::uint32_t subnet = 0;             // of its first port that has a link
  std::vector<Port> ports;              // in rising order
  std::vector<NodeSighting> sightings;  // the newest first; never empty

  bool is_switch() const { return identity.type == NodeType::Switch; }
  bool is_host_adapter() const { return identity.type == NodeType::Adapter && !is_aggregation_node; }
  bool is_called(const std::string& glob) const;  // by name, host or GUID, in any letter case
  Guid any_guid() const;                          // the node's, or a port's if no other is known
  const Port* find_port(int number) const;
  Lid lid() const;  // a switch's, or that of an adapter's first port that has one
  std::optional<std::uint8_t> exit_port(Lid destination) const;  // nothing if that entry was not read
  Source source() const { return sightings.front().source(); }
};

struct Link {
  LinkId id = 0;
  std::array<PortId, 2> ends;  // the one nearer to the hosts first
  Rate rate;

  PortId across_from(PortId end) const { return ends[0] == end ? ends[1] : ends[0]; }
};

// A machine that some view or node description names.
struct Host {
  std::string name;  // empty for the one machine of a paste that does not say where it was taken
  std::vector<NodeId> adapters;
  std::vector<const View*> views;  // of Coverage::Host, the newest first
};

class Cluster {
 public:
  Cluster(const Evidence& evidence, const Settings& settings);

  const Evidence& evidence() const { return *evidence_; }
  const std::vector<Node>& nodes() const { return nodes_; }
  const std::vector<Link>& links() const { return links_; }
  const std::map<std::string, Host>& hosts() const { return hosts_; }  // by host_key
  // The newest first, and each only once, however often it was given. The same goes for observations.
  const std::vector<const View*>& views() const { return views_; }
  const std::vector<const Observation*>& observations() const { return observations_; }

  const Node& node(NodeId id) const { return nodes_[id]; }
  const Link& link(LinkId id) const { return links_[id]; }
  const Port& port(PortId id) const { return *nodes_[id.node].find_port(id.number); }
  std::optional<PortId> peer(const Port& port) const;

  // A name may match no part, one or several.
  std::vector<NodeId> nodes_with_guid(Guid node_or_port_guid) const;
  std::vector<PortId> ports_with_lid(Lid lid) const;  // anywhere in a port's LMC range; port 0 of a switch
  const Host* find_host(std::string_view name_or_address) const;
  const View* host_check_of(std::string_view name_or_address) const;  // the host's newest view, if that is a live one
  // The name of the host that an address or alias stands for; anything else comes back as it is.
  std::string host_name(std::string_view name_or_address) const;
  std::string former_host_of(Lid lid) const;  // a host that is now behind a silent port; empty if none
  NodeId node_of(const View& view, std::uint32_t index) const { return node_ids_.at(&view).at(index); }

 private:
  void index_addresses();
  void index_hosts();

  const Evidence* evidence_;
  std::vector<const View*> views_;
  std::vector<const Observation*> observations_;
  std::vector<Node> nodes_;
  std::vector<Link> links_;
  std::map<std::string, Host> hosts_;
  std::unordered_map<const View*, std::vector<NodeId>> node_ids_;
  std::multimap<Guid, NodeId> by_guid_;
  std::multimap<Lid, PortId> by_base_lid_;
  std::map<std::string, std::string> aliases_;
  std::map<Lid, std::string> former_hosts_;
};

}  // namespace ibwhy::join
