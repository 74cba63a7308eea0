#include "join/wirings.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <tuple>

#include "join/cluster.hpp"
#include "model/description.hpp"

namespace ibwhy::join {
namespace {

bool is_two_thirds(std::size_t part, std::size_t whole) { return 3 * part >= 2 * whole; }

// The hosts that are on just these leaves.
struct WiredGroup {
  std::set<NodeId> leaves;
  std::size_t hosts = 0;
  std::vector<Wiring> wirings;  // the commonest first

  const Wiring& commonest() const { return wirings.front(); }
  bool has_one_way() const { return hosts > 1 && is_two_thirds(commonest().hosts.size(), hosts); }
};

// An extra adapter that only some hosts have makes no other wiring.
std::vector<Wiring> wirings_of(const std::vector<const WiredHost*>& hosts) {
  std::map<std::string, std::size_t> owners;
  for (const WiredHost* host : hosts) {
    for (const Plug& plug : host->plugs) ++owners[plug.place];
  }
  std::map<std::map<std::string, NodeId>, std::vector<const WiredHost*>> followers;
  for (const WiredHost* host : hosts) {
    std::map<std::string, NodeId> leaves;
    for (const Plug& plug : host->plugs) {
      if (is_two_thirds(owners[plug.place], hosts.size())) leaves[plug.place] = plug.leaf.node;
    }
    followers[leaves].push_back(host);
  }
  std::vector<Wiring> wirings;
  wirings.reserve(followers.size());
  for (auto& [leaves, alike] : followers) wirings.push_back({leaves, std::move(alike)});
  std::ranges::stable_sort(wirings, std::greater(), [](const Wiring& wiring) { return wiring.hosts.size(); });
  return wirings;
}

// A leaf belongs to the largest group on it, so a few hosts with a lost or stray cable make none.
std::vector<WiredGroup> wired_groups(const std::vector<WiredHost>& hosts) {
  std::map<std::set<NodeId>, std::vector<const WiredHost*>> by_leaves;
  for (const WiredHost& host : hosts) {
    std::set<NodeId> leaves;
    for (const Plug& plug : host.plugs) leaves.insert(plug.leaf.node);
    if (leaves.size() > 1) by_leaves[leaves].push_back(&host);
  }
  std::vector<WiredGroup> all;
  all.reserve(by_leaves.size());
  for (const auto& [leaves, alike] : by_leaves) all.push_back({leaves, alike.size(), wirings_of(alike)});
  std::ranges::stable_sort(all, std::greater(), &WiredGroup::hosts);
  std::vector<WiredGroup> groups;
  std::set<NodeId> taken;
  for (WiredGroup& group : all) {
    const auto shared = std::ranges::count_if(group.leaves, [&](NodeId leaf) { return taken.contains(leaf); });
    if (2 * shared >= std::ssize(group.leaves)) continue;
    taken.insert(group.leaves.begin(), group.leaves.end());
    groups.push_back(std::move(group));
  }
  return groups;
}

PortId first_uplink(const Node& leaf, const Cluster& cluster) {
  std::optional<PortId> first;
  for (const Port& port : leaf.ports) {
    const std::optional<PortId> peer = cluster.peer(port);
    if (peer && cluster.node(peer->node).is_switch() && (!first || *peer < *first)) first = peer;
  }
  return first.value_or(PortId{leaf.id});
}

// Its places as their leaves run: by name, or by their ports on the spines where the leaves have no names.
std::vector<std::string> places_by_leaf(const Wiring& wiring, const Cluster& cluster) {
  std::vector<std::string> places;
  bool has_names = true;
  for (const auto& [place, leaf] : wiring.leaves) {
    const std::string& description = cluster.node(leaf).identity.description;
    has_names = has_names && !description.empty() && !is_factory_description(description);
    places.push_back(place);
  }
  std::ranges::sort(places, is_before_by_number);
  std::ranges::stable_sort(places, [&](const std::string& one, const std::string& other) {
    const Node& first = cluster.node(wiring.leaves.at(one));
    const Node& second = cluster.node(wiring.leaves.at(other));
    return has_names ? is_before_by_number(first.name, second.name)
                     : first_uplink(first, cluster) < first_uplink(second, cluster);
  });
  return places;
}

bool have_one_order(const Wiring& one, const Wiring& other, const Cluster& cluster) {
  std::vector<std::string> ours = places_by_leaf(one, cluster);
  std::vector<std::string> theirs = places_by_leaf(other, cluster);
  std::erase_if(ours, [&](const std::string& place) { return !other.leaves.contains(place); });
  std::erase_if(theirs, [&](const std::string& place) { return !one.leaves.contains(place); });
  return ours == theirs;
}

bool is_rearrangement(const Wiring& one, const Wiring& other) {
  using Entry = std::pair<const std::string, NodeId>;
  return std::ranges::equal(one.leaves, other.leaves, {}, &Entry::first, &Entry::first) &&
         std::ranges::is_permutation(one.leaves, other.leaves, {}, &Entry::second, &Entry::second);
}

// What speaks for one way and not for its rival.
struct Support {
  std::size_t groups = 0;
  bool is_in_order = false;  // its places run as its leaves do
  std::size_t hosts = 0;

