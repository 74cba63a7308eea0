#include "report/rail_groups.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <span>

#include "base/hostlist.hpp"
#include "report/natural_order.hpp"
#include "report/wording.hpp"

namespace ibwhy::report {
namespace {

using Leaves = std::set<std::uint32_t>;

void add_link(RailHost& host, std::size_t link, const Topology& topology) {
  const std::uint32_t adapter = topology.links[link].lower.node;
  if (std::ranges::count(host.adapters, adapter) == 0) host.adapters.push_back(adapter);
  host.links.push_back(link);
}

std::vector<RailHost> hosts_on_rails(const Topology& topology) {
  std::map<std::string, RailHost, decltype(&naturally_before)> by_name(naturally_before);
  std::vector<std::size_t> without_rail;
  for (std::size_t link = 0; link < topology.links.size(); ++link) {
    const Topology::Node& adapter = topology.nodes[topology.links[link].lower.node];
    const std::string& name = adapter.identity.host;
    if (adapter.tier != 0 || name.empty() || rail_of(topology, link).empty()) continue;
    if (adapter.rail.empty()) {
      without_rail.push_back(link);
    } else {
      add_link(by_name.try_emplace(host_key(name), RailHost{.name = name}).first->second, link, topology);
    }
  }
  // An adapter with an unusual name stands in for the one that its host lacks on that leaf.
  for (const std::size_t link : without_rail) {
    const auto host = by_name.find(host_key(topology.nodes[topology.links[link].lower.node].identity.host));
    const auto is_on_leaf = [&](std::size_t other) {
      return topology.links[other].upper.node == topology.links[link].upper.node;
    };
    if (host != by_name.end() && std::ranges::none_of(host->second.links, is_on_leaf))
      add_link(host->second, link, topology);
  }
  std::vector<RailHost> hosts;
  hosts.reserve(by_name.size());
  for (auto& [key, host] : by_name) hosts.push_back(std::move(host));
  return hosts;
}

Leaves leaves_of(const RailHost& host, const Topology& topology) {
  Leaves leaves;
  for (const std::size_t link : host.links) {
    const std::uint32_t leaf = topology.links[link].upper.node;
    if (topology.nodes[leaf].tier == 1) leaves.insert(leaf);
  }
  return leaves;
}

// The sets of leaves that hosts use, the commonest first.
std::vector<Leaves> wirings_of(const std::vector<RailHost>& hosts, const Topology& topology) {
  std::map<Leaves, std::size_t> users;
  for (const RailHost& host : hosts) ++users[leaves_of(host, topology)];
  std::vector<Leaves> wirings;
  wirings.reserve(users.size());
  for (const auto& [leaves, count] : users) wirings.push_back(leaves);
  std::ranges::stable_sort(wirings, std::greater{}, [&](const Leaves& leaves) { return users.at(leaves); });
  return wirings;
}

// A leaf belongs to the group of the commonest wiring that uses it, so a few stray cables join no two groups.
class LeafGroups {
 public:
  void add(const Leaves& wiring) {
    const std::optional<std::size_t> known = find(wiring);
    const auto is_placed = [&](std::uint32_t leaf) { return group_of_.contains(leaf); };
    const bool is_new = !known || 2 * std::ranges::count_if(wiring, is_placed) < std::ssize(wiring);
    for (const std::uint32_t leaf : wiring) group_of_.emplace(leaf, is_new ? count_ : *known);
    count_ += is_new ? 1 : 0;
  }

  // The group that has the most of these leaves.
  std::optional<std::size_t> find(const Leaves& wiring) const {
    std::map<std::size_t, int> votes;
    for (const std::uint32_t leaf : wiring) {
      if (const auto group = group_of_.find(leaf); group != group_of_.end()) ++votes[group->second];
    }
    if (votes.empty()) return std::nullopt;
    return std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
  }

  std::vector<RailGroup> groups() const {
    std::vector<RailGroup> groups(count_);
    for (const auto& [leaf, group] : group_of_) groups[group].leaves.push_back(leaf);
    return groups;
  }

 private:
  std::map<std::uint32_t, std::size_t> group_of_;
  std::size_t count_ = 0;
};

using Rails = std::vector<std::string>;  // in natural order

Rails rails_of(std::span<const RailHost> hosts, const Topology& topology) {
  std::set<std::string, decltype(&naturally_before)> rails(naturally_before);
  for (const RailHost& host : hosts) {
    for (const std::size_t link : host.links) rails.insert(rail_of(topology, link));
  }
  return {rails.begin(), rails.end()};
}

// Half of the rails, or fewer, are another kind of host.
Rails lacking(const Rails& own, const Rails& usual, bool has_alarm) {
  Rails lacked;
  if (std::ranges::includes(usual, own, naturally_before) && (has_alarm || 2 * own.size() > usual.size()))
    std::ranges::set_difference(usual, own, std::back_inserter(lacked), naturally_before);
  return lacked;
}

// By host_key, the first alarm about a part that the topology cannot show.
struct AbsentParts {
  std::map<std::string, std::size_t> switches;
  std::map<std::string, std::size_t> adapters;  // or their cables

