// Links whose far end does not answer, and links that were in use and are down.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "diagnose/rule.hpp"
#include "diagnose/rules/lost_links.hpp"
#include "diagnose/suspects.hpp"
#include "model/description.hpp"

namespace ibwhy::diagnose {
namespace {

std::map<join::PortId, FarEnd> remembered_peers(const join::Cluster& cluster) {
  std::map<join::PortId, FarEnd> peers;
  for (const View* view : cluster.views()) {
    for (const FormerPeer& former : view->former_peers) {
      const NodeIdentity& identity = former.identity;
      const bool is_switch = identity.type == NodeType::Switch;
      FarEnd far{.end = {.guid = identity.guid,
                         .port = former.port,
                         .name = switch_name_in_description(identity.description),
                         .lid = former.lid},
                 .node = {.type = is_switch ? SuspectType::Switch : SuspectType::Adapter, .guid = identity.guid},
                 .witness = "the subnet administrator"};
      if (is_switch) {
        far.node.name = far.end.name;
      } else {
        far.node.host = host_in_description(identity.description);
        far.node.device = device_in_description(identity.description);
      }
      peers.emplace(join::PortId{cluster.node_of(*view, former.behind.node), former.behind.port}, std::move(far));
    }
  }
  return peers;
}

std::optional<FarEnd> find_far_end(const join::Port& port, const std::map<join::PortId, FarEnd>& remembered,
                                   const Context& context) {
  if (const auto found = remembered.find(port.id); found != remembered.end()) return found->second;
  if (auto far = far_end_in_use(port, context)) return far;
  return far_end_in(context.baseline, context.planned().port(port), "the baseline");
}

Candidate dead_link(const char* symptom, const join::Port& port, const std::string& state,
                    const std::optional<FarEnd>& far, const join::Cluster& cluster) {
  const LinkEnd near = link_end(cluster, port.id);
  Candidate candidate{.symptom = symptom,
                      .suspects = {{.type = SuspectType::Link, .ends = {near}}},
                      .facts = {{describe(near) + " " + state, to_string(port.source())}}};
  if (!far) return candidate;
  candidate.suspects.front().ends.push_back(far->end);
  candidate.facts.push_back({fmt::format("{} has {} there", far->witness, describe(far->end)), ""});
  candidate.details = {{"far_type", std::string(to_string(far->node.type))}, {"far_host", far->node.host}};
  const join::Host* host = far->node.host.empty() ? nullptr : cluster.find_host(far->node.host);
  if (host != nullptr && !join::plugs_of(cluster, *host).empty()) candidate.details.set("far_host_is_up", "yes");
  candidate.relies_on = {far->node};
  if (far->node.type == SuspectType::Adapter) candidate.impairs = {far->node};
  return candidate;
}

std::vector<join::Plug> plugs_in(const join::Cluster& known, const std::string& name) {
  const join::Host* host = known.find_host(name);
  return host != nullptr ? join::plugs_of(known, *host) : std::vector<join::Plug>();
}

// An older input may still show its cables, so it is their ports that tell.
bool has_lost_every_link(const std::string& host, std::size_t lost, const Context& context) {
  const auto is_down = [&](const join::Plug& plug) {
    return context.cluster.port(plug.leaf).status.state == PortState::Down;
  };
  return lost >= plugs_in(context.before, host).size() && std::ranges::all_of(plugs_in(context.cluster, host), is_down);
}

// Each cable stays a candidate of its own, so that the fault of one cannot explain the others.
void mark_hosts_that_are_gone(std::vector<Candidate>& candidates, const Context& context) {
  std::map<std::string, std::vector<Candidate*>> by_host;
  for (Candidate& candidate : candidates) {
    if (candidate.symptom == "link_went_down" && candidate.details.has("far_host"))
      by_host[host_key(candidate.details.text("far_host"))].push_back(&candidate);
  }
  for (const auto& [host, lost] : by_host) {
    if (lost.size() < 2 || !has_lost_every_link(host, lost.size(), context)) continue;
    const bool is_planned =
        std::ranges::any_of(lost, [](const Candidate* link) { return link->confidence.has_value(); });
    for (Candidate* link : lost) {
      link->symptom = "host_links_went_down";
      link->details.set("part_of", host);
      if (is_planned) link->confidence = Confidence::Certain;
    }
  }
}

}  // namespace

void find_dead_links(const Context& context, Results& results) {
  const join::Cluster& cluster = context.cluster;
  const std::map<join::PortId, FarEnd> remembered = remembered_peers(cluster);
  for (const join::Node& node : cluster.nodes()) {
    for (const join::Port& port : node.ports) {
      if (port.status.is_silent) {
        results.add(dead_link("link_silent", port, "has link, and nothing behind it answers",
                              find_far_end(port, remembered, context), cluster));
      }
      // A host's view of its own port is judged with that host.
      const std::optional<FarEnd> far = lost_far_end(port, context);
      if (!far) continue;
      Candidate candidate =
          dead_link("link_went_down", port, fmt::format("is down ({})", to_string(port.status.physical)), far, cluster);
      // Without a baseline, it may have been taken out for good.
      if (far_end_in(context.baseline, context.planned().port(port), "")) candidate.confidence = Confidence::Certain;
      results.add(std::move(candidate));
    }
  }
  mark_hosts_that_are_gone(results.candidates, context);
}

}  // namespace ibwhy::diagnose
