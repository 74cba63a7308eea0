#include "report/ranked_ports.hpp"

#include <algorithm>

#include "report/natural_order.hpp"

namespace ibwhy::report {
namespace {

std::vector<RankedPort> ports_in(const Topology& topology) {
  std::vector<RankedPort> ports;
  for (const Topology::Link& link : topology.links) {
    for (const RankedPort port :
         {RankedPort{&link.lower, &link.upper, &link}, RankedPort{&link.upper, &link.lower, &link}}) {
      if (port.was_read() || !is_inside_a_switch(topology, link)) ports.push_back(port);
    }
  }
  for (const Topology::End& end : topology.loose_ends) {
    if (!end.rates.empty()) ports.push_back({.end = &end});
  }
  return ports;
}

}  // namespace

bool has_error_rates(const Topology& topology) {
  return std::ranges::any_of(ports_in(topology), &RankedPort::was_read);
}

std::vector<RankedPort> ranked_ports(const Topology& topology) {
  std::vector<RankedPort> ports = ports_in(topology);
  const auto share = [](const RankedPort& port) { return port.was_read() ? port.end->rates.worst_share() : -1; };
  const auto name = [&](const RankedPort& port) -> const std::string& {
    return topology.nodes.at(port.end->node).name;
  };
  std::ranges::stable_sort(ports, [&](const RankedPort& left, const RankedPort& right) {
    if (share(left) != share(right)) return share(left) > share(right);
    return name(left) == name(right) ? left.end->port < right.end->port : naturally_before(name(left), name(right));
  });
  return ports;
}

std::string describe_end(const Topology& topology, const Topology::End& end) {
  const Topology::Node& node = topology.nodes.at(end.node);
  return describe(LinkEnd{.guid = node.identity.guid, .port = end.port, .name = node.name, .label = end.label});
}

bool is_inside_a_switch(const Topology& topology, const Topology::Link& link) {
  return topology.nodes.at(link.lower.node).is_aggregation_node ||
         topology.nodes.at(link.upper.node).is_aggregation_node;
}

}  // namespace ibwhy::report