  static std::size_t alarm_of(const std::map<std::string, std::size_t>& parts, const RailHost& host) {
    const auto found = parts.find(host_key(host.name));
    return found == parts.end() ? 0 : found->second;
  }
};

AbsentParts absent_parts(const Report& report) {
  std::set<Guid> present;
  std::set<const Finding*> on_links;
  for (const Topology::Node& node : report.topology.nodes) present.insert(node.identity.guid);
  present.erase(Guid{});
  for (const Topology::Link& link : report.topology.links) {
    for (const std::size_t finding : link.findings) on_links.insert(&report.findings.at(finding));
  }
  AbsentParts parts;
  for (const auto& [number, finding] : alarms_of(report)) {
    std::set<SuspectType> types;
    for (const Suspect& suspect : finding->suspects) {
      if (suspect.type == SuspectType::Link ? on_links.contains(finding) : present.contains(suspect.guid)) continue;
      types.insert(suspect.type);
      if (suspect.type == SuspectType::Adapter) parts.adapters.emplace(host_key(suspect.host), number);
    }
    for (const std::string& host : finding->hosts) {
      if (types.contains(SuspectType::Switch)) parts.switches.emplace(host_key(host), number);
      if (types.contains(SuspectType::Link)) parts.adapters.emplace(host_key(host), number);
    }
  }
  return parts;
}

void note_absent_adapters(RailGroup& group, const AbsentParts& parts, const Topology& topology) {
  for (RailHost& host : group.hosts) {
    const std::size_t alarm = AbsentParts::alarm_of(parts.adapters, host);
    if (alarm == 0) continue;
    host.absent.rails = lacking(rails_of({&host, 1}, topology), group.rails, true);
    if (!host.absent.rails.empty()) host.absent.alarm = alarm;
  }
}

void note_absent_leaves(RailGroup& group, const AbsentParts& parts, const std::set<Rails>& kinds) {
  AbsentRails& absent = group.absent;
  absent.alarm = AbsentParts::alarm_of(parts.switches, group.hosts.front());
  for (const Rails& kind : kinds) {
    if (absent.rails.empty()) absent.rails = lacking(group.rails, kind, absent.alarm != 0);
  }
  group.rails.insert(group.rails.end(), absent.rails.begin(), absent.rails.end());
  std::ranges::sort(group.rails, naturally_before);
}

void note_absences(std::vector<RailGroup>& groups, const Report& report) {
  if (groups.empty()) return;
  const AbsentParts parts = absent_parts(report);
  std::set<Rails> kinds;
  for (RailGroup& group : groups) {
    group.rails = rails_of(group.hosts, report.topology);
    kinds.insert(group.rails);
    note_absent_adapters(group, parts, report.topology);
  }
  for (RailGroup& group : groups) note_absent_leaves(group, parts, kinds);
}

}  // namespace

std::vector<RailGroup> group_by_rails(const Report& report) {
  const Topology& topology = report.topology;
  std::vector<RailHost> hosts = hosts_on_rails(topology);
  LeafGroups leaf_groups;
  for (const Leaves& wiring : wirings_of(hosts, topology)) leaf_groups.add(wiring);
  std::vector<RailGroup> groups = leaf_groups.groups();
  for (RailHost& host : hosts) {
    if (const auto group = leaf_groups.find(leaves_of(host, topology))) groups[*group].hosts.push_back(std::move(host));
  }
  std::erase_if(groups, [](const RailGroup& group) { return group.hosts.empty() || group.leaves.empty(); });
  for (RailGroup& group : groups) {
    std::ranges::sort(group.leaves, naturally_before,
                      [&](std::uint32_t leaf) { return topology.nodes[leaf].rail + " " + topology.nodes[leaf].name; });
  }
  std::ranges::sort(groups, naturally_before, [](const RailGroup& group) { return group.hosts.front().name; });
  note_absences(groups, report);
  return groups;
}

const std::string& rail_of(const Topology& topology, std::size_t link) {
  const std::string& own = topology.nodes[topology.links[link].lower.node].rail;
  return own.empty() ? topology.nodes[topology.links[link].upper.node].rail : own;
}

std::string hostlist_of(const RailGroup& group) {
  std::vector<std::string> names;
  names.reserve(group.hosts.size());
  for (const RailHost& host : group.hosts) names.push_back(host.name);
  return fold_hostlist(names);
}

}  // namespace ibwhy::report
