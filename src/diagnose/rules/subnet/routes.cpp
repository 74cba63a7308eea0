// Black holes, forwarding loops and credit loops in the unicast tables.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/strings.hpp"
#include "diagnose/rules/adaptive.hpp"
#include "diagnose/rules/subnet/route_survey.hpp"
#include "diagnose/suspects.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::diagnose {
namespace {

void name_destinations(const std::vector<Lid>& lids, const join::Cluster& cluster, Candidate& candidate) {
  constexpr std::size_t kMostNames = 4;
  std::vector<std::string> names(lids.size());
  for (std::size_t index = 0; index < lids.size() && index <= kMostNames; ++index) {
    names[index] = fmt::format("{} (LID {})", cluster.node(cluster.ports_with_lid(lids[index]).front().node).name,
                               lids[index].value);
  }
  candidate.details.set("destinations", listed(names, kMostNames));
  candidate.details.set("destination_lid", std::uint64_t{lids.front().value});
}

Candidate black_hole(const join::Node& node, const RouteSurvey::DeadEnd& dead_end, const join::Cluster& cluster) {
  Candidate candidate{.symptom = "route_dead_end"};
  candidate.suspects = {node_suspect(node)};
  candidate.details.set("lid", std::uint64_t{node.lid().value});
  name_destinations(dead_end.destinations, cluster, candidate);
  std::vector<std::string> ways;
  for (const int exit : dead_end.exits) {
    const join::Port* port = node.find_port(exit);
    const bool is_live = port != nullptr && port->link && port->status.state != PortState::Down;
    if (exit == ForwardingTable::kNoRoute || exit == 0) {
      ways.emplace_back("no entry");
    } else {
      ways.push_back(
          fmt::format("{}, which leads to {}", describe_port(node, exit), is_live ? "another host" : "nothing"));
      if (!is_live) candidate.relies_on.push_back(link_suspect(cluster, join::PortId{node.id, exit}));
    }
  }
  // One dead port explains only the entries that name it.
  if (candidate.relies_on.size() < ways.size()) candidate.relies_on.clear();
  candidate.facts = {{fmt::format("for {}, {} has {}", candidate.details.text("destinations"), node.name, listed(ways)),
                      to_string(node.source())}};
  return candidate;
}

Candidate forwarding_loop(const std::set<join::LinkId>& links, const std::vector<Lid>& lids,
                          const join::Cluster& cluster) {
  Candidate candidate{.symptom = "route_loop"};
  name_destinations(lids, cluster, candidate);
  for (const join::LinkId id : links) {
    const join::Link& link = cluster.link(id);
    candidate.suspects.push_back(link_suspect(cluster, link));
    for (const join::PortId end : link.ends) {
      if (cluster.node(end.node).exit_port(lids.front()) != end.number) continue;
      candidate.facts.push_back({fmt::format("{} sends LID {} out of {}, to {}", cluster.node(end.node).name,
                                             lids.front().value, describe_port(cluster.node(end.node), end.number),
                                             cluster.node(link.across_from(end).node).name),
                                 to_string(cluster.node(end.node).source())});
    }
  }
  return candidate;
}

Candidate credit_loop(const std::vector<Channel>& cycle, const Context& context) {
  const join::Cluster& cluster = context.cluster;
  Candidate candidate{.symptom = "credit_loop"};
  std::vector<std::string> hops;
  bool has_one_lane = true;
  RoutingMode routing;
  for (const Channel channel : cycle) {
    const join::PortId sender = sender_of(cluster, channel);
    candidate.suspects.push_back(link_suspect(cluster, sender));
    hops.push_back(describe(link_end(cluster, sender)));
    has_one_lane = has_one_lane && cluster.port(sender).status.virtual_lanes == 1;
    if (!routing.is_adaptive) routing = routing_mode_of(context, cluster.node(sender.node));
  }
  candidate.details.set("links", std::uint64_t{cycle.size()});
  candidate.facts = {{fmt::format("routes between hosts chain these exits into a ring: {}", fmt::join(hops, " -> ")),
                      to_string(cluster.node(sender_of(cluster, cycle.front()).node).source())}};
  if (!has_one_lane)
    candidate.facts.push_back(
        {"unproven: several virtual lanes may be in use, and a routing engine can break such a ring by lane", ""});
  if (routing.is_adaptive)
    candidate.facts.push_back({fmt::format("unproven: {}, from other tables", describe_adaptive(routing.basis)), ""});
  if (candidate.facts.size() > 1) candidate.confidence = Confidence::Possible;
  return candidate;
}

}  // namespace

void find_route_faults(const Context& context, Results& results) {
  const join::Cluster& cluster = context.cluster;
  if (!cluster.aspects().has(Aspect::Tables)) return;
  if (cluster.links().empty()) {
    results.not_checked.push_back(make_gap<GapKind::RoutesNeedTopology>());
    return;
  }
  const RouteSurvey survey = survey_routes(cluster);
  for (const auto& [node, dead_end] : survey.dead_ends) results.add(black_hole(cluster.node(node), dead_end, cluster));
  for (const auto& [links, lids] : survey.loops) results.add(forwarding_loop(links, lids, cluster));
  for (const auto& cycle : find_credit_loops(cluster, survey)) results.add(credit_loop(cycle, context));

  if (!cluster.aspects().has(Aspect::Routes)) return;
  if (survey.unread_entries > 0)
    results.not_checked.push_back(make_gap<GapKind::RoutesWithUnknownEntries>({}, survey.unread_entries));
  if (may_route_adaptively(context)) results.not_checked.push_back(make_gap<GapKind::AdaptiveRoutingTables>());
}

}  // namespace ibwhy::diagnose
