// A subnet needs exactly one master manager, which brings each new link from Init to Active.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/strings.hpp"
#include "diagnose/rule.hpp"
#include "diagnose/rules/cables.hpp"
#include "diagnose/suspects.hpp"

namespace ibwhy::diagnose {
namespace {

const join::Node* node_of(const ManagerReading& manager, const join::Cluster& cluster) {
  const std::vector<join::NodeId> nodes = cluster.nodes_with_guid(manager.port_guid);
  if (!nodes.empty()) return &cluster.node(nodes.front());
  const std::vector<join::PortId> ports = cluster.ports_with_lid(manager.lid);
  return ports.size() == 1 ? &cluster.node(ports.front().node) : nullptr;
}

Fact manager_fact(const ManagerReading& manager, const View& view, const join::Cluster& cluster) {
  constexpr std::array kStates{"is not active", "is still discovering", "is on standby", "is master"};
  const join::Node* node = node_of(manager, cluster);
  const std::string name = node != nullptr ? node->name : fmt::format("LID {}", manager.lid.value);
  if (!manager.state)
    return {fmt::format("the ports name {} as their manager, and none answers there", name), view.source};
  return {fmt::format("the manager on {} {}, with priority {}", name,
                      kStates.at(static_cast<std::size_t>(*manager.state)), manager.priority),
          view.source};
}

// Returns whether the subnet is without a master.
bool judge_managers(const View& view, const join::Cluster& cluster, Results& results) {
  std::set<std::pair<Guid, Lid>> masters;
  Candidate candidate;
  for (const ManagerReading& manager : view.managers) {
    candidate.facts.push_back(manager_fact(manager, view, cluster));
    if (manager.state != ManagerState::Master || !masters.emplace(manager.port_guid, manager.lid).second) continue;
    if (const join::Node* node = node_of(manager, cluster)) candidate.suspects.push_back(node_suspect(*node));
  }
  if (masters.size() == 1) return false;
  const auto is_starting = [](const ManagerReading& manager) { return manager.state == ManagerState::Discovering; };
  candidate.symptom = std::ranges::any_of(view.managers, is_starting) ? "manager_starting" : "manager_missing";
  if (masters.size() > 1) candidate.symptom = "managers_duplicate";
  // A manager in the middle of a heavy sweep can be too busy to answer.
  const auto is_mute = [](const ManagerReading& manager) { return !manager.state; };
  if (masters.empty() && std::ranges::any_of(view.managers, is_mute)) candidate.confidence = Confidence::Likely;
  if (view.managers.empty()) candidate.facts.push_back({"no port announces a subnet manager", view.source});
  results.add(std::move(candidate));
  return masters.empty();
}

bool waits(const join::Port& port) {
  return port.status.state == PortState::Init || port.status.state == PortState::Armed;
}

}  // namespace

void find_manager_faults(const Context& context, Results& results) {
  const join::Cluster& cluster = context.cluster;
  std::set<std::uint32_t> judged;  // subnets; only the newest view of each counts
  bool lacks_master = false;
  for (const View* view : cluster.views()) {
    if (!view->has_sought_managers || view->nodes.empty()) continue;
    if (judged.insert(cluster.subnet_of(*view)).second) lacks_master |= judge_managers(*view, cluster, results);
  }

  std::vector<Candidate> waiting;
  bool has_active_link = false;
  for_each_cable(cluster, [&](const join::Port& near, const join::Port* far) {
    // A host's view of its own port is judged with that host.
    if (near.status.is_silent || near.newest_view().coverage == Coverage::Host) return;
    has_active_link |= near.status.state == PortState::Active;
    if (!waits(near) && (far == nullptr || !waits(*far))) return;
    const Suspect link = link_suspect(cluster, near.id);
    waiting.push_back({.symptom = "link_inactive",
                       .suspects = {link},
                       .facts = {{describe(link) + " has link, and is not active", to_string(near.source())}},
                       .aspect = Aspect::PortState});
  });
  if (has_active_link || waiting.empty()) {
    for (Candidate& candidate : waiting) results.add(std::move(candidate));
    return;
  }
  const Fact all_wait{fmt::format("{} waiting in Init, and none active", counted(waiting.size(), "link")),
                      waiting.front().facts.front().source};
  results.add({.symptom = lacks_master ? "manager_missing" : "nothing_activated",
               .facts = {all_wait},
               .aspect = Aspect::PortState});
}

}  // namespace ibwhy::diagnose
