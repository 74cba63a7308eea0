#include "formats/fabric/view_builder.hpp"

#include <algorithm>
#include <utility>

#include "base/limits.hpp"

namespace ibwhy::formats {
namespace {

constexpr int kFewestSwitchPorts = 8;  // the smallest switch that was sold

bool has_ports_of_switch(const NodeReading& node) {
  if (node.ports.empty()) return false;
  const Guid first = node.ports.front().status.guid;
  const bool shares_guid = node.ports.size() > 1 && first && first == node.ports.back().status.guid;
  return shares_guid || node.ports.back().number > limits::kAdapterPorts;
}

void move_addresses_to_port_zero(NodeReading& node) {
  std::optional<Lid> lid;
  for (PortReading& port : node.ports) {
    if (!node.identity.guid) node.identity.guid = port.status.guid;
    if (!lid) lid = port.status.lid;
    if (port.number == 0) continue;
    port.status.guid = {};
    port.status.lid.reset();
  }
  if (lid) node.port(0).status.lid = lid;
}

}  // namespace

ViewBuilder::Index ViewBuilder::add_node() {
  view_.nodes.emplace_back().line = line_;
  return static_cast<Index>(view_.nodes.size() - 1);
}

ViewBuilder::Index ViewBuilder::node(const std::string& key) {
  const auto [place, is_new] = by_key_.try_emplace(key);
  if (is_new) place->second = add_node();
  return place->second;
}

ViewBuilder::Index ViewBuilder::node(Guid node_guid) {
  const Index index = node(to_string(node_guid));
  view_.nodes[index].identity.guid = node_guid;
  return index;
}

ViewBuilder::Index ViewBuilder::node(Lid lid) { return node("lid " + std::to_string(lid.value)); }

std::optional<ViewBuilder::Index> ViewBuilder::find(const std::string& key) const {
  const auto found = by_key_.find(key);
  return found == by_key_.end() ? std::nullopt : std::optional(found->second);
}

PortReading& ViewBuilder::port(PortRef where) {
  PortReading& reading = view_.nodes[where.node].port(where.port);
  if (reading.line == 0) reading.line = line_;
  return reading;
}

void ViewBuilder::describe(Index index, std::string description) {
  std::string& known = view_.nodes[index].identity.description;
  if (known.empty()) known = std::move(description);
}

void ViewBuilder::set_port_guid(PortRef where, Guid guid) {
  NodeIdentity& identity = view_.nodes[where.node].identity;
  if (!guid) return;
  if (identity.type != NodeType::Switch) {
    port(where).status.guid = guid;
  } else if (!identity.guid) {
    identity.guid = guid;
  }
}

void ViewBuilder::set_lid(PortRef where, Lid lid) {
  if (view_.nodes[where.node].identity.type == NodeType::Switch) where.port = 0;
  port(where).status.lid = lid;
}

void ViewBuilder::link(PortRef from, PortRef to, Rate rate) {
  if (Rate& far_rate = port(to).status.rate; !far_rate.is_known()) far_rate = rate;
  PortReading& near = port(from);
  near.peer = to;
  near.line = line_;
  if (rate != Rate{}) near.status.rate = rate;
}

bool ViewBuilder::is_closed() const {
  bool has_link = false;
  for (const NodeReading& node : view_.nodes) {
    for (const PortReading& near : node.ports) {
      if (!near.peer) continue;
      const PortReading* far = view_.nodes[near.peer->node].find_port(near.peer->port);
      if (far == nullptr || !far->peer) return false;
      has_link = true;
    }
  }
  return has_link;
}

bool ViewBuilder::has_whole_switches() const {
  return std::ranges::all_of(view_.nodes, [](const NodeReading& node) {
    if (node.identity.type != NodeType::Switch) return true;
    const auto listed = std::ranges::count_if(node.ports, [](const PortReading& port) { return port.number > 0; });
    return listed >= kFewestSwitchPorts && listed == node.ports.back().number;
  });
}

void ViewBuilder::infer_switches() {
  for (NodeReading& node : view_.nodes) {
    if (node.identity.type == NodeType::Unknown && has_ports_of_switch(node)) node.identity.type = NodeType::Switch;
    if (node.identity.type == NodeType::Switch) move_addresses_to_port_zero(node);
  }
}

void ViewBuilder::end_view() {
  infer_switches();
  View ended = std::exchange(view_, {});
  by_key_ = decltype(by_key_)();
  if (ended.nodes.empty() && ended.managers.empty()) return;
  ended.tool = tool_;
  ended_size_ += ended.nodes.size() + ended.managers.size();
  ended_.push_back(std::move(ended));
}

bool ViewBuilder::is_full() const { return ended_size_ + view_.nodes.size() + view_.managers.size() > limits::kNodes; }

std::vector<View> ViewBuilder::take_views() {
  end_view();
  return std::exchange(ended_, {});
}

std::string adapter_key(Guid port_guid, int port, const std::string& description) {
  return std::to_string(port_guid.value - static_cast<std::uint64_t>(port)) + " " + description;
}

}  // namespace ibwhy::formats
