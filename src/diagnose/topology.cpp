#include "diagnose/topology.hpp"

#include "diagnose/diagnose.hpp"
#include "diagnose/suspects.hpp"
#include "join/endpoints.hpp"
#include "join/routes.hpp"

namespace ibwhy::diagnose {
namespace {

void mark_route(const join::Cluster& cluster, Lid from, Lid to, Topology& topology) {
  for (const join::PortId start : cluster.ports_with_lid(from)) {
    for (const join::PortId exit : join::walk_route(cluster, start, to).exits) {
      topology.links[*cluster.port(exit).link].is_on_failed_route = true;
    }
  }
}

}  // namespace

FabricSize size_of(const join::Cluster& cluster) {
  FabricSize size{.links = cluster.links().size()};
  for (const join::Node& node : cluster.nodes()) {
    size.switches += node.identity.type == NodeType::Switch ? 1 : 0;
    size.adapters += node.identity.type == NodeType::Adapter ? 1 : 0;
    size.routers += node.identity.type == NodeType::Router ? 1 : 0;
  }
  return size;
}

Topology topology_of(const join::Cluster& cluster) {
  Topology topology;
  topology.nodes.reserve(cluster.nodes().size());
  for (const join::Node& node : cluster.nodes()) {
    topology.nodes.push_back(
        {node.identity, node.name, node.rack, node.lid(), node.tier, node.is_aggregation_node, {}, node.rail});
    topology.nodes.back().identity.guid = node.any_guid();
  }
  const auto end_at = [&](join::PortId port) {
    return Topology::End{port.node, port.number, cluster.port(port).status,
                         shown_label(cluster.node(port.node), port.number)};
  };
  topology.links.reserve(cluster.links().size());
  for (const join::Link& link : cluster.links()) {
    topology.links.push_back({.lower = end_at(link.ends[0]), .upper = end_at(link.ends[1]), .rate = link.rate});
  }
  return topology;
}

Topology marked_topology(const join::Cluster& cluster, const PlaceFinder& places,
                         const std::vector<Finding>& findings) {
  Topology topology = topology_of(cluster);
  for (std::size_t index = 0; index < findings.size() && findings[index].is_alarm(); ++index) {
    for (const Suspect& suspect : findings[index].suspects) {
      Place place = places.locate({suspect});
      if (suspect.type == SuspectType::Host) place.nodes = adapters_matching(cluster, suspect);
      // A cable with one known end is shown on that node.
      if (suspect.type == SuspectType::Link && place.links.empty()) {
        place.nodes = cluster.nodes_with_guid(suspect.ends.front().guid);
      }
      for (const join::LinkId link : place.links) topology.links[link].findings.push_back(index);
      for (const join::NodeId node : place.nodes) topology.nodes[node].findings.push_back(index);
    }
  }
  for (const auto& [one, other] : join::failed_lid_pairs(cluster)) {
    mark_route(cluster, one, other, topology);
    mark_route(cluster, other, one, topology);
  }
  return topology;
}

}  // namespace ibwhy::diagnose
