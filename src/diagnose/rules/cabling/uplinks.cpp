// With no baseline, only similar leaves show that a leaf lacks a cable.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "base/majority.hpp"
#include "base/strings.hpp"
#include "diagnose/rules/cabling/steps.hpp"
#include "diagnose/rules/cabling/vacancies.hpp"
#include "diagnose/rules/lost_links.hpp"
#include "diagnose/suspects.hpp"
#include "model/description.hpp"

namespace ibwhy::diagnose::cabling {
namespace {

constexpr std::size_t kFewestAlike = 3;
constexpr std::size_t kFewestHosts = 2;  // a spine may have a management host

struct Leaf {
  const join::Node* node = nullptr;
  std::map<int, join::NodeId> uplinks;  // by port
  Majority<std::string> hosts;          // by family of names
};

std::optional<Leaf> as_leaf(const join::Node& node, const join::Cluster& cluster) {
  if (!node.is_switch() || !node.is_in_whole_subnet) return std::nullopt;
  Leaf leaf{.node = &node};
  for (const join::Port& port : node.ports) {
    if (port.status.is_silent) return std::nullopt;  // it may be an uplink
    if (!port.link) continue;
    const join::Node& neighbour = cluster.node(cluster.peer(port)->node);
    if (neighbour.is_switch() && neighbour.id != node.id) leaf.uplinks[port.id.number] = neighbour.id;
    if (neighbour.is_host_adapter()) leaf.hosts.add(name_family(neighbour.identity.host));
  }
  return leaf.hosts.total() >= kFewestHosts ? std::optional(leaf) : std::nullopt;
}

// What the leaves with the usual number of uplinks have in common.
struct UsualLeaf {
  std::size_t uplinks = 0;
  std::size_t count = 0;
  Majority<std::size_t> hosts;
  std::set<std::string> families;  // of their hosts
  std::map<int, std::size_t> ports;
  std::map<join::NodeId, std::size_t> spines;

  void add(const Leaf& leaf) {
    ++count;
    hosts.add(leaf.hosts.total());
    families.insert(leaf.hosts.leader());
    std::set<join::NodeId> own;
    for (const auto& [port, spine] : leaf.uplinks) {
      ++ports[port];
      if (own.insert(spine).second) ++spines[spine];
    }
  }
  bool have_mostly(std::size_t leaves) const { return 4 * leaves >= 3 * count; }
};

// A leaf with half of the hosts needs only half of the uplinks, and one for other machines may be given fewer.
bool is_starved(const Leaf& leaf, const UsualLeaf& usual) {
  const bool has_more_hosts_on_each =
      2 * leaf.hosts.total() * usual.uplinks >= 3 * usual.hosts.leader() * leaf.uplinks.size();
  const std::size_t lost = usual.uplinks - leaf.uplinks.size();
  const bool has_lost_half = lost >= leaf.uplinks.size() || (lost > 1 && lost == usual.uplinks / 2);
  return has_lost_half && has_more_hosts_on_each && usual.families.contains(leaf.hosts.leader());
}

void add_missing_uplinks(const Leaf& leaf, const UsualLeaf& usual, const Context& context, Candidate& candidate) {
  const join::Cluster& cluster = context.cluster;
  std::vector<std::string> ports;
  for (const join::PortId port : vacant_ports(*leaf.node)) {
    const auto users = usual.ports.find(port.number);
    if (users != usual.ports.end() && usual.have_mostly(users->second))
      ports.push_back(describe_port(*leaf.node, port.number));
    // What an earlier reading shows to have gone says more.
    const join::Port* read = find_port(cluster, port);
    const std::optional<FarEnd> far = read != nullptr ? far_end_in_use(*read, context) : std::nullopt;
    if (far && far->node.type == SuspectType::Switch) candidate.relies_on.push_back(link_suspect(cluster, port));
  }
  std::vector<std::string> spines;
  for (const auto& [spine, leaves] : usual.spines) {
    const bool is_linked = std::ranges::count(leaf.uplinks, spine, &decltype(leaf.uplinks)::value_type::second) > 0;
    if (usual.have_mostly(leaves) && !is_linked) spines.push_back(cluster.node(spine).name);
  }
  std::ranges::sort(spines);
  candidate.details = {{"uplinks", std::uint64_t{leaf.uplinks.size()}},
                       {"usual", std::uint64_t{usual.uplinks}},
                       {"ports", listed(ports, usual.uplinks)},
                       {"spines", listed(spines, usual.uplinks)}};
}

void judge_leaf(const Leaf& leaf, const UsualLeaf& usual, const Context& context, Results& results) {
  const std::string fact = fmt::format("{} has {}; {} have {}", leaf.node->name, counted(leaf.uplinks.size(), "uplink"),
                                       counted(usual.count, "similar switch"), usual.uplinks);
  Candidate candidate{.symptom = "leaf_has_fewer_uplinks",
                      .suspects = {node_suspect(*leaf.node)},
                      .facts = {{fact, to_string(leaf.node->source())}}};
  if (is_starved(leaf, usual)) {
    candidate.symptom = "leaf_lacks_uplinks";
    add_missing_uplinks(leaf, usual, context, candidate);
  } else if (!context.baseline.views().empty()) {
    return;
  }
  results.add(std::move(candidate));
}

}  // namespace

void compare_uplinks(const Context& context, const Accounted& accounted, Results& results) {
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::string>, std::vector<Leaf>> alike;
  for (const join::Node& node : context.cluster.nodes()) {
    std::optional<Leaf> leaf = as_leaf(node, context.cluster);
    if (!leaf) continue;
    const std::string& description = node.identity.description;
    const std::string family =
        is_factory_description(description) ? "" : name_family(switch_name_in_description(description));
    alike[{node.subnet, node.identity.device_id, family}].push_back(std::move(*leaf));
  }
  for (const auto& [kind, leaves] : alike) {
    Majority<std::size_t> uplinks;
    for (const Leaf& leaf : leaves) uplinks.add(leaf.uplinks.size());
    if (uplinks.leading_votes() < kFewestAlike || !uplinks.has_most()) continue;
    UsualLeaf usual{.uplinks = uplinks.leader()};
    for (const Leaf& leaf : leaves) {
      if (leaf.uplinks.size() == usual.uplinks) usual.add(leaf);
    }
    for (const Leaf& leaf : leaves) {
      if (leaf.uplinks.size() < usual.uplinks && !accounted.known_leaves.contains(leaf.node->id))
        judge_leaf(leaf, usual, context, results);
    }
  }
}

}  // namespace ibwhy::diagnose::cabling
