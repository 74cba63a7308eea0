// The parts of a cluster, each merged from all the views that show it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/aspect.hpp"
#include "model/evidence.hpp"

namespace ibwhy::join {

// Indexes into Cluster::nodes() and Cluster::links().
using NodeId = std::uint32_t;
using LinkId = std::uint32_t;

inline constexpr int kMostLidBits = 7;  // LMC has three bits

struct PortId {
  NodeId node = 0;
  int number = 0;

  auto operator<=>(const PortId&) const = default;
};

// One view's reading of something.
template <typename Read>
struct Seen {
  const View* view = nullptr;
  const Read* reading = nullptr;
  std::uint32_t line = 0;
  bool is_named = false;  // beyond doubt, so that another reading in the same text is of the same part

  Source source() const { return {view->source, line}; }
};
using Sighting = Seen<PortReading>;
using NodeSighting = Seen<NodeReading>;

// The value of one counter that is believed.
struct Reading {
  Counter counter = Counter::SymbolErrors;
  std::uint64_t value = 0;
  Sighting seen;

  bool is_saturated() const { return value == saturation_value(counter); }
};

struct Port {
  PortId id;
  PortStatus status;  // each field from the newest view that has it
  Aspects aspects;    // that any view measured here
  std::optional<LinkId> link;
  std::uint32_t subnet = 0;         // equal for ports that cables and switches join
  std::vector<Sighting> sightings;  // the one that is believed first; never empty

  // The newest, and never a sum. Of readings with no dates the highest: one that fell was cleared, and nothing tells
  // for how long it has stayed low.
  std::optional<Reading> reading(Counter which) const;
  std::optional<std::uint64_t> counter(Counter which) const;
  bool has_counted() const;  // anything, in any view
  const Sighting* newest(Aspect aspect) const;
  const Sighting* worse_before() const;  // a reading earlier in the same text, when it was down or slower
  int lid_count() const;                 // from `status.lid` up; zero if it has none
  bool owns(Lid lid) const;
  const View& newest_view() const { return *sightings.front().view; }
  Source source(Aspect aspect = Aspect::PortState) const;  // of that reading, or else of the newest
};

// What a vendor's tool said of one port's physical layer.
struct Signal : Seen<SignalReading> {
  PortStatus status;   // the port's, at that time
  Aspects superseded;  // by a reading that is known to be newer
};

struct Node {
  NodeId id = 0;
  NodeIdentity identity;  // merged, with `host` and `device` filled in from a description that gives them
  std::string name;       // for people: "leaf07", "cn012 mlx5_0"; never empty
  std::string rack;
  std::string host_file;           // stands for its host, if that is one of several with no name
  std::string label;               // what an adapter's description has after the host: "mlx5_4", "HCA-3"
  bool is_device_assumed = false;  // from the rail of its leaf, so it cannot show that the cable is right
  // Where the fabric is wired by rail: an adapter's place in its host ("mlx5_4", "HCA-3"), or the place of a leaf's
  // adapters. Empty for a host that is outside the pattern.
  std::string rail;
  std::optional<bool> routes_adaptively;  // of a switch that was asked
  bool is_aggregation_node = false;
  bool is_in_whole_subnet = false;           // a view of a whole subnet shows it
  int tier = 0;                              // 0 for adapters, 1 for the switches that they plug into, and so on up
  std::uint32_t subnet = 0;                  // of its first port that has a link
  Aspects aspects;                           // that were measured of the node as a whole
  std::vector<Port> ports;                   // in rising order
  std::vector<Signal> signals;               // by port, and the newest first
  std::map<int, Seen<ProbeReading>> probes;  // the newest, by port
  std::map<int, Seen<PartitionReading>> partitions;  // likewise
  std::vector<NodeSighting> sightings;               // the newest first; never empty

  bool is_switch() const { return identity.type == NodeType::Switch; }
  bool is_host_adapter() const { return identity.type == NodeType::Adapter && !is_aggregation_node; }
  bool is_called(const std::string& glob) const;  // by name, host or GUID, in any letter case
  Guid any_guid() const;                          // the node's, or a port's if no other is known
  const Port* find_port(int number) const;
  std::span<const Signal> signals_of(int number) const;
  // The newest reading that tells what is in that port's cage.
  const Signal* plug_of(int number) const;
  Lid lid() const;  // a switch's, or that of an adapter's first port that has one
  std::optional<std::uint8_t> exit_port(Lid destination) const;  // nothing if that entry was not read
  const ForwardingTable& newest_table() const { return sightings.front().reading->table; }
  const View& newest_view() const { return *sightings.front().view; }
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

}  // namespace ibwhy::join
