// Switches that are gone or hung. Each is one fault, whatever hangs behind it.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/hostlist.hpp"
#include "base/strings.hpp"
#include "diagnose/rules/cabling/steps.hpp"
#include "diagnose/suspects.hpp"
#include "model/description.hpp"
#include "model/devices.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::diagnose::cabling {
namespace {

using join::PortId;

// A switch behind one cable may be sound, and the cable at fault.
void doubt_if_seen_from_one_port(const std::vector<PortId>& ports, const join::Cluster& cluster, Candidate& candidate) {
  if (ports.size() != 1) return;
  candidate.confidence = Confidence::Possible;
  candidate.suspects.push_back(link_suspect(cluster, ports.front()));
}

void add_neighbours(const std::vector<PortId>& ports, const join::Cluster& cluster, Accounted& accounted,
                    Candidate& candidate) {
  constexpr std::size_t kMostFacts = 4;
  std::size_t shown = 0;
  for (const PortId port : ports) {
    accounted.ports.insert(port);
    const join::Port* read = find_port(cluster, port);
    if (read == nullptr || !read->link) candidate.impairs.push_back(link_suspect(cluster, port));
    if (is_silent(read)) continue;  // a fault of its own, which this one will explain
    if (shown++ < kMostFacts) candidate.facts.push_back(state_of(cluster, port));
  }
  if (shown > kMostFacts) candidate.explains.push_back(counted(shown, "link") + " to it");
  doubt_if_seen_from_one_port(ports, cluster, candidate);
}

void explain_adapters_behind(std::size_t adapters, const std::vector<std::string>& hosts, Candidate& candidate) {
  if (adapters == 0) return;
  const std::string names = hosts.empty() ? "" : fmt::format(" ({})", fold_hostlist(hosts));
  candidate.explains.push_back(fmt::format("{} behind it{}", counted(adapters, "adapter"), names));
}

class AbsentSwitches {
 public:
  AbsentSwitches(const Layout& layout, const join::Cluster& cluster, Accounted& accounted)
      : layout_(layout), cluster_(cluster), accounted_(accounted), is_placed_(layout.nodes.size()) {}

  void run(Results& results) {
    // Those next to a node that answers are the faults, and claim the rest between them.
    std::vector<std::size_t> at_edge;
    for (std::size_t index = 0; index < layout_.nodes.size(); ++index) {
      if (is_absent(index) && layout_.nodes[index].is_switch() && borders_on_fabric(index)) at_edge.push_back(index);
    }
    for (const std::size_t index : at_edge) is_placed_[index] = true;
    for (const std::size_t index : at_edge) report(index, claim_behind(index), results);

    std::size_t elsewhere = 0;
    for (std::size_t index = 0; index < layout_.nodes.size(); ++index) {
      if (!is_absent(index) || is_placed_[index] || !layout_.nodes[index].is_switch()) continue;
      is_placed_[index] = true;
      const std::vector<std::size_t> behind = claim_behind(index);
      // A plan of host cables alone leaves each leaf on an island. Several switches are another fabric.
      const auto is_switch = [&](std::size_t node) { return layout_.nodes[node].is_switch(); };
      const auto switches = static_cast<std::size_t>(std::ranges::count_if(behind, is_switch));
      if (switches == 0) report(index, behind, results);
      if (switches > 0) elsewhere += switches + 1;
    }
    if (elsewhere > 0) {
      results.gaps.push_back(
          make_gap<GapKind::BaselineSwitchesElsewhere>({layout_.cables.front().source.name}, elsewhere));
    }
  }

 private:
  bool is_absent(std::size_t index) const { return layout_.nodes[index].matches.empty(); }

  bool is_reached(std::size_t index) const {
    return !is_absent(index) && cluster_.node(layout_.nodes[index].matches.front()).is_in_whole_subnet;
  }

  bool borders_on_fabric(std::size_t index) const {
    return std::ranges::any_of(layout_.nodes[index].cables, [&](std::size_t cable) {
      return is_reached(layout_.cables[cable].across_from(index).node);
    });
  }

  // The absent nodes that can be reached from this one. Adapters pass nothing on.
  std::vector<std::size_t> claim_behind(std::size_t first) {
    std::vector<std::size_t> claimed{first};
    for (std::size_t next = 0; next < claimed.size(); ++next) {
      const std::size_t index = claimed[next];
      if (!layout_.nodes[index].is_switch()) continue;
      for (const std::size_t cable : layout_.nodes[index].cables) {
        const std::size_t neighbour = layout_.cables[cable].across_from(index).node;
        if (!is_absent(neighbour) || is_placed_[neighbour]) continue;
        is_placed_[neighbour] = true;
        claimed.push_back(neighbour);
      }
    }
    claimed.erase(claimed.begin());
    return claimed;
  }

  std::vector<PortId> ports_towards(std::size_t index) const {
    std::vector<PortId> ports;
    for (const std::size_t cable : layout_.nodes[index].cables) {
      const auto port = exact_port(layout_, layout_.cables[cable].across_from(index), cluster_);
      if (port) ports.push_back(*port);
    }
    return ports;
  }

