// A rail that all the hosts of a group lack is one fault: its leaf.
#include <fmt/format.h>

#include <algorithm>

#include "base/hostlist.hpp"
#include "base/strings.hpp"
#include "diagnose/rules/cabling/outages.hpp"
#include "diagnose/rules/cabling/rail_steps.hpp"
#include "diagnose/suspects.hpp"
#include "model/description.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::diagnose::cabling {
namespace {

using join::NodeId;
using join::WiredHost;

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

// The leaf itself, if it is there after all and has no host.
const join::Node* bare_leaf(const Outage& outage, const join::Cluster& cluster) {
  if (outage.absent.name.empty()) return twin_without_hosts(*outage.left.front(), cluster);
  return node_called(outage.absent.name, cluster);
}

std::string lost_rails_of(const Outage& outage, const join::HostFamily& family) {
  std::vector<std::string> rails(outage.devices.begin(), outage.devices.end());
  if (!outage.places.empty()) rails.clear();
  for (const std::string& place : outage.places) rails.push_back(rail_name(family, place));
  return describe_rails(rails, std::max(rails.size(), outage.leaves));
}

void add_hosts(const Outage& outage, const RailSurvey& survey, Candidate& candidate) {
  std::vector<std::string> hosts;
  for (const WiredHost* host : outage.hosts) {
    hosts.push_back(host->name);
    for (const std::string& device : outage.devices.empty() ? std::set<std::string>{""} : outage.devices)
      candidate.impairs.push_back({.type = SuspectType::Adapter, .host = host->name, .device = device});
  }
  const std::string lost = lost_rails_of(outage, survey.family);
  candidate.details.set("lost", lost);
  candidate.details.set("group", fold_hostlist(hosts));
  const std::string others = outage.places.empty()
                                 ? fmt::format("they are on {}", counted(outage.left.size(), "switch"))
                                 : fmt::format("{} in other groups do not", counted(outage.owners, "similar host"));
  const join::Node& adapter = survey.context.cluster.node(outage.hosts.front()->plugs.front().adapter.node);
  candidate.facts.push_back(
      {fmt::format("{} ({}) share their leaves, and {} lack {}; {}", counted(hosts.size(), "host"),
                   fold_hostlist(hosts), outage.is_shown ? "all" : "may", lost, others),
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

// A leaf with no name goes by its rail, or else by its first uplink, so that two of one group stay two.
std::string stand_in_name(const Outage& outage, const Candidate& candidate, const join::Cluster& cluster) {
  if (outage.places.empty() && !outage.absent.ports.empty())
    return "at " + describe(link_end(cluster, outage.absent.ports.front()));
  return fmt::format("for {} beside {}", candidate.details.text("lost"), outage.left.front()->name);
}

void add_leaf(const Outage& outage, const join::Cluster& cluster, Candidate& candidate) {
  if (const join::Node* bare = bare_leaf(outage, cluster)) {
    candidate.symptom = "rail_leaf_has_no_hosts";
    candidate.suspects = {node_suspect(*bare)};
    return;
  }
  const std::string& name = outage.absent.name;
  candidate.suspects = {
      {.type = SuspectType::Switch, .name = name.empty() ? stand_in_name(outage, candidate, cluster) : name}};
  if (!name.empty()) candidate.facts.push_back({"the names of the other leaves point to " + name, ""});
  add_spine_ports(outage.absent.ports, cluster, candidate);
}

// The rail may be there, on a leaf whose adapters name no host.
bool may_be_unnamed(const Outage& outage, const join::Cluster& cluster) {
  const auto has_that_many = [&](const join::Node& node) {
    return node.is_switch() && join::unnamed_plugs(cluster, node.id).size() >= outage.hosts.size();
  };
  if (const join::Node* bare = bare_leaf(outage, cluster)) return has_that_many(*bare);
  return outage.absent.name.empty() && outage.absent.ports.empty() &&
         std::ranges::any_of(cluster.nodes(), has_that_many);
}

void report_outage(const Outage& outage, const RailSurvey& survey, Results& results) {
  const WiredHost& host = *outage.hosts.front();
  const std::size_t planned = survey.accounted.cables_of(host.name).size();
  const auto is_behind_switch = [&](const WiredHost* one) {
    return survey.accounted.behind_switches.contains(host_key(one->name));
  };
  if (planned > host.plugs.size() || std::ranges::all_of(outage.hosts, is_behind_switch)) return;
  // The operator's word on the number of ports takes the place of a doubt.
  if (!outage.is_shown && (planned > 0 || survey.context.settings.expected_ports.is_given())) return;
  if (may_be_unnamed(outage, survey.context.cluster)) {
    results.not_checked.push_back(make_gap<GapKind::RailsNeedHostNames>({}, outage.hosts.size()));
    return;
  }

  Candidate candidate{.symptom = "rail_leaf_missing"};
  add_hosts(outage, survey, candidate);
  add_leaf(outage, survey.context.cluster, candidate);
  if (!outage.is_shown) {
    candidate.symptom = "rail_leaf_may_be_missing";
    candidate.details.set("node", host.name);
    candidate.details.set("leaves", counted(outage.left.size(), "switch"));
    candidate.is_by_design = true;
  }
  if (planned == host.plugs.size()) defer_to_baseline(candidate);
  results.add(std::move(candidate));
}

}  // namespace

void find_dead_leaves(RailSurvey& survey, Results& results) {
  std::set<std::pair<const WiredHost*, std::string>> explained;
  for (const Outage& outage : find_outages(survey)) {
    report_outage(outage, survey, results);
    for (const WiredHost* host : outage.hosts) {
      for (const std::string& place : outage.places) explained.emplace(host, place);
    }
  }
  for (OddHost& odd : survey.odd_hosts)
    std::erase_if(odd.lacks, [&](const Lack& lack) { return explained.contains({odd.host, lack.place}); });
}

}  // namespace ibwhy::diagnose::cabling
