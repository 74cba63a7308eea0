// With no baseline, only similar leaves show that a leaf lacks a cable.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <iterator>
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

using Leaves = std::vector<const Leaf*>;

// Nothing unless most of these leaves, and enough of them, have one number of uplinks.
std::optional<UsualLeaf> usual_among(const Leaves& leaves) {
  Majority<std::size_t> uplinks;
  for (const Leaf* leaf : leaves) uplinks.add(leaf->uplinks.size());
  if (uplinks.leading_votes() < kFewestAlike || !uplinks.has_most()) return std::nullopt;
  UsualLeaf usual{.uplinks = uplinks.leader()};
  for (const Leaf* leaf : leaves) {
    if (leaf->uplinks.size() == usual.uplinks) usual.add(*leaf);
  }
  return usual;
}

std::vector<Leaves> alike_by_name(const std::map<join::NodeId, Leaf>& leaves) {
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::string>, Leaves> by_kind;
  for (const auto& [id, leaf] : leaves) {
    const std::string& description = leaf.node->identity.description;
    const std::string family =
        is_factory_description(description) ? "" : name_family(switch_name_in_description(description));
    by_kind[{leaf.node->subnet, leaf.node->identity.device_id, family}].push_back(&leaf);
  }
  std::vector<Leaves> alike;
  alike.reserve(by_kind.size());
  for (auto& [kind, some] : by_kind) alike.push_back(std::move(some));
  return alike;
}

// The leaves of a family's rails, by model of switch. A rail beyond a power of two may be for storage and have fewer
// uplinks, so where hosts have one, a leaf is compared only with those of its own rail.
std::vector<Leaves> alike_by_rails(const join::HostFamily& family, const std::map<join::NodeId, Leaf>& leaves) {
  constexpr std::size_t kEightButOne = 7;
  std::map<std::pair<std::uint32_t, std::string>, std::set<join::NodeId>> by_kind;
  for (const join::WiredHost& host : family.hosts) {
    const std::size_t rails = host.usual_leaves.size();
    const bool may_have_extras = !std::has_single_bit(rails) && rails != kEightButOne;
    for (const auto& [place, leaf] : host.usual_leaves) {
      if (!family.rails.contains(place) || !leaves.contains(leaf)) continue;
      by_kind[{leaves.at(leaf).node->identity.device_id, may_have_extras ? place : ""}].insert(leaf);
    }
  }
  std::vector<Leaves> alike;
  for (const auto& [kind, ids] : by_kind) {
    Leaves& some = alike.emplace_back();
    for (const join::NodeId id : ids) some.push_back(&leaves.at(id));
  }
  return alike;
}

}  // namespace

// A leaf is judged once: among those with like names, or else among those that carry the rails of the same hosts.
void compare_uplinks(const Context& context, const Accounted& accounted, Results& results) {
  std::map<join::NodeId, Leaf> leaves;
  for (const join::Node& node : context.cluster.nodes()) {
    if (std::optional<Leaf> leaf = as_leaf(node, context.cluster)) leaves.emplace(node.id, std::move(*leaf));
  }
  std::vector<Leaves> alike = alike_by_name(leaves);
  for (const join::HostFamily& family : context.cluster.families())
    std::ranges::move(alike_by_rails(family, leaves), std::back_inserter(alike));
  std::set<join::NodeId> judged = accounted.known_leaves;
  for (const Leaves& some : alike) {
    const std::optional<UsualLeaf> usual = usual_among(some);
    if (!usual) continue;
    for (const Leaf* leaf : some) {
      if (judged.insert(leaf->node->id).second && leaf->uplinks.size() < usual->uplinks)
        judge_leaf(*leaf, *usual, context, results);
    }
  }
}

}  // namespace ibwhy::diagnose::cabling
