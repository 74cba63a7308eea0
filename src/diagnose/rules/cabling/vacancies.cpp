#include "diagnose/rules/cabling/vacancies.hpp"

#include <algorithm>
#include <set>

#include "base/majority.hpp"
#include "diagnose/rules/cabling/rail_survey.hpp"

namespace ibwhy::diagnose::cabling {
namespace {

using join::NodeId;
using join::PortId;

std::optional<int> port_beside(const join::WiredHost& host, const join::WiredHost& neighbour, const join::Plug& model) {
  std::vector<int> ours;
  std::vector<int> theirs;
  for (const join::Plug& plug : host.plugs) {
    const join::Plug* other = plug_at(neighbour, plug.place);
    if (other == nullptr || other == &model || (other->leaf.node != plug.leaf.node && !sole_leaf(host))) continue;
    ours.push_back(plug.leaf.number);
    theirs.push_back(other->leaf.number);
  }
  return by_analogy(ours, theirs, model.leaf.number);
}

}  // namespace

std::optional<int> by_analogy(const std::vector<int>& ours, const std::vector<int>& models, int model_of_wanted) {
  std::set<int> distances;
  for (std::size_t index = 0; index < ours.size(); ++index) distances.insert(ours[index] - models[index]);
  return distances.size() == 1 ? std::optional(model_of_wanted + *distances.begin()) : std::nullopt;
}

bool is_vacant(const join::Cluster& cluster, PortId port) {
  return std::ranges::binary_search(vacant_ports(cluster.node(port.node)), port);
}

std::vector<PortId> vacant_ports(const join::Node& a_switch) {
  const int listed = a_switch.ports.empty() ? 0 : a_switch.ports.back().id.number;
  const int count = std::max(a_switch.identity.port_count, listed);
  // An odd one out is inside the switch, and leads to its aggregation node.
  const int last = count > 1 && count % 2 == 1 ? count - 1 : count;
  std::vector<PortId> vacant;
  for (int number = 1; number <= last; ++number) {
    const join::Port* port = a_switch.find_port(number);
    if (port == nullptr || !port->link) vacant.push_back({a_switch.id, number});
  }
  return vacant;
}

PortPattern::PortPattern(const join::HostFamily& family) {
  constexpr std::size_t kEnoughModels = 16;
  for (const join::WiredHost& host : family.hosts) {
    if (on_one_leaf_.size() < kEnoughModels && sole_leaf(host)) on_one_leaf_.push_back(&host);
    for (const join::Plug& plug : host.plugs) {
      std::vector<const join::WiredHost*>& hosts = hosts_on_[plug.leaf.node];
      if (hosts.empty() || hosts.back() != &host) hosts.push_back(&host);
    }
  }
}

std::optional<PortId> PortPattern::port_for(const join::WiredHost& host, const std::string& place, NodeId leaf) const {
  const bool is_by_rack = sole_leaf(host) == leaf;
  Majority<std::optional<int>> ports;
  for (const join::WiredHost* neighbour : is_by_rack ? on_one_leaf_ : hosts_on_.at(leaf)) {
    const join::Plug* model = plug_at(*neighbour, place);
    if (model != nullptr && (is_by_rack || model->leaf.node == leaf)) ports.add(port_beside(host, *neighbour, *model));
  }
  return ports.is_clear() && ports.leader() ? std::optional(PortId{leaf, *ports.leader()}) : std::nullopt;
}

std::set<int> PortPattern::ports_on(NodeId leaf) const {
  std::set<int> ports;
  for (const join::WiredHost* host : hosts_on_.at(leaf)) {
    for (const join::Plug& plug : host->plugs) {
      if (plug.leaf.node == leaf) ports.insert(plug.leaf.number);
    }
  }
  return ports;
}

}  // namespace ibwhy::diagnose::cabling
