#include <fmt/format.h>
#include <fnmatch.h>

#include <unordered_map>

#include "base/strings.hpp"
#include "join/layout.hpp"
#include "model/description.hpp"
#include "model/devices.hpp"

namespace ibwhy::join {
namespace {

std::string mapped_name(const Node& node, const Settings& settings) {
  const auto found = settings.node_names.find(node.any_guid());
  return found == settings.node_names.end() ? "" : found->second;
}

// What sets a node apart when its description does not.
std::string address_of(const Node& node) {
  if (node.any_guid()) return to_string(node.any_guid());
  return node.lid().is_assigned() ? fmt::format("LID {}", node.lid().value) : "";
}

std::string adapter_name(const Node& node, std::string_view description) {
  const NodeIdentity& identity = node.identity;
  if (!is_factory_description(description)) return std::string(trim(description));
  const std::string& device = identity.device.empty() ? identity.pci : identity.device;
  return std::string(trim((identity.host.empty() && !device.empty() ? node.host_file : identity.host) + " " + device));
}

void name_node(Node& node, const Settings& settings) {
  NodeIdentity& identity = node.identity;
  const std::string mapped = mapped_name(node, settings);
  const std::string& description = mapped.empty() ? identity.description : mapped;
  node.is_aggregation_node = is_aggregation_node(identity);
  if (node.is_host_adapter()) {
    if (identity.host.empty()) identity.host = host_in_description(description);
    if (identity.device.empty()) identity.device = device_in_description(identity.description);
    if (identity.device.empty()) identity.device = device_in_description(mapped);
    node.label = label_in_description(identity.description);
    if (node.label.empty()) node.label = label_in_description(mapped);
  }
  if (node.is_host_adapter() || description.empty()) {
    node.name = adapter_name(node, description);
  } else if (!is_factory_description(description) || address_of(node).empty()) {
    node.name = switch_name_in_description(description);
  }
  if (node.name.empty()) node.name = address_of(node);
  if (node.name.empty()) node.name = description.empty() ? "(unnamed device)" : description;
}

std::string rack_of(const Node& node, const Settings& settings) {
  for (const RackLabel& rack : settings.racks) {
    if (node.is_called(rack.nodes)) return rack.label;
  }
  return {};
}

}  // namespace

bool Node::is_called(const std::string& glob) const {
  const auto matches = [&](const std::string& text) { return fnmatch(glob.c_str(), text.c_str(), FNM_CASEFOLD) == 0; };
  return matches(name) || (!identity.host.empty() && matches(identity.host)) ||
         (any_guid() && matches(to_string(any_guid())));
}

void name_nodes(std::vector<Node>& nodes, const Settings& settings) {
  std::unordered_map<std::string, int> bearers;
  for (Node& node : nodes) {
    name_node(node, settings);
    node.rack = rack_of(node, settings);
    ++bearers[node.name];
  }
  for (Node& node : nodes) {
    const std::string address = address_of(node);
    if (bearers[node.name] > 1 && !address.empty() && address != node.name) node.name += " " + address;
  }
}

}  // namespace ibwhy::join
