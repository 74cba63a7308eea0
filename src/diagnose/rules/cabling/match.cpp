// Finds the nodes that a layout's stand for. Cards and switches get replaced, and plans spell names their own way.
#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "base/limits.hpp"
#include "base/majority.hpp"
#include "base/strings.hpp"
#include "diagnose/rules/cabling/layout.hpp"
#include "diagnose/rules/cabling/name_key.hpp"
#include "diagnose/rules/cabling/plan_devices.hpp"
#include "diagnose/rules/cabling/plan_names.hpp"
#include "model/description.hpp"

namespace ibwhy::diagnose::cabling {
namespace {

using join::NodeId;
using Nodes = std::vector<NodeId>;

constexpr std::size_t kMostNamesakes = 128;  // above the chips of the largest chassis

// "0x0002c90300a1b2c0", or ibdiagnet's "S0002c90300a1b2c0" for a system with no name.
Guid guid_in_name(std::string_view name) {
  constexpr std::size_t kDigits = 16;
  if (name.size() == kDigits + 1 && (name[0] == 'S' || name[0] == 'H')) name.remove_prefix(1);
  return name.size() == kDigits || name.starts_with("0x") ? Guid{parse_hex(name).value_or(0)} : Guid{};
}

class NameIndex {
 public:
  void add(std::string_view name, NodeId id) {
    Nodes& nodes = nodes_[name_key(name)];
    if (nodes.empty() || nodes.back() != id) nodes.push_back(id);
  }
  Nodes find(std::string_view name) const {
    const auto found = nodes_.find(name_key(name));
    return found == nodes_.end() || found->first.empty() || found->second.size() > kMostNamesakes ? Nodes{}
                                                                                                  : found->second;
  }

 private:
  std::unordered_map<std::string, Nodes> nodes_;
};

class Matcher {
 public:
  Matcher(Layout& layout, const join::Cluster& cluster)
      : layout_(layout), cluster_(cluster), is_whole_(cluster.has_whole_subnet()), is_taken_(cluster.nodes().size()) {
    for (const join::Node& node : cluster.nodes()) index(node);
  }

  void run() {
    for (ExpectedNode& node : layout_.nodes) match_by_guid(node);
    for (ExpectedNode& node : layout_.nodes) match_by_name(node);
    take_matches();
    for (ExpectedNode& node : layout_.nodes) match_by_host(node);
    take_matches();
    for (ExpectedNode& node : layout_.nodes) infer_type(node);
    match_by_position();
    settle_planned_devices(layout_, cluster_);
  }

 private:
  // A switch that only an old list or a log names is not there.
  bool is_there(const join::Node& node) const { return !node.is_switch() || !is_whole_ || node.is_in_whole_subnet; }

  void index(const join::Node& node) {
    if (!is_there(node) || node.is_aggregation_node) return;
    const NodeIdentity& identity = node.identity;
    names_.add(node.name, node.id);
    if (!is_factory_description(identity.description)) names_.add(identity.description, node.id);
    if (node.is_switch()) {
      const std::string name = switch_name_in_description(identity.description);
      if (contains(name, "/")) chassis_.add(name.substr(0, name.find('/')), node.id);
      families_.emplace(name_family(node.name), NodeType::Switch);
    } else if (!identity.host.empty()) {
      hosts_.add(identity.host, node.id);
      if (!node.label.empty()) names_.add(host_key(identity.host) + " " + node.label, node.id);
      if (!identity.device.empty() && !node.is_device_assumed)
        names_.add(host_key(identity.host) + " " + identity.device, node.id);
      families_.emplace(name_family(identity.host), NodeType::Adapter);
    }
  }

  void take_matches() {
    for (const ExpectedNode& node : layout_.nodes) {
      for (const NodeId id : node.matches) is_taken_[id] = true;
    }
  }

  void match_by_guid(ExpectedNode& node) {
    if (node.is_planned && !node.identity.guid) node.identity.guid = guid_in_name(node.identity.description);
    if (!node.identity.guid) return;
    node.matches = cluster_.nodes_with_guid(node.identity.guid);
    std::erase_if(node.matches, [&](NodeId id) { return !is_there(cluster_.node(id)); });
    if (node.matches.size() > kMostNamesakes) node.matches.resize(kMostNamesakes);
    for (const NodeId id : node.matches) is_taken_[id] = is_taken_[id] || has_its_description(node, id);
  }

  bool has_its_description(const ExpectedNode& node, NodeId id) const {
    return node.is_planned || name_key(cluster_.node(id).identity.description) == name_key(node.identity.description);
  }

  // A card that has gone to another host keeps its GUID and leaves its name, so either may be what is meant.
  void match_by_name(ExpectedNode& node) {
    if (std::ranges::any_of(node.matches, [&](NodeId id) { return has_its_description(node, id); })) return;
    const NodeIdentity& identity = node.identity;
    if (!node.is_planned && is_factory_description(identity.description)) return;
    const bool has_device = node.is_planned && !identity.device.empty();
    Nodes named =
        names_.find(has_device ? host_key(identity.description) + " " + identity.device : identity.description);
    if (named.empty() && has_device) {
      named = names_.find(identity.description);  // a switch, whose port the plan leaves open
      std::erase_if(named, [&](NodeId id) { return !cluster_.node(id).is_switch(); });
    }
    for (const NodeId id : named) {
      const bool is_free = node.is_planned || (!is_taken_[id] && cluster_.node(id).is_switch() == node.is_switch());
      if (is_free && std::ranges::count(node.matches, id) == 0) node.matches.push_back(id);
    }
  }

