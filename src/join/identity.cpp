#include "join/identity.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/strings.hpp"
#include "join/readings.hpp"
#include "model/description.hpp"

namespace ibwhy::join {
namespace {

// Readings are placed in this order, so that a weak name always finds the node that a strong one has made.
enum class Strength : std::uint8_t { NodeGuid, PortGuid, NoGuid };

// An alias that this many nodes share tells nothing, and looking through them all would take quadratic time.
constexpr std::size_t kMostNamesakes = 32;

Strength strength_of(const NodeReading& reading) {
  if (reading.identity.guid) return Strength::NodeGuid;
  const auto has_guid = [](const PortReading& port) { return static_cast<bool>(port.status.guid); };
  return std::ranges::any_of(reading.ports, has_guid) ? Strength::PortGuid : Strength::NoGuid;
}

// Every name under which another reading might know this node, the most trustworthy first.
std::vector<std::string> aliases_of(const View& view, const NodeReading& reading, const std::string& unnamed_machine) {
  const NodeIdentity& identity = reading.identity;
  std::vector<std::string> aliases;
  const auto add = [&](std::string alias) {
    if (aliases.empty() || aliases.back() != alias) aliases.push_back(std::move(alias));
  };
  if (identity.guid) add(to_string(identity.guid));
  for (const PortReading& port : reading.ports) {
    if (port.status.guid) add(to_string(port.status.guid));
  }
  std::string host = stated_host(view, reading);
  std::string device = identity.device;
  if (identity.type == NodeType::Adapter) {
    fill(host, host_in_description(identity.description));
    fill(device, device_in_description(identity.description));
  }
  // Within one paste, a device with no host is still one device.
  const std::string machine = host.empty() ? unnamed_machine : host_key(host);
  if (!identity.pci.empty()) add(fmt::format("pci {} {}", machine, identity.pci));
  if (!device.empty()) add(fmt::format("device {} {}", machine, device));
  for (const PortReading& port : reading.ports) {
    if (port.status.lid && port.status.lid->is_assigned() && port.status.state != PortState::Down) {
      add(fmt::format("lid {}", port.status.lid->value));
    }
  }
  const bool is_a_name = view.coverage == Coverage::Plan || !is_factory_description(identity.description);
  if (is_a_name && !identity.description.empty()) add("name " + to_lower(trim(identity.description)));
  return aliases;
}

class Matcher {
 public:
  NodeId place(const View& view, const NodeReading& reading, const std::string& unnamed_machine) {
    const std::vector<std::string> aliases = aliases_of(view, reading, unnamed_machine);
    const std::optional<NodeId> known =
        reading.identity.guid ? match_by_guid(view, reading, aliases.front()) : match_by_alias(view, reading, aliases);
    const NodeId id = known.value_or(static_cast<NodeId>(known_.size()));
    if (!known) known_.emplace_back();
    remember(id, view, reading);
    for (const std::string& alias : aliases) {
      std::vector<NodeId>& namesakes = by_alias_[alias];
      if (namesakes.size() < kMostNamesakes && std::ranges::count(namesakes, id) == 0) namesakes.push_back(id);
    }
    return id;
  }

  std::size_t node_count() const { return known_.size(); }

 private:
  struct Known {
    const View* last_view = nullptr;
    const NodeReading* first = nullptr;
    std::string host;
  };

  void remember(NodeId id, const View& view, const NodeReading& reading) {
    Known& known = known_[id];
    known.last_view = &view;
    if (known.first == nullptr) known.first = &reading;
    fill(known.host, host_key(stated_host(view, reading)));
  }

  bool is_on_another_host(NodeId id, const View& view, const NodeReading& reading) const {
    const std::string host = host_key(stated_host(view, reading));
    return !host.empty() && !known_[id].host.empty() && known_[id].host != host;
  }

  // Two nodes of one view with one GUID are twins, and their descriptions tell which is which in another view.
  std::optional<NodeId> match_by_guid(const View& view, const NodeReading& reading, const std::string& alias) {
    std::optional<NodeId> match;
    for (const NodeId id : by_alias_[alias]) {
      const NodeIdentity& identity = known_[id].first->identity;
      if (identity.guid != reading.identity.guid || known_[id].last_view == &view) continue;
      if (is_on_another_host(id, view, reading)) continue;
      if (identity.description == reading.identity.description) return id;
      if (!match) match = id;
    }
    return match;
  }

  std::optional<NodeId> match_by_alias(const View& view, const NodeReading& reading,
                                       const std::vector<std::string>& aliases) {
    for (const std::string& alias : aliases) {
      std::vector<NodeId> fitting = by_alias_[alias];
      std::erase_if(fitting, [&](NodeId id) { return contradicts(id, view, reading, alias); });
      if (fitting.size() == 1) return fitting.front();
    }
    return std::nullopt;
  }

  bool contradicts(NodeId id, const View& view, const NodeReading& reading, const std::string& alias) const {
    if (is_on_another_host(id, view, reading)) return true;
    if (alias.starts_with("0x")) return false;
    const NodeReading& known = *known_[id].first;
    const auto differs = [](const auto& left, const auto& right) {
      const std::decay_t<decltype(left)> unknown{};
      return left != unknown && right != unknown && left != right;
    };
    if (differs(known.identity.type, reading.identity.type)) return true;
    if (alias.starts_with("lid ") && differs(trim(known.identity.description), trim(reading.identity.description))) {
      return true;
    }
    const bool is_by_name = alias.starts_with("name ");
    if (is_by_name && known_[id].last_view == &view && view.coverage == Coverage::Subnet) return true;
    return std::ranges::any_of(reading.ports, [&](const PortReading& port) {
      const PortReading* same = known.find_port(port.number);
      return same != nullptr && (differs(same->status.guid, port.status.guid) ||
                                 (is_by_name && differs(same->status.lid, port.status.lid)));
    });
  }

  std::vector<Known> known_;
  std::unordered_map<std::string, std::vector<NodeId>> by_alias_;
};

}  // namespace

MergedNodes merge_nodes(const std::vector<const View*>& newest_first, const MachinesOfViews& machines) {
  MergedNodes merged;
  Matcher matcher;
  for (const Strength strength : {Strength::NodeGuid, Strength::PortGuid, Strength::NoGuid}) {
    for (const View* view : newest_first) {
      std::vector<NodeId>& ids = merged.ids[view];
      ids.resize(view->nodes.size());
      const std::string& machine = machines.contains(view) ? machines.at(view) : view->source;
      for (std::size_t index = 0; index < ids.size(); ++index) {
        if (strength_of(view->nodes[index]) == strength) ids[index] = matcher.place(*view, view->nodes[index], machine);
      }
    }
  }
  merged.nodes.resize(matcher.node_count());
  for (NodeId id = 0; id < merged.nodes.size(); ++id) merged.nodes[id].id = id;
  for (const View* view : newest_first) {
    const std::vector<NodeId>& ids = merged.ids[view];
    for (std::size_t index = 0; index < ids.size(); ++index) {
      merged.nodes[ids[index]].sightings.push_back({view, &view->nodes[index], view->nodes[index].line});
    }
  }
  for (Node& node : merged.nodes) merge_sightings(node);
  return merged;
}

}  // namespace ibwhy::join
