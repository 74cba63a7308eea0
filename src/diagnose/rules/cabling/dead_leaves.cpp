// A rail that all the hosts of a group lack is one fault: its leaf.
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "base/hostlist.hpp"
#include "base/strings.hpp"
#include "diagnose/rules/cabling/rail_steps.hpp"
#include "diagnose/suspects.hpp"
#include "join/card_numbers.hpp"
#include "model/description.hpp"

namespace ibwhy::diagnose::cabling {
namespace {

using join::NodeId;
using join::WiredHost;

constexpr std::size_t kFewestBehindALeaf = 3;

// The hosts of one group, and what they lack on one leaf.
struct Outage {
  std::vector<const WiredHost*> hosts;
  std::set<std::string> places;  // none if no host has the rail
  std::set<std::string> devices;
  const OddHost* first = nullptr;  // likewise
  bool needs_traces = false;
};

std::optional<NodeId> usual_leaf(const WiredHost& host, const std::string& place) {
  const auto found = host.usual_leaves.find(place);
  return found == host.usual_leaves.end() ? std::nullopt : std::optional(found->second);
}

std::set<NodeId> rail_leaves(const WiredHost& host, const join::HostFamily& family) {
  std::set<NodeId> leaves;
  for (const auto& [place, leaf] : host.usual_leaves) {
    if (family.rails.contains(place)) leaves.insert(leaf);
  }
  return leaves;
}

// By a leaf that the group has left, and the leaf that a whole group has for these places.
std::map<std::pair<NodeId, NodeId>, Outage> outages_of_known_rails(const RailSurvey& survey) {
  std::map<std::pair<NodeId, NodeId>, Outage> outages;
  for (const OddHost& odd : survey.odd_hosts) {
    const std::set<NodeId> left = rail_leaves(*odd.host, survey.family);
    for (const Lack& lack : odd.lacks) {
      const std::optional<NodeId> model = usual_leaf(*odd.model, lack.place);
      if (lack.leaf || !model || left.empty() || !survey.family.rails.contains(lack.place)) continue;
      Outage& outage = outages.try_emplace({*left.begin(), *model}, Outage{.first = &odd}).first->second;
      if (outage.hosts.empty() || outage.hosts.back() != odd.host) outage.hosts.push_back(odd.host);
      outage.places.insert(lack.place);
      outage.devices.insert(device_at(survey.family, lack.place));
      outage.needs_traces |= odd.intent == Intent::Likely;
    }
  }
  return outages;
}

// A device that a job has listed as active on one of these hosts, if it is the only one that the fabric lacks.
std::set<std::string> listed_and_absent(const std::vector<const WiredHost*>& hosts, const RailSurvey& survey) {
  std::set<std::string> names;
  for (const WiredHost* host : hosts) names.insert(host_key(host->name));
  std::set<std::string> devices;
  for (const Observation* seen : survey.context.cluster.observations()) {
    if (seen->fields.has("devices") && names.contains(host_key(seen->fields.text("host"))))
      devices.merge(join::parse_device_list(seen->fields.text("devices")).infiniband);
  }
  for (const auto& [place, device] : survey.family.devices) devices.erase(device);
  return devices.size() == 1 ? devices : std::set<std::string>();
}

// Groups that are one leaf short of a power of two, where no name tells which: in a family of one group, or where
// descriptions name only the host.
std::vector<Outage> outages_of_unknown_rails(const RailSurvey& survey) {
  std::map<std::set<NodeId>, std::vector<const WiredHost*>> groups;
  for (const WiredHost& host : survey.family.hosts) groups[rail_leaves(host, survey.family)].push_back(&host);
  const bool has_no_labels = join::is_named_by_leaf(survey.family.rails.begin()->first);
  std::vector<Outage> outages;
  for (const auto& [leaves, hosts] : groups) {
    const std::size_t whole = leaves.size() + 1;
    if (whole <= 2 || !std::has_single_bit(whole)) continue;
    const bool has_whole_group =
        std::ranges::any_of(groups, [&](const auto& other) { return other.first.size() == whole; });
    if (groups.size() > 1 && !(has_no_labels && has_whole_group)) continue;
    Outage& outage = outages.emplace_back(Outage{.hosts = hosts, .devices = listed_and_absent(hosts, survey)});
    outage.needs_traces = !has_whole_group && (outage.devices.empty() || leaves.size() < 4);
  }
  return outages;
}

LeafGroups leaves_around(const Outage& outage, const RailSurvey& survey) {
  const join::Cluster& cluster = survey.context.cluster;
  LeafGroups groups;
  for (const auto& [place, leaf] : outage.hosts.front()->usual_leaves) {
    const std::optional<NodeId> model =
        outage.first != nullptr ? usual_leaf(*outage.first->model, place) : std::nullopt;
    const bool is_known = std::ranges::count(groups.left, &cluster.node(leaf)) > 0;
    if (is_known || !survey.family.rails.contains(place) || (outage.first != nullptr && !model)) continue;
    groups.left.push_back(&cluster.node(leaf));
    if (model) groups.models.push_back(&cluster.node(*model));
  }
  if (outage.first != nullptr)
    groups.model_of_absent = &cluster.node(*usual_leaf(*outage.first->model, *outage.places.begin()));
  return groups;
}

// Hosts of another family on the same leaves show whether the group has one more.
bool has_leaf_after_all(const Outage& outage, const LeafGroups& groups, const join::Cluster& cluster) {
  std::set<NodeId> left;
  for (const join::Node* leaf : groups.left) left.insert(leaf->id);
  const std::size_t usual = outage.first != nullptr ? outage.first->model->plugs.size() : left.size() + 1;
  std::set<const join::Host*> whole;
  for (const join::Port& port : groups.left.front()->ports) {
    const std::optional<join::PortId> peer = cluster.peer(port);
    const join::Host* host = peer ? cluster.find_host(cluster.node(peer->node).identity.host) : nullptr;
    if (host == nullptr) continue;
    const std::vector<join::Plug> plugs = join::plugs_of(cluster, *host);
    const auto is_in_subnet = [&](const join::Plug& plug) { return cluster.port(plug.leaf).subnet == port.subnet; };
    if (std::cmp_greater_equal(std::ranges::count_if(plugs, is_in_subnet), usual)) whole.insert(host);
  }
  return whole.size() >= kFewestBehindALeaf;
}

std::set<NodeId> switches_next_to(const join::Node& node, const join::Cluster& cluster) {
  std::set<NodeId> neighbours;
  for (const join::Port& port : node.ports) {
    const std::optional<join::PortId> peer = cluster.peer(port);
    if (peer && cluster.node(peer->node).is_switch()) neighbours.insert(peer->node);
  }
  return neighbours;
}

// A switch that hangs on the same spines as this leaf, is named like it, and has no host.
const join::Node* twin_without_hosts(const join::Node& leaf, const join::Cluster& cluster) {
  const std::set<NodeId> spines = switches_next_to(leaf, cluster);
  if (spines.empty()) return nullptr;
  std::vector<const join::Node*> twins;
  for (const NodeId id : switches_next_to(cluster.node(*spines.begin()), cluster)) {
    const join::Node& other = cluster.node(id);
    const bool is_named_alike = name_family(other.identity.description) == name_family(leaf.identity.description);
    if (other.tier > leaf.tier && is_named_alike && switches_next_to(other, cluster) == spines) twins.push_back(&other);
  }
  return twins.size() == 1 ? twins.front() : nullptr;
}

void add_hosts(const Outage& outage, const RailSurvey& survey, Candidate& candidate) {
  std::vector<std::string> hosts;
  for (const WiredHost* host : outage.hosts) {
    hosts.push_back(host->name);
    for (const std::string& device : outage.devices.empty() ? std::set<std::string>{""} : outage.devices)
      candidate.impairs.push_back({.type = SuspectType::Adapter, .host = host->name, .device = device});
  }
  std::vector<std::string> rails(outage.devices.begin(), outage.devices.end());
  if (!outage.places.empty()) rails.clear();
  for (const std::string& place : outage.places) rails.push_back(rail_name(survey.family, place));
  const std::string lost = describe_rails(rails, std::max<std::size_t>(rails.size(), 1));
  candidate.details.set("lost", lost);
  candidate.details.set("group", fold_hostlist(hosts));
  const std::string others =
      outage.first == nullptr
          ? fmt::format("they are on {}", counted(rail_leaves(*outage.hosts.front(), survey.family).size(), "switch"))
          : fmt::format("{} lack nothing", counted(outage.first->complete_hosts, "similar host"));
  const join::Node& adapter = survey.context.cluster.node(outage.hosts.front()->plugs.front().adapter.node);
  candidate.facts.push_back({fmt::format("{} ({}) share their leaves, and all lack {}; {}",
                                         counted(hosts.size(), "host"), fold_hostlist(hosts), lost, others),
                             adapter.newest_view().source});
}

void add_spine_ports(const std::vector<join::PortId>& ports, const join::Cluster& cluster, Candidate& candidate) {
  std::vector<std::string> names;
  for (const join::PortId port : ports) {
    names.push_back(describe(link_end(cluster, port)));
    candidate.impairs.push_back(link_suspect(cluster, port));
    if (is_silent(find_port(cluster, port))) candidate.symptom = "rail_leaf_silent";
  }
  if (ports.empty()) return;
  candidate.details.set("uplinks", listed(names));
  candidate.facts.push_back({fmt::format("nothing answers at {}, where its uplinks belong", listed(names)),
                             cluster.node(ports.front().node).newest_view().source});
}

// Returns whether these hosts need no finding of their own.
bool report_outage(const Outage& outage, const RailSurvey& survey, Results& results) {
  const join::Cluster& cluster = survey.context.cluster;
  const LeafGroups groups = leaves_around(outage, survey);
  if (outage.hosts.size() < kFewestBehindALeaf || groups.left.empty() || has_leaf_after_all(outage, groups, cluster))
    return false;
  const AbsentLeaf absent = trace_absent_leaf(groups, cluster);
  if (outage.needs_traces && !absent.has_left_traces) return false;
  const WiredHost& host = *outage.hosts.front();
  const std::size_t planned = survey.accounted.cables_of(host.name).size();
  const auto is_behind_switch = [&](const WiredHost* one) {
    return survey.accounted.behind_switches.contains(host_key(one->name));
  };
  if (planned > host.plugs.size() || std::ranges::all_of(outage.hosts, is_behind_switch)) return true;

  Candidate candidate{.symptom = "rail_leaf_missing"};
  add_hosts(outage, survey, candidate);
  if (const join::Node* bare = absent.name.empty() ? twin_without_hosts(*groups.left.front(), cluster) : nullptr) {
    candidate.symptom = "rail_leaf_has_no_hosts";
    candidate.suspects = {node_suspect(*bare)};
  } else {
    const std::string name =
        absent.name.empty() ? fmt::format("for {} beside {}", candidate.details.text("lost"), groups.left.front()->name)
                            : absent.name;
    candidate.suspects = {{.type = SuspectType::Switch, .name = name}};
    if (!absent.name.empty()) candidate.facts.push_back({"the names of the other leaves point to " + name, ""});
    add_spine_ports(absent.ports, cluster, candidate);
  }
  if (planned == host.plugs.size()) defer_to_baseline(candidate);
  results.add(std::move(candidate));
  return true;
}

}  // namespace

void find_dead_leaves(RailSurvey& survey, Results& results) {
  if (!survey.family.is_wired_by_rail()) return;
  std::set<std::pair<const WiredHost*, std::string>> explained;
  for (const auto& [leaves, outage] : outages_of_known_rails(survey)) {
    if (!report_outage(outage, survey, results)) continue;
    for (const WiredHost* host : outage.hosts) {
      for (const std::string& place : outage.places) explained.emplace(host, place);
    }
  }
  for (const Outage& outage : outages_of_unknown_rails(survey)) report_outage(outage, survey, results);
  for (OddHost& odd : survey.odd_hosts)
    std::erase_if(odd.lacks, [&](const Lack& lack) { return explained.contains({odd.host, lack.place}); });
}

}  // namespace ibwhy::diagnose::cabling
