#include "diagnose/pipeline/scope.hpp"

#include "join/endpoints.hpp"
#include "join/routes.hpp"

namespace ibwhy::diagnose {

void Scope::add_routes(const join::Cluster& cluster, const std::vector<join::PortId>& ports) {
  for (const join::PortId from : ports) {
    for (const join::PortId to : ports) {
      if (from == to || cluster.port(to).lid_count() == 0) continue;
      for (const join::PortId exit : join::walk_route(cluster, from, *cluster.port(to).status.lid).exits) {
        links_.insert(*cluster.port(exit).link);
      }
    }
  }
}

Scope::Scope(const Context& context) {
  // The tables' own routes may stray from the shortest, but there is one for each pair.
  constexpr std::size_t kMostPortsToWalk = 128;
  if (context.settings.only_hosts.empty()) return;
  const join::Cluster& cluster = context.cluster;
  std::vector<join::PortId> ports;
  for (const std::string& name : context.settings.only_hosts) {
    const join::Endpoint endpoint = join::find_endpoint(cluster, name);
    hosts_.insert(host_key(endpoint.name));
    lacks_a_host_ |= endpoint.ports.empty();
    ports.insert(ports.end(), endpoint.ports.begin(), endpoint.ports.end());
  }
  for (const join::LinkId link : join::shortest_path_links(cluster, ports, ports)) links_.insert(link);
  if (ports.size() <= kMostPortsToWalk) add_routes(cluster, ports);
  for (const join::LinkId link : links_) {
    for (const join::PortId end : cluster.link(link).ends) nodes_.insert(end.node);
  }
}

}  // namespace ibwhy::diagnose
