// Hosts that should be in the fabric and are not.
#include <fmt/format.h>

#include <algorithm>

#include "base/strings.hpp"
#include "diagnose/rules/cabling/rail_steps.hpp"
#include "diagnose/rules/cabling/renumbering.hpp"
#include "diagnose/rules/cabling/steps.hpp"
#include "diagnose/suspects.hpp"
#include "join/endpoints.hpp"
#include "model/description.hpp"
#include "model/gap_kinds.hpp"
#include "model/measured.hpp"

namespace ibwhy::diagnose::cabling {
namespace {

bool is_in_fabric(const join::Cluster& cluster, const std::string& name) {
  const join::Host* host = name.empty() ? nullptr : cluster.find_host(name);
  return host != nullptr && std::ranges::any_of(host->adapters, [&](join::NodeId id) {
           return cluster.node(id).aspects.has(Aspect::Nodes);
         });
}

// By host_key. An adapter whose description names no host stands for the host that should be in its place.
std::set<std::string> hosts_of_unnamed_adapters(const Layout& layout, const join::Cluster& cluster) {
  const auto is_unnamed = [&](join::NodeId id) {
    return cluster.node(id).identity.host.empty() && cluster.node(id).aspects.has(Aspect::Nodes);
  };
  std::set<std::string> hosts;
  for (const ExpectedNode& node : layout.nodes) {
    const bool is_there = node.is_matched_by_position || std::ranges::any_of(node.matches, is_unnamed);
    if (is_there && !node.identity.host.empty()) hosts.insert(host_key(node.identity.host));
  }
  return hosts;
}

// An adapter shows in the fabric only through its cable. If the host shows through another, the host is not at fault.
std::optional<Candidate> explain_absence(const Layout& layout, std::size_t index, const ExpectedCable& cable,
                                         bool is_host_there, const join::Cluster& cluster) {
  const ExpectedNode& adapter = layout.nodes[index];
  const ExpectedEnd& far = cable.across_from(index);
  const std::vector<join::NodeId>& neighbours = layout.nodes[far.node].matches;
  if (neighbours.empty() || !cluster.node(neighbours.front()).is_in_whole_subnet) return std::nullopt;
  const std::optional<join::PortId> port = exact_port(layout, far, cluster);
  if (is_silent(find_port(cluster, port))) return std::nullopt;

  const Suspect link = cable_suspect(layout, cable, cluster);
  Candidate candidate{.symptom = "host_missing", .suspects = {absent_suspect(adapter)}, .impairs = {link}};
  if (is_host_there) {
    candidate = {.symptom = "host_cable_missing", .suspects = {link}, .impairs = {absent_suspect(adapter)}};
  }
  candidate.relies_on = candidate.impairs;
  candidate.details.set("node", adapter.identity.host.empty() ? adapter.name : adapter.identity.host);
  candidate.details.set("place", describe(describe_end(layout, far, cluster)));
  candidate.facts.push_back({fmt::format("the baseline has {} at {}", adapter.name, candidate.details.text("place")),
                             to_string(cable.source)});
  if (port) candidate.facts.push_back(state_of(cluster, *port));
  return candidate;
}

struct LostCard {
  const ExpectedNode* adapter = nullptr;
  LinkEnd at_switch;
  std::vector<Fact> facts;
};

// The devices' names are left out of the suspects, since they now lead to sound adapters.
Candidate explain_lost_cards(const std::vector<LostCard>& cards) {
  const NodeIdentity& first = cards.front().adapter->identity;
  Candidate candidate{.symptom = "host_lacks_card", .details = {{"node", first.host}}};
  std::vector<std::string> rails;
  std::vector<std::string> places;
  for (const auto& [adapter, at_switch, facts] : cards) {
    const Suspect card{
        .type = SuspectType::Adapter, .guid = adapter->identity.guid, .host = first.host, .rack = adapter->rack};
    const Suspect cable{.type = SuspectType::Link, .ends = {at_switch}};
    if (std::ranges::count(candidate.suspects, card) == 0) candidate.suspects.push_back(card);
    candidate.suspects.push_back(cable);
    candidate.relies_on.push_back(cable);
    candidate.facts.insert(candidate.facts.end(), facts.begin(), facts.end());
    rails.push_back(expected_name(*adapter));
    places.push_back(describe(at_switch));
  }
  candidate.details.set("lost", describe_rails(rails, rails.size()));
  candidate.details.set("place", listed(places, places.size()));
  candidate.facts.push_back({"its other adapters are there in the same order, under other names", ""});
  if (first.guid) {
    candidate.confidence = Confidence::Certain;
  } else {
    candidate.facts.push_back({"if the host still has all of its cards, their cables were moved along instead", ""});
  }
  return candidate;
}

// To say "healthy" of a host that was chosen with --nodes, it must have been seen.
std::vector<std::string> unseen_chosen_hosts(const Context& context, Results& results) {
  std::vector<std::string> hosts;
  std::vector<std::string> others;
  for (const std::string& name : context.settings.only_hosts) {
    const join::Endpoint endpoint = join::find_endpoint(context.cluster, name);
    if (!endpoint.ports.empty()) continue;
    if (endpoint.is_host && !is_ip_address(endpoint.name) && !is_in_fabric(context.cluster, endpoint.name)) {
      hosts.push_back(endpoint.name);
    } else {
      others.push_back(name);
    }
  }
  if (!others.empty()) results.gaps.push_back(make_gap<GapKind::EndpointsUnknown>({}, others));
  return hosts;
}

// With no view of the fabric, the hosts' own answers are all there is to count.
void note_unheard_hosts(const Context& context, Results& results) {
  const join::Cluster& cluster = context.cluster;
  if (context.settings.expected_hosts.empty()) return;
  if (std::ranges::none_of(cluster.hosts(), [](const auto& host) { return !host.second.views.empty(); })) {
    results.not_checked.push_back(make_gap<GapKind::ExpectedHostsNeedFabric>());
    return;
  }
  std::vector<std::string> unheard = context.settings.expected_hosts;
  std::erase_if(unheard, [&](const std::string& name) { return cluster.find_host(name) != nullptr; });
  if (unheard.empty()) return;
  // One host's own check is not expected to see the others, whatever the site's configuration lists.
  std::vector<Gap>& list = cluster.hosts().size() > 1 ? results.gaps : results.not_checked;
  list.push_back(make_gap<GapKind::ExpectedHostsUnseen>({}, unheard.size(), unheard));
}

}  // namespace

std::set<std::string> hosts_behind_silent_ports(const join::Cluster& cluster) {
  std::set<std::string> hosts;
  for (const View* view : cluster.views()) {
    for (const FormerPeer& former : view->former_peers)
      hosts.insert(host_key(host_in_description(former.identity.description)));
  }
  return hosts;
}

std::size_t count_unnamed_adapters(const join::Cluster& cluster) {
  return std::ranges::count_if(
      cluster.nodes(), [](const join::Node& node) { return node.is_host_adapter() && node.identity.host.empty(); });
}

void find_absent_hosts(const Layout& layout, const join::Cluster& cluster, Accounted& accounted, Results& results) {
  const std::set<std::string> unnamed = hosts_of_unnamed_adapters(layout, cluster);
  accounted.hosts.insert(unnamed.begin(), unnamed.end());
  std::set<std::string> reported;
  std::map<std::string, std::vector<LostCard>> lost_cards;  // by host
  for (std::size_t index = 0; index < layout.nodes.size(); ++index) {
    const ExpectedNode& node = layout.nodes[index];
    if (!node.matches.empty() || node.is_switch()) continue;
    const std::string host = host_key(node.identity.host);
    accounted.hosts.insert(host);
    const bool is_host_there = unnamed.contains(host) || is_in_fabric(cluster, node.identity.host);
    for (const std::size_t cable : node.cables) {
      std::optional<Candidate> candidate = explain_absence(layout, index, layout.cables[cable], is_host_there, cluster);
      if (!candidate) continue;
      if (node.is_on_renumbered_host) {
        const LinkEnd at_switch = describe_end(layout, layout.cables[cable].across_from(index), cluster);
        lost_cards[host].push_back({&node, at_switch, std::move(candidate->facts)});
        continue;
      }
      if (candidate->symptom == "host_missing" && !host.empty()) {
        if (!reported.insert(host).second) continue;  // one host, however many adapters it has
        candidate->impairs.push_back(host_suspect(node.identity.host));
      }
      results.add(std::move(*candidate));
    }
  }
  for (const auto& [host, cards] : lost_cards) results.add(explain_lost_cards(cards));
}

void find_expected_hosts(const Context& context, const Accounted& accounted, Results& results) {
  const join::Cluster& cluster = context.cluster;
  if (context.settings.expected_hosts.empty() && context.settings.only_hosts.empty()) return;
  const auto list =
      std::ranges::find_if(cluster.views(), [](const View* view) { return aspects_of(*view).has(Aspect::Nodes); });
  if (list == cluster.views().end()) {
    note_unheard_hosts(context, results);
    return;
  }
  std::vector<std::string> expected = unseen_chosen_hosts(context, results);
  expected.insert(expected.end(), context.settings.expected_hosts.begin(), context.settings.expected_hosts.end());
  // A host behind a silent port is the fault of that link.
  std::set<std::string> known = hosts_behind_silent_ports(cluster);
  known.insert(accounted.hosts.begin(), accounted.hosts.end());
  const std::size_t unnamed = count_unnamed_adapters(cluster);
  std::erase_if(expected, [&](const std::string& host) {
    return is_in_fabric(cluster, host) || !known.insert(host_key(host)).second;
  });
  // Where most adapters name no host, and all of these can be among them, nothing shows that one is missing.
  const auto adapters = static_cast<std::size_t>(std::ranges::count_if(cluster.nodes(), &join::Node::is_host_adapter));
  if (!expected.empty() && expected.size() <= unnamed && 2 * unnamed > adapters) {
    results.gaps.push_back(make_gap<GapKind::ExpectedHostsMayBeUnnamed>({}, expected.size(), expected, unnamed));
    return;
  }
  for (const std::string& host : expected) {
    Candidate candidate{.symptom = "host_missing",
                        .suspects = {host_suspect(host)},
                        .details = {{"node", host}},
                        .aspect = Aspect::Nodes};
    candidate.facts.push_back({host + " is expected, and no adapter in the fabric bears its name", (*list)->source});
    if (unnamed > 0) {
      candidate.confidence = Confidence::Possible;
      candidate.facts.push_back(
          {fmt::format("it may be among {} whose description names no host", counted(unnamed, "adapter")),
           (*list)->source});
    }
    results.add(std::move(candidate));
  }
}

}  // namespace ibwhy::diagnose::cabling
