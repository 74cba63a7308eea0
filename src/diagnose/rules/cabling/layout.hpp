// How the fabric should be cabled, and which of the nodes that are there each expected one stands for.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "join/cluster.hpp"
#include "model/finding.hpp"

namespace ibwhy::diagnose::cabling {

struct ExpectedNode {
  NodeIdentity identity;
  std::string name;
  std::string rack;
  Source source;
  bool is_planned = false;  // written by a person: it has a name, and no GUID or type
  std::vector<std::size_t> cables;
  std::vector<join::NodeId> matches;  // none if it is absent; several if its name is ambiguous
  bool is_matched_by_position = false;
  bool is_on_renumbered_host = false;  // its name may now be another adapter's
  bool is_chassis = false;             // its ports are numbered across all the chips that match

  bool is_switch() const { return identity.type == NodeType::Switch; }
};

struct ExpectedEnd {
  std::size_t node = 0;
  int port = 0;  // zero: any
};

struct ExpectedCable {
  std::array<ExpectedEnd, 2> ends;
  Source source;

  const ExpectedEnd& across_from(std::size_t node) const { return ends[ends[0].node == node ? 1 : 0]; }
  const ExpectedEnd& end_at(std::size_t node) const { return ends[ends[0].node == node ? 0 : 1]; }
};

struct Layout {
  std::vector<ExpectedNode> nodes;
  std::vector<ExpectedCable> cables;
};

// The cables of an earlier reading or of plans, without those of aggregation nodes, which are inside a switch.
Layout layout_of(const join::Cluster& reference);
// By GUID, else by name, else by position. Also gives each planned node a type.
void match_nodes(Layout& layout, const join::Cluster& cluster);

// Whether a port that is there can be this end.
bool fits(const Layout& layout, const ExpectedEnd& end, const join::Cluster& cluster, join::PortId port);
// The one port that this end stands for, if the names leave no doubt. The cluster need not have read it.
std::optional<join::PortId> exact_port(const Layout& layout, const ExpectedEnd& end, const join::Cluster& cluster);
const join::Port* find_port(const join::Cluster& cluster, std::optional<join::PortId> port);

// With what is known now where the part is there, and otherwise with what the reference says.
LinkEnd describe_end(const Layout& layout, const ExpectedEnd& end, const join::Cluster& cluster);
Suspect cable_suspect(const Layout& layout, const ExpectedCable& cable, const join::Cluster& cluster);
Suspect absent_suspect(const ExpectedNode& node);

}  // namespace ibwhy::diagnose::cabling