  std::size_t witnesses() const { return groups + (is_in_order ? 1 : 0); }
  auto operator<=>(const Support&) const = default;
};

class WiringJudge {
 public:
  WiringJudge(const std::vector<WiredHost>& hosts, const Cluster& cluster)
      : cluster_(cluster), groups_(wired_groups(hosts)) {}

  std::vector<SplitGroup> split_groups() const {
    std::vector<SplitGroup> splits;
    for (const WiredGroup& group : groups_) {
      const Wiring* rival = strongest_rival(group);
      if (rival == nullptr || may_be_chance(group)) continue;
      if (std::optional<SplitGroup> split = judge(group, *rival)) splits.push_back(std::move(*split));
    }
    return splits;
  }

 private:
  Support support_of(const Wiring& wiring, const Wiring& rival, const WiredGroup& own) const {
    const auto is_witness = [&](const WiredGroup& group) {
      return &group != &own && group.has_one_way() && have_one_order(wiring, group.commonest(), cluster_) &&
             !have_one_order(rival, group.commonest(), cluster_);
    };
    return {static_cast<std::size_t>(std::ranges::count_if(groups_, is_witness)),
            std::ranges::is_sorted(places_by_leaf(wiring, cluster_), is_before_by_number), wiring.hosts.size()};
  }

  // The two ways must account for the group. Otherwise its cables are in no pattern.
  const Wiring* strongest_rival(const WiredGroup& group) const {
    const Wiring& commonest = group.commonest();
    const Wiring* rival = nullptr;
    Support strongest;
    for (const Wiring& wiring : group.wirings) {
      const bool is_enough = is_two_thirds(commonest.hosts.size() + wiring.hosts.size(), group.hosts);
      if (&wiring == &commonest || !is_enough || !is_rearrangement(wiring, commonest)) continue;
      const Support support = support_of(wiring, commonest, group);
      if (support > strongest) std::tie(rival, strongest) = std::pair(&wiring, support);
    }
    return rival;
  }

  // Servers on a pair of leaves are often cabled either way round, unless most of their family shows that it matters.
  bool may_be_chance(const WiredGroup& group) const {
    constexpr std::size_t kFewestWitnesses = 7;
    if (group.leaves.size() > 2) return false;
    std::size_t uniform = 0;
    std::size_t mixed = 0;
    for (const WiredGroup& other : groups_) (other.wirings.size() == 1 ? uniform : mixed) += other.hosts;
    return uniform < kFewestWitnesses || uniform < mixed;
  }

  std::optional<SplitGroup> judge(const WiredGroup& group, const Wiring& rival) const {
    constexpr std::size_t kFewestToDoubt = 4;
    const Support most = support_of(group.commonest(), rival, group);
    const Support fewer = support_of(rival, group.commonest(), group);
    if (group.has_one_way() && (most.groups > 0 || fewer.witnesses() == 0)) return std::nullopt;
    SplitGroup split{.favoured = group.commonest(), .other = rival};
    if (fewer > most) std::swap(split.favoured, split.other);
    split.is_settled = outweighs(std::max(most, fewer), std::min(most, fewer));
    split.is_usual = groups_.size() > 1 && std::ranges::none_of(groups_, &WiredGroup::has_one_way);
    return split.is_settled || group.hosts >= kFewestToDoubt ? std::optional(split) : std::nullopt;
  }

  // A group may have an order of its own, so one host that keeps to the others' does not put the rest in the wrong.
  static bool outweighs(const Support& stronger, const Support& weaker) {
    if (weaker.groups > 0 || stronger.witnesses() <= weaker.witnesses()) return false;
    if (stronger.hosts > weaker.hosts) return true;
    return stronger.witnesses() > 1 && (stronger.hosts > 1 || weaker.hosts == 1);
  }

  const Cluster& cluster_;
  std::vector<WiredGroup> groups_;
};

}  // namespace

std::vector<SplitGroup> find_split_groups(const std::vector<WiredHost>& hosts, const Cluster& cluster) {
  return WiringJudge(hosts, cluster).split_groups();
}

}  // namespace ibwhy::join
