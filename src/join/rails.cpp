#include "join/rails.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <set>
#include <tuple>
#include <unordered_map>

#include "base/majority.hpp"
#include "base/strings.hpp"
#include "base/vectors.hpp"
#include "join/cluster.hpp"
#include "join/wirings.hpp"
#include "model/description.hpp"

namespace ibwhy::join {
namespace {

constexpr std::size_t kMostPlugs = 32;     // more are many machines under one name
constexpr std::size_t kFewestSimilar = 3;  // hosts that make a family of their own
constexpr std::size_t kManyPlugs = 4;      // no login node or storage server has as many
constexpr char kLeafMark = '\t';           // which no label holds

using Hosts = std::vector<WiredHost>;

using HostsByName = std::map<std::pair<std::uint32_t, std::string>, Hosts>;  // by subnet and family of names

std::size_t usual_plug_count(const Hosts& hosts) {
  Majority<std::size_t> counts;
  for (const WiredHost& host : hosts) counts.add(host.plugs.size());
  return counts.leader();
}

// Names may differ from group to group. Those with seven adapters, or too few to compare, join the most with eight.
void join_hosts_with_eight_rails(HostsByName& alike) {
  constexpr std::size_t kRails = 8;
  std::map<std::uint32_t, Hosts*> most;  // by subnet
  for (auto& [key, hosts] : alike) {
    if (usual_plug_count(hosts) != kRails) continue;
    Hosts*& known = most[key.first];
    if (known == nullptr || hosts.size() > known->size()) known = &hosts;
  }
  for (auto& [key, hosts] : alike) {
    const std::size_t count = usual_plug_count(hosts);
    const bool joins = count == kRails - 1 || (count == kRails && hosts.size() < kFewestSimilar);
    if (!joins || !most.contains(key.first) || most.at(key.first) == &hosts) continue;
    move_to_end(hosts, *most.at(key.first));
    hosts.clear();
  }
}

// Hosts with many adapters are alike even if each has a name of its own.
HostsByName hosts_by_name(const Cluster& cluster) {
  HostsByName alike;
  for (const auto& [key, host] : cluster.hosts()) {
    std::map<std::uint32_t, std::vector<Plug>> by_subnet;
    for (Plug& plug : plugs_of(cluster, host)) by_subnet[cluster.port(plug.leaf).subnet].push_back(std::move(plug));
    for (auto& [subnet, plugs] : by_subnet) alike[{subnet, name_family(key)}].push_back({host.name, std::move(plugs)});
  }
  const auto has_many = [](const WiredHost& host) { return host.plugs.size() >= kManyPlugs; };
  for (auto& [key, hosts] : alike) {
    if (key.second.empty() || hosts.size() >= kFewestSimilar || !std::ranges::all_of(hosts, has_many)) continue;
    move_to_end(hosts, alike[{key.first, ""}]);
    hosts.clear();
  }
  join_hosts_with_eight_rails(alike);
  return alike;
}

void name_places_by_leaf(WiredHost& host) {
  std::map<NodeId, int> counts;
  for (Plug& plug : host.plugs)
    plug.place = fmt::format("{}{}/{}", kLeafMark, plug.leaf.node, ++counts[plug.leaf.node]);
}

void name_places(WiredHost& host, bool prefers_devices, const Cluster& cluster) {
  std::set<std::string> places;
  for (Plug& plug : host.plugs) {
    const Node& adapter = cluster.node(plug.adapter.node);
    const std::string device = adapter.is_device_assumed ? "" : adapter.identity.device;
    const bool is_label_a_device = !device_in_description(adapter.identity.description).empty();
    plug.place = adapter.label.empty() || (prefers_devices && !is_label_a_device) ? device : adapter.label;
    if (!plug.place.empty() && plug.adapter.number > 1) plug.place += fmt::format(" port {}", plug.adapter.number);
    if (!plug.place.empty()) places.insert(plug.place);
  }
  if (places.size() < host.plugs.size()) name_places_by_leaf(host);
}

bool has_device_for_each_label(const WiredHost& host, const Cluster& cluster) {
  return std::ranges::all_of(host.plugs, [&](const Plug& plug) {
    const Node& adapter = cluster.node(plug.adapter.node);
    return adapter.label.empty() || !adapter.identity.device.empty();
  });
}

// Hosts with other cards, or whose descriptions another program wrote, are compared among themselves. Where they are
// too few for that, they join the most.
std::vector<Hosts> split_by_kind(Hosts hosts, const Cluster& cluster) {
  const bool prefers_devices =
      std::ranges::all_of(hosts, [&](const WiredHost& host) { return has_device_for_each_label(host, cluster); });
  std::map<std::pair<std::uint32_t, std::string>, Hosts> by_kind;
  for (WiredHost& host : hosts) {
    name_places(host, prefers_devices, cluster);
    const std::string& place = host.plugs.front().place;
    const std::string style = to_lower(place.substr(0, place.find_first_of("0123456789")));
    by_kind[{card_model_of(cluster, host.plugs), style}].push_back(std::move(host));
  }
  std::vector<Hosts> kinds;
  kinds.reserve(by_kind.size());
  for (auto& [kind, alike] : by_kind) kinds.push_back(std::move(alike));
  std::ranges::stable_sort(kinds, std::greater(), &Hosts::size);
  const WiredHost usual = kinds.front().front();
  while (kinds.size() > 1 && kinds.back().size() < kFewestSimilar) {
    for (WiredHost& host : kinds.back()) {
      const bool is_other_machine = card_model_of(cluster, host.plugs) != card_model_of(cluster, usual.plugs) &&
                                    2 * host.plugs.size() <= usual.plugs.size();
      if (is_other_machine) continue;
      if (is_named_by_leaf(usual.plugs.front().place)) name_places_by_leaf(host);
      kinds.front().push_back(std::move(host));
    }
    kinds.pop_back();
  }
  return kinds;
}

std::set<NodeId> leaves_of(const WiredHost& host) {
  std::set<NodeId> leaves;
  for (const Plug& plug : host.plugs) leaves.insert(plug.leaf.node);
  return leaves;
}

using LeafVotes = std::map<std::string, Majority<NodeId>>;  // by place

// Each of a host's leaves says where its hosts have each place, if they agree, and most of the leaves decide. So a
// stray cable is outvoted, and a leaf that serves several groups of hosts has no say.
void find_usual_leaves(Hosts& hosts) {
  constexpr std::size_t kManyVotes = 5;
  std::unordered_map<NodeId, LeafVotes> by_leaf;
  std::map<std::set<NodeId>, std::vector<WiredHost*>> by_leaves;
  for (WiredHost& host : hosts) by_leaves[leaves_of(host)].push_back(&host);
  for (const auto& [leaves, alike] : by_leaves) {
    for (const NodeId leaf : leaves) {
      LeafVotes& votes = by_leaf[leaf];
      for (const WiredHost* host : alike) {
        for (const Plug& plug : host->plugs) votes[plug.place].add(plug.leaf.node);
      }
    }
  }
  for (const auto& [leaves, alike] : by_leaves) {
    LeafVotes verdicts;
    for (const NodeId leaf : leaves) {
      for (const auto& [place, votes] : by_leaf[leaf]) {
        if (votes.is_clear() || (votes.has_most() && votes.leading_votes() >= kManyVotes))
          verdicts[place].add(votes.leader());
      }
    }
    std::map<std::string, NodeId> usual;
    for (const auto& [place, votes] : verdicts) {
      if (votes.has_most() && 2 * votes.leading_votes() >= leaves.size()) usual[place] = votes.leader();
    }
    for (WiredHost* host : alike) host->usual_leaves = usual;
  }
}

bool is_in_usual_leaf(const WiredHost& host, const Plug& plug) {
  const auto usual = host.usual_leaves.find(plug.place);
  return usual != host.usual_leaves.end() && usual->second == plug.leaf.node;
}

std::size_t count_plugs_as_in(const std::map<std::string, NodeId>& leaves, const WiredHost& host) {
  return std::ranges::count_if(host.plugs, [&](const Plug& plug) {
    const auto leaf = leaves.find(plug.place);
    return leaf != leaves.end() && leaf->second == plug.leaf.node;
  });
}

// Holds each host of the group to the nearer of two wirings.
void overrule_votes(const Wiring& one, const Wiring& other, Hosts& hosts) {
  std::set<NodeId> leaves;
  for (const auto& [place, leaf] : one.leaves) leaves.insert(leaf);
  const auto is_in_group = [&](const Plug& plug) { return leaves.contains(plug.leaf.node); };
  for (WiredHost& host : hosts) {
    if (2 * std::ranges::count_if(host.plugs, is_in_group) <= std::ssize(host.plugs)) continue;
    const bool keeps_other = count_plugs_as_in(other.leaves, host) > count_plugs_as_in(one.leaves, host);
    for (const auto& [place, leaf] : (keeps_other ? other : one).leaves) host.usual_leaves[place] = leaf;
  }
}

int ports_between(const WiredHost& one, const WiredHost& other) {
  for (const Plug& plug : one.plugs) {
    const auto beside = std::ranges::find(other.plugs, plug.leaf.node, [](const Plug& its) { return its.leaf.node; });
    if (beside != other.plugs.end()) return std::abs(beside->leaf.number - plug.leaf.number);
  }
  return 0;
}

// Of the hosts that agree with half of this one's cables, the nearest by name, and then by port.
const WiredHost* nearest_neighbour(const Hosts& hosts, std::size_t index) {
  constexpr std::size_t kReach = 3;
  const WiredHost& host = hosts[index];
  const WiredHost* nearest = nullptr;
  for (std::size_t distance = 1; distance <= kReach && nearest == nullptr; ++distance) {
    for (const std::size_t at : {index - distance, index + distance}) {
      if (at >= hosts.size() || 2 * count_plugs_as_in(hosts[at].usual_leaves, host) < host.plugs.size()) continue;
      if (nearest == nullptr || ports_between(host, hosts[at]) < ports_between(host, *nearest)) nearest = &hosts[at];
    }
  }
  return nearest;
}

// The leaves of a host with half of its cables in each of two groups are tied. Its name tells where it stands.
void break_ties_by_name(Hosts& hosts) {
  std::map<std::size_t, const WiredHost*> neighbours;
  for (std::size_t index = 0; index < hosts.size(); ++index) {
    if (!hosts[index].usual_leaves.empty()) continue;
    if (const WiredHost* neighbour = nearest_neighbour(hosts, index)) neighbours[index] = neighbour;
  }
  for (const auto& [index, neighbour] : neighbours) hosts[index].usual_leaves = neighbour->usual_leaves;
}

// A host whose cables mostly go to one leaf is cabled by rack, however regular that is.
bool is_spread_over_leaves(const WiredHost& host) {
  Majority<NodeId> leaves;
  for (const auto& [place, leaf] : host.usual_leaves) leaves.add(leaf);
  return leaves.total() > 0 && !leaves.has_most();
}

std::set<std::string> places_cabled_by_rail(const Hosts& hosts) {
  std::map<std::string, Majority<bool>> is_usual;
  Majority<bool> is_spread;
  std::size_t regular = 0;
  std::size_t most_plugs = 0;
  for (const WiredHost& host : hosts) {
    most_plugs = std::max(most_plugs, host.plugs.size());
    for (const Plug& plug : host.plugs) is_usual[plug.place].add(is_in_usual_leaf(host, plug));
    if (host.plugs.size() == 1 && host.usual_leaves.size() == 1) continue;  // its other leaf may be dead
    is_spread.add(is_spread_over_leaves(host));
    regular += std::ranges::all_of(host.plugs, [&](const Plug& plug) { return is_in_usual_leaf(host, plug); }) ? 1 : 0;
  }
  std::set<std::string> places;
  for (const auto& [place, votes] : is_usual) {
    if (votes.is_clear() && votes.leader()) places.insert(place);
  }
  // A few servers with two cables each agree by chance.
  constexpr std::size_t kFewestWithTwoRails = 7;
  const std::size_t rails = std::min(places.size(), most_plugs);  // where leaves name the places, there are many more
  const bool is_beyond_chance =
      rails > 2 || (rails == 2 && regular >= kFewestWithTwoRails && 6 * regular >= 5 * is_spread.total());
  return is_beyond_chance && is_spread.is_clear() && is_spread.leader() ? places : std::set<std::string>();
}

HostFamily family_of(Hosts hosts, const Cluster& cluster) {
  find_usual_leaves(hosts);
  // Either way of a split group is by rail, so the wrong one is overruled only once the rails are known.
  const std::vector<SplitGroup> splits = find_split_groups(hosts, cluster);
  for (const SplitGroup& split : splits) overrule_votes(split.favoured, split.other, hosts);
  HostFamily family{.hosts = std::move(hosts)};
  std::map<std::string, Majority<std::string>> devices;
  for (const WiredHost& host : family.hosts) {
    for (const Plug& plug : host.plugs) devices[plug.place].add(cluster.node(plug.adapter.node).identity.device);
  }
  for (const auto& [place, votes] : devices) {
    if (votes.has_most() && !votes.leader().empty()) family.devices[place] = votes.leader();
  }
  for (const std::string& place : places_cabled_by_rail(family.hosts)) {
    const auto device = family.devices.find(place);
    const bool is_second_port = contains(place, " port ");
    const std::string label = is_named_by_leaf(place) ? "" : place;
    family.rails[place] = device == family.devices.end() || is_second_port ? label : device->second;
  }
  for (const SplitGroup& split : splits) {
    if (split.is_settled) overrule_votes(split.favoured, split.favoured, family.hosts);
  }
  if (family.is_wired_by_rail()) break_ties_by_name(family.hosts);
  return family;
}

// What one family has on a leaf.
struct LeafUse {
  std::set<std::string> places;
  std::size_t plugs = 0;
  const WiredHost* host = nullptr;  // any one of them
};

std::map<NodeId, LeafUse> mark_adapters(const HostFamily& family, RailMarks& marks) {
  std::map<NodeId, LeafUse> uses;
  for (const WiredHost& host : family.hosts) {
    for (const Plug& plug : host.plugs) {
      const auto rail = family.rails.find(plug.place);
      if (rail == family.rails.end() || rail->second.empty()) continue;
      marks.rails.emplace(plug.adapter.node, rail->second);
      if (!is_in_usual_leaf(host, plug)) continue;
      LeafUse& use = uses[plug.leaf.node];
      use.places.insert(plug.place);
      use.host = &host;
      ++use.plugs;
    }
  }
  return uses;
}

// An adapter that names no host is taken to be on its leaf's rail, unless the leaf has more adapters than the other
// rails' leaves: one of them is then a login node's or a server's, and nothing tells which.
void mark_unnamed_adapters(const HostFamily& family, const std::map<NodeId, LeafUse>& uses, const Cluster& cluster,
                           RailMarks& marks) {
  std::map<NodeId, std::vector<Plug>> unnamed;
  for (const auto& [leaf, use] : uses) unnamed[leaf] = unnamed_plugs(cluster, leaf);
  const auto total = [&](NodeId leaf) { return uses.contains(leaf) ? uses.at(leaf).plugs + unnamed[leaf].size() : 0; };
  for (const auto& [leaf, use] : uses) {
    Majority<std::size_t> totals;
    for (const auto& [place, sibling] : use.host->usual_leaves) totals.add(total(sibling));
    if (use.places.size() > 1 || total(leaf) > totals.leader()) continue;
    const std::string& place = *use.places.begin();
    const std::uint32_t model = card_model_of(cluster, use.host->plugs);
    for (const Plug& plug : unnamed[leaf]) {
      if (cluster.node(plug.adapter.node).identity.device_id != model) continue;
      marks.rails.emplace(plug.adapter.node, family.rails.at(place));
      if (family.devices.contains(place)) marks.assumed_devices.emplace(plug.adapter.node, family.devices.at(place));
    }
  }
}

}  // namespace

std::vector<Plug> plugs_of(const Cluster& cluster, const Host& host) {
  std::vector<Plug> plugs;
  for (const NodeId id : host.adapters) {
    const Node& adapter = cluster.node(id);
    if (host.name.empty() || !adapter.is_in_whole_subnet || !adapter.is_host_adapter()) continue;
    for (const Port& port : adapter.ports) {
      const std::optional<PortId> peer = cluster.peer(port);
      if (peer && cluster.node(peer->node).is_switch()) plugs.push_back({port.id, *peer});
    }
  }
  return plugs.size() <= kMostPlugs ? plugs : std::vector<Plug>();
}

std::vector<Plug> unnamed_plugs(const Cluster& cluster, NodeId leaf) {
  std::vector<Plug> plugs;
  for (const Port& port : cluster.node(leaf).ports) {
    const std::optional<PortId> peer = cluster.peer(port);
    if (peer && cluster.node(peer->node).is_host_adapter() && cluster.node(peer->node).identity.host.empty())
      plugs.push_back({*peer, port.id});
  }
  return plugs;
}

std::uint32_t card_model_of(const Cluster& cluster, const std::vector<Plug>& plugs) {
  Majority<std::uint32_t> models;
  for (const Plug& plug : plugs) models.add(cluster.node(plug.adapter.node).identity.device_id);
  return models.leader();
}

bool is_named_by_leaf(const std::string& place) { return place.starts_with(kLeafMark); }

std::vector<HostFamily> find_families(const Cluster& cluster) {
  std::vector<HostFamily> families;
  for (auto& [key, hosts] : hosts_by_name(cluster)) {
    if (std::ranges::none_of(hosts, [](const WiredHost& host) { return host.plugs.size() > 1; })) continue;
    for (Hosts& alike : split_by_kind(std::move(hosts), cluster))
      families.push_back(family_of(std::move(alike), cluster));
  }
  return families;
}

RailMarks mark_rails(const Cluster& cluster, const std::vector<HostFamily>& families) {
  RailMarks marks;
  std::map<NodeId, std::size_t> most_plugs;  // a leaf is called after the family that has most of it
  for (const HostFamily& family : families) {
    const std::map<NodeId, LeafUse> uses = mark_adapters(family, marks);
    mark_unnamed_adapters(family, uses, cluster, marks);
    for (const auto& [leaf, use] : uses) {
      if (use.plugs <= most_plugs[leaf]) continue;
      most_plugs[leaf] = use.plugs;
      std::vector<std::string> names;
      names.reserve(use.places.size());
      for (const std::string& place : use.places) names.push_back(family.rails.at(place));
      std::ranges::sort(names, is_before_by_number);
      marks.rails[leaf] = fmt::format("{}", fmt::join(names, ", "));
    }
  }
  return marks;
}

}  // namespace ibwhy::join
