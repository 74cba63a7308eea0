// With no baseline, only similar leaves show that a leaf lacks a cable.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "base/majority.hpp"
#include "base/strings.hpp"
#include "diagnose/rules/cabling/steps.hpp"
#include "diagnose/suspects.hpp"
#include "model/description.hpp"

namespace ibwhy::diagnose::cabling {
namespace {

constexpr std::size_t kFewestAlike = 3;
constexpr std::size_t kFewestHosts = 2;  // a spine may have a management host

struct Leaf {
  const join::Node* node = nullptr;
  std::size_t uplinks = 0;
};

std::optional<Leaf> as_leaf(const join::Node& node, const join::Cluster& cluster) {
  if (!node.is_switch() || !node.is_in_whole_subnet) return std::nullopt;
  Leaf leaf{.node = &node};
  std::size_t hosts = 0;
  for (const join::Port& port : node.ports) {
    if (port.status.is_silent) return std::nullopt;  // it may be an uplink
    if (!port.link) continue;
    const join::Node& neighbour = cluster.node(cluster.peer(port)->node);
    if (neighbour.is_switch() && neighbour.id != node.id) ++leaf.uplinks;
    if (neighbour.is_host_adapter()) ++hosts;
  }
  return hosts >= kFewestHosts ? std::optional(leaf) : std::nullopt;
}

}  // namespace

void note_uneven_uplinks(const join::Cluster& cluster, Results& results) {
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::string>, std::vector<Leaf>> alike;
  for (const join::Node& node : cluster.nodes()) {
    const std::string& description = node.identity.description;
    const std::string family =
        is_factory_description(description) ? "" : name_family(switch_name_in_description(description));
    if (const auto leaf = as_leaf(node, cluster))
      alike[{node.subnet, node.identity.device_id, family}].push_back(*leaf);
  }
  for (const auto& [kind, leaves] : alike) {
    Majority<std::size_t> uplinks;
    for (const Leaf& leaf : leaves) uplinks.add(leaf.uplinks);
    const std::size_t usual = uplinks.leader();
    if (uplinks.leading_votes() < kFewestAlike || !uplinks.has_most()) continue;
    for (const Leaf& leaf : leaves) {
      if (leaf.uplinks >= usual) continue;
      const std::string fact = fmt::format("{} has {}; {} have {}", leaf.node->name, counted(leaf.uplinks, "uplink"),
                                           counted(uplinks.leading_votes(), "similar switch"), usual);
      results.add({.symptom = "leaf_has_fewer_uplinks",
                   .suspects = {node_suspect(*leaf.node)},
                   .facts = {{fact, to_string(leaf.node->source())}}});
    }
  }
}

}  // namespace ibwhy::diagnose::cabling
