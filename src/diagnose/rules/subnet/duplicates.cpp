// Two parts with one address. Only a view of a whole subnet can show that: between views, parts move and LIDs change.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "diagnose/rule.hpp"
#include "diagnose/suspects.hpp"

namespace ibwhy::diagnose {
namespace {

std::string whereabouts(const join::Cluster& cluster, const join::Node& node) {
  for (const join::Port& port : node.ports) {
    if (const auto peer = cluster.peer(port))
      return fmt::format("{}, cabled to {},", node.name, describe(link_end(cluster, *peer)));
  }
  return node.name;
}

void add_clash(const char* symptom, const std::string& address, const std::set<join::NodeId>& nodes,
               const join::Cluster& cluster, Results& results) {
  if (nodes.size() < 2) return;
  Candidate candidate{.symptom = symptom, .details = {{"address", address}, {"nodes", std::uint64_t{nodes.size()}}}};
  for (const join::NodeId id : nodes) {
    const join::Node& node = cluster.node(id);
    candidate.suspects.push_back(node_suspect(node));
    candidate.facts.push_back(
        {fmt::format("{} has {}", whereabouts(cluster, node), address), to_string(node.source())});
  }
  if (cluster.node(*nodes.begin()).is_switch()) candidate.details.set("type", "switch");
  results.add(std::move(candidate));
}

void find_shared_guids(const View& view, const join::Cluster& cluster, Results& results) {
  std::map<Guid, std::set<join::NodeId>> bearers;
  for (std::uint32_t index = 0; index < view.nodes.size(); ++index) {
    const NodeReading& reading = view.nodes[index];
    const join::NodeId id = cluster.node_of(view, index);
    if (&cluster.node(id).newest_view() != &view) continue;
    bearers[reading.identity.guid].insert(id);
  }
  bearers.erase(Guid{});
  for (const auto& [guid, nodes] : bearers)
    add_clash("guid_duplicate", "GUID " + to_string(guid), nodes, cluster, results);
}

void find_shared_lids(const View& view, const join::Cluster& cluster, Results& results) {
  std::vector<const join::Port*> ports;
  for (std::uint32_t index = 0; index < view.nodes.size(); ++index) {
    for (const join::Port& port : cluster.node(cluster.node_of(view, index)).ports) {
      // A port keeps its old LID until a manager activates it.
      const bool is_in_use = port.status.state != PortState::Down && port.status.state != PortState::Init;
      if (port.lid_count() > 0 && is_in_use && &port.newest_view() == &view) ports.push_back(&port);
    }
  }
  std::ranges::stable_sort(ports, {},
                           [](const join::Port* port) { return std::pair(port->subnet, *port->status.lid); });
  for (std::size_t first = 0, next = 0; first < ports.size(); first = next) {
    std::set<join::NodeId> nodes;
    for (; next < ports.size() && ports[next]->subnet == ports[first]->subnet &&
           ports[first]->owns(*ports[next]->status.lid);
         ++next) {
      nodes.insert(ports[next]->id.node);
    }
    if (nodes.size() > 1)
      add_clash("lid_duplicate", fmt::format("LID {}", ports[next - 1]->status.lid->value), nodes, cluster, results);
  }
}

}  // namespace

void find_duplicates(const Context& context, Results& results) {
  for (const View* view : context.cluster.views()) {
    if (view->coverage != Coverage::Subnet) continue;
    find_shared_guids(*view, context.cluster, results);
    find_shared_lids(*view, context.cluster, results);
  }
}

}  // namespace ibwhy::diagnose