  void add_victims(const std::vector<std::size_t>& behind, Candidate& candidate) {
    std::vector<std::string> hosts;
    std::vector<std::string> switches;
    std::size_t adapters = 0;
    for (const std::size_t index : behind) {
      const ExpectedNode& node = layout_.nodes[index];
      candidate.impairs.push_back(absent_suspect(node));
      if (node.is_switch()) {
        switches.push_back(node.name);
        continue;
      }
      ++adapters;
      if (!node.identity.host.empty()) hosts.push_back(node.identity.host);
      accounted_.hosts.insert(host_key(node.identity.host));
      accounted_.behind_switches.insert(host_key(node.identity.host));
    }
    explain_adapters_behind(adapters, hosts, candidate);
    if (!switches.empty()) {
      candidate.explains.push_back(
          fmt::format("{} behind it ({})", counted(switches.size(), "switch"), listed(switches)));
    }
  }

  void report(std::size_t index, const std::vector<std::size_t>& behind, Results& results) {
    const ExpectedNode& node = layout_.nodes[index];
    const std::vector<PortId> ports = ports_towards(index);
    if (std::ranges::any_of(ports, [&](PortId port) { return accounted_.ports.contains(port); })) return;
    const bool has_link = std::ranges::any_of(ports, [&](PortId port) { return is_silent(find_port(cluster_, port)); });
    Candidate candidate{.symptom = has_link ? "switch_silent" : "switch_missing", .suspects = {absent_suspect(node)}};
    candidate.facts.push_back(
        {fmt::format("{} should be there, with {}", node.name, counted(node.cables.size(), "cable")),
         to_string(node.source)});
    add_neighbours(ports, cluster_, accounted_, candidate);
    add_victims(behind, candidate);
    if (ports.empty()) candidate.confidence = Confidence::Likely;
    results.add(std::move(candidate));
  }

  const Layout& layout_;
  const join::Cluster& cluster_;
  Accounted& accounted_;
  std::vector<bool> is_placed_;
};

struct RememberedSwitch {
  const NodeIdentity* identity = nullptr;
  std::string source;
  std::set<PortId> ports;
};

void add_remembered_hosts(const std::set<PortId>& ports, const join::Cluster& cluster, Candidate& candidate) {
  std::vector<std::string> hosts;
  std::size_t adapters = 0;
  for (const View* view : cluster.views()) {
    for (const auto& [behind, identity, port, lid] : view->former_peers) {
      if (identity.type != NodeType::Adapter || is_aggregation_node(identity)) continue;
      if (!ports.contains({cluster.node_of(*view, behind.node), behind.port})) continue;
      ++adapters;
      const std::string host = host_in_description(identity.description);
      if (!host.empty()) hosts.push_back(host);
      candidate.impairs.push_back({.type = SuspectType::Adapter, .guid = identity.guid, .host = host});
      candidate.impairs.back().device = device_in_description(identity.description);
    }
  }
  explain_adapters_behind(adapters, hosts, candidate);
}

}  // namespace

void find_absent_switches(const Layout& layout, const join::Cluster& cluster, Accounted& accounted, Results& results) {
  AbsentSwitches(layout, cluster, accounted).run(results);
}

// The subnet administrator knows who was behind a port until the manager's next sweep.
void find_remembered_switches(const join::Cluster& cluster, Accounted& accounted, Results& results) {
  std::map<Guid, RememberedSwitch> switches;
  for (const View* view : cluster.views()) {
    for (const FormerPeer& former : view->former_peers) {
      if (former.identity.type != NodeType::Switch || former.behind.node >= view->nodes.size()) continue;
      const PortId port{cluster.node_of(*view, former.behind.node), former.behind.port};
      if (!former.identity.guid || !is_silent(find_port(cluster, port))) continue;
      RememberedSwitch& known =
          switches.try_emplace(former.identity.guid, RememberedSwitch{&former.identity, view->source}).first->second;
      known.ports.insert(port);
    }
  }
  for (const auto& [guid, known] : switches) {
    const auto answers = [&](join::NodeId id) { return cluster.node(id).is_in_whole_subnet; };
    if (std::ranges::any_of(cluster.nodes_with_guid(guid), answers)) continue;
    if (std::ranges::any_of(known.ports, [&](PortId port) { return accounted.ports.contains(port); })) continue;
    const std::string& description = known.identity->description;
    const std::string name =
        is_factory_description(description) ? to_string(guid) : switch_name_in_description(description);
    Candidate candidate{.symptom = "switch_silent",
                        .suspects = {{.type = SuspectType::Switch, .guid = guid, .name = name}}};
    candidate.facts.push_back(
        {fmt::format("the subnet administrator has {} behind {}", name, counted(known.ports.size(), "silent port")),
         known.source});
    add_neighbours({known.ports.begin(), known.ports.end()}, cluster, accounted, candidate);
    add_remembered_hosts(known.ports, cluster, candidate);
    for (const Suspect& victim : candidate.impairs) accounted.behind_switches.insert(host_key(victim.host));
    results.add(std::move(candidate));
  }
}

}  // namespace ibwhy::diagnose::cabling
