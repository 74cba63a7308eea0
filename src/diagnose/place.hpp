// Where a suspect is, in terms that let a fault from a log meet one from a scan.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "join/cluster.hpp"
#include "model/finding.hpp"

namespace ibwhy::diagnose {

// A host, or one of its adapters or ports. What is empty or zero is not known, and fits anything.
struct MachinePart {
  std::string host;
  std::string card;
  std::string device;
  int port = 0;
  std::optional<join::NodeId> node;
  bool has_several_adapters = false;  // that it may mean
  bool is_rail = false;               // of a fabric that is wired by rail
  std::string host_file = {};         // stands for a host that has no name

  std::string machine_key() const { return join::HostRef{host, host_file}.key(); }
};

inline bool is_whole_host(const MachinePart& part) { return part.card.empty() && part.device.empty() && !part.node; }
// Whether the two can be the same part, given that they are on one host.
bool may_coincide(const MachinePart& one, const MachinePart& other);

struct Place {
  std::vector<MachinePart> machine_parts;
  std::vector<std::string> fabric_parts;  // labels of ports and switches: equal labels, same part
  std::vector<join::LinkId> links;
  std::vector<join::NodeId> nodes;  // switches and adapters that are suspects as a whole
};

class PlaceFinder {
 public:
  explicit PlaceFinder(const join::Cluster& cluster);

  Place locate(const std::vector<Suspect>& suspects) const;
  // The same, and every port of a switch among them: what fails along with these parts.
  Place reach_of(const std::vector<Suspect>& suspects) const;
  std::vector<join::NodeId> nodes_at(const LinkEnd& end) const;
  const join::Port* port_at(const LinkEnd& end) const;  // null if the cluster has no such port

 private:
  void add_link(const Suspect& link, Place& place) const;
  void add_port(join::PortId id, Place& place) const;
  void add_machine(const Suspect& suspect, Place& place) const;

  const join::Cluster& cluster_;
  std::unordered_map<std::string, join::NodeId> by_name_;
  std::set<std::string> rail_devices_;
};

// The adapters in the cluster that a suspect can be, by GUID or by host with device or PCI address.
std::vector<join::NodeId> adapters_matching(const join::Cluster& cluster, const Suspect& suspect);

// Stable from run to run: "0x0002c90300a1b2c0/31", "cn012/0000:02:00.0". Empty if the part has no name at all.
std::string part_key(const Suspect& suspect);
std::string part_key(const LinkEnd& end);

}  // namespace ibwhy::diagnose
