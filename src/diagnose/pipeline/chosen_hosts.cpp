// Narrows a diagnosis to the hosts of one job and the paths between them.
#include <algorithm>
#include <set>

#include "diagnose/pipeline/fault.hpp"
#include "join/endpoints.hpp"
#include "join/routes.hpp"

namespace ibwhy::diagnose {
namespace {

// The tables' own routes may stray from the shortest, but there is one for each pair.
constexpr std::size_t kMostPortsToWalk = 128;

struct Scope {
  std::set<std::string> hosts;
  std::set<join::LinkId> links;
  std::set<join::NodeId> switches;
  bool lacks_a_host = false;
};

void add_routes(const join::Cluster& cluster, const std::vector<join::PortId>& ports, Scope& scope) {
  for (const join::PortId from : ports) {
    for (const join::PortId to : ports) {
      if (from == to || cluster.port(to).lid_count() == 0) continue;
      for (const join::PortId exit : join::walk_route(cluster, from, *cluster.port(to).status.lid).exits) {
        scope.links.insert(*cluster.port(exit).link);
      }
    }
  }
}

Scope scope_of(const Context& context) {
  const join::Cluster& cluster = context.cluster;
  Scope scope;
  std::vector<join::PortId> ports;
  for (const std::string& name : context.settings.only_hosts) {
    const join::Endpoint endpoint = join::find_endpoint(cluster, name);
    scope.hosts.insert(host_key(endpoint.name));
    scope.lacks_a_host |= endpoint.ports.empty();
    ports.insert(ports.end(), endpoint.ports.begin(), endpoint.ports.end());
  }
  for (const join::LinkId link : join::shortest_path_links(cluster, ports, ports)) scope.links.insert(link);
  if (ports.size() <= kMostPortsToWalk) add_routes(cluster, ports, scope);
  for (const join::LinkId link : scope.links) {
    for (const join::PortId end : cluster.link(link).ends) scope.switches.insert(end.node);
  }
  return scope;
}

bool concerns(const Fault& fault, const Scope& scope) {
  const auto is_chosen = [&](const MachinePart& part) {
    return part.host.empty() || scope.hosts.contains(host_key(part.host));
  };
  const auto is_chosen_host = [&](const Suspect& part) { return scope.hosts.contains(host_key(part.host)); };
  const Place& place = fault.place;
  // A part that cannot be placed may be where a missing host was.
  const bool is_unplaced =
      place.machine_parts.empty() && place.links.empty() && place.nodes.empty() && fault.candidate.impairs.empty();
  return fault.candidate.suspects.empty() || fault.family->reaches_whole_subnet ||
         (is_unplaced && scope.lacks_a_host) || std::ranges::any_of(place.machine_parts, is_chosen) ||
         std::ranges::any_of(fault.candidate.impairs, is_chosen_host) ||
         std::ranges::any_of(place.links, [&](join::LinkId link) { return scope.links.contains(link); }) ||
         std::ranges::any_of(place.nodes, [&](join::NodeId node) { return scope.switches.contains(node); });
}

}  // namespace

void keep_to_chosen_hosts(std::vector<Fault>& faults, const Context& context) {
  if (context.settings.only_hosts.empty()) return;
  const Scope scope = scope_of(context);
  const auto is_in_scope = [&](const Fault& fault) { return concerns(fault, scope); };
  std::erase_if(faults, [&](const Fault& fault) {
    return !is_in_scope(fault) && std::ranges::none_of(fault.victims, is_in_scope);
  });
}

}  // namespace ibwhy::diagnose