  // Any adapter of the host that no other name stands for, or any chip of the chassis.
  void match_by_host(ExpectedNode& node) {
    if (!node.matches.empty() || node.is_switch()) return;
    const std::string& name = node.is_planned ? node.identity.description : node.identity.host;
    node.matches = hosts_.find(name.substr(0, name.find('/')));
    if (node.matches.empty() && contains(name, " ")) node.matches = hosts_.find(host_in_description(name));
    std::erase_if(node.matches, [&](NodeId id) { return is_taken_[id]; });
    if (!node.matches.empty() || !node.is_planned) return;
    node.matches = chassis_.find(name);
    node.is_chassis = !node.matches.empty();
  }

  void infer_type(ExpectedNode& node) {
    if (!node.is_planned) return;
    NodeIdentity& identity = node.identity;
    const auto has_high_port = [&](std::size_t cable) {
      const auto index = static_cast<std::size_t>(&node - layout_.nodes.data());
      return layout_.cables[cable].end_at(index).port > limits::kAdapterPorts;
    };
    const auto family = families_.find(name_family(identity.description));
    if (!node.matches.empty()) {
      identity.type = cluster_.node(node.matches.front()).is_switch() ? NodeType::Switch : NodeType::Adapter;
    } else if (family != families_.end() && identity.device.empty()) {
      identity.type = family->second;
    } else {
      const bool is_switch = node.cables.size() > 2 || std::ranges::any_of(node.cables, has_high_port);
      identity.type = is_switch && identity.device.empty() ? NodeType::Switch : NodeType::Adapter;
    }
    if (node.is_switch() || identity.guid) return;
    identity.host = identity.description.substr(0, identity.description.find(' '));
    // As the fabric spells it, where the host is there.
    if (const Nodes same = hosts_.find(identity.host); !same.empty())
      identity.host = cluster_.node(same.front()).identity.host;
  }

  // The unmatched node at the far end of most of the cables that should lead to this node.
  std::optional<NodeId> occupant_of(std::size_t index) const {
    const ExpectedNode& node = layout_.nodes[index];
    Majority<std::optional<NodeId>> occupants;
    for (const std::size_t cable : node.cables) {
      const join::Port* port =
          find_port(cluster_, exact_port(layout_, layout_.cables[cable].across_from(index), cluster_));
      if (port == nullptr || !port->link) continue;
      const join::Node& occupant = cluster_.node(cluster_.peer(*port)->node);
      const bool is_candidate = !is_taken_[occupant.id] && may_stand_for(occupant, node);
      occupants.add(is_candidate ? std::optional(occupant.id) : std::nullopt);
    }
    return occupants.has_most() ? occupants.leader() : std::nullopt;
  }

  // Another host in its place is no replacement, unless the plan calls all hosts by other names.
  bool may_stand_for(const join::Node& occupant, const ExpectedNode& node) const {
    if (occupant.is_switch() != node.is_switch()) return node.is_planned && occupant.is_switch() && !trusts_host_names_;
    return node.is_switch() || !trusts_host_names_ || occupant.identity.host.empty() || node.identity.host.empty();
  }

  void match_by_position() {
    std::ptrdiff_t found_less_absent = 0;
    std::set<std::size_t> waiting;
    for (std::size_t index = 0; index < layout_.nodes.size(); ++index) {
      const ExpectedNode& node = layout_.nodes[index];
      if (!node.is_switch()) found_less_absent += node.matches.empty() ? -1 : 1;
      if (node.matches.empty()) waiting.insert(index);
    }
    trusts_host_names_ = found_less_absent > 0;
    while (!waiting.empty()) {
      const std::size_t index = waiting.extract(waiting.begin()).value();
      const std::optional<NodeId> occupant = occupant_of(index);
      if (!occupant) continue;
      layout_.nodes[index].matches = {*occupant};
      layout_.nodes[index].is_matched_by_position = true;
      if (cluster_.node(*occupant).is_switch()) layout_.nodes[index].identity.type = NodeType::Switch;
      is_taken_[*occupant] = true;
      for (const std::size_t cable : layout_.nodes[index].cables) {
        const std::size_t neighbour = layout_.cables[cable].across_from(index).node;
        if (layout_.nodes[neighbour].matches.empty()) waiting.insert(neighbour);
      }
    }
  }

  Layout& layout_;
  const join::Cluster& cluster_;
  bool is_whole_;
  bool trusts_host_names_ = true;
  std::vector<bool> is_taken_;
  NameIndex names_;
  NameIndex hosts_;
  NameIndex chassis_;
  std::map<std::string, NodeType> families_;
};

}  // namespace

void match_nodes(Layout& layout, const join::Cluster& cluster) {
  respell_planned_names(layout, cluster);
  Matcher(layout, cluster).run();
}

}  // namespace ibwhy::diagnose::cabling
