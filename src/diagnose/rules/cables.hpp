#pragma once

#include "join/cluster.hpp"

namespace ibwhy::diagnose {

inline bool leads_to_a_switch(const join::Cluster& cluster, const join::Port& port) {
  const std::optional<join::PortId> peer = cluster.peer(port);
  return peer && cluster.node(peer->node).is_switch();
}

// Visits each InfiniBand cable once: with both ports, the lower first, or with one where the far end is not known.
// A switch's port 0 and its aggregation node have no cable.
template <typename Visit>
void for_each_cable(const join::Cluster& cluster, Visit visit) {
  for (const join::Node& node : cluster.nodes()) {
    if (node.is_aggregation_node || node.identity.is_virtual_function) continue;
    for (const join::Port& port : node.ports) {
      if (port.status.layer == LinkLayer::Ethernet || (port.id.number == 0 && node.is_switch())) continue;
      if (!port.link) {
        visit(port, static_cast<const join::Port*>(nullptr));
      } else if (const join::Link& link = cluster.link(*port.link); link.ends[0] == port.id) {
        visit(port, &cluster.port(link.ends[1]));
      }
    }
  }
}

}  // namespace ibwhy::diagnose
