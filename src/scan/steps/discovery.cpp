
#include <algorithm>
#include <ranges>

#include "base/limits.hpp"
#include "model/devices.hpp"
#include "model/gap_kinds.hpp"
#include "scan/steps/steps.hpp"
#include "scan/steps/walk.hpp"

namespace ibwhy::scan {
namespace {

// A node ignores a Get with the wrong M_Key, and each one raises a trap. So we stop when that seems to be so.
constexpr std::size_t kSilentPortsThatSuggestAKey = 48;
constexpr std::size_t kSilentPortsThatEndTheWalk = 512;  // fewer may be the nearest racks, hung by one job

std::optional<NodeInfo> ask_local_node(Survey& survey) {
  constexpr int kTries = 3;
  std::optional<NodeInfo> info;
  survey.engine.ask({kNodeInfo}, {}, {survey.timeout * kTries, kTries}, [&](const Reply& reply) {
    if (reply.is_answered()) info = decode_node_info(reply.data);
  });
  survey.engine.run();
  const bool is_usable = info && info->identity.type != NodeType::Unknown && info->local_port <= limits::kPorts &&
                         (info->local_port != 0 || info->identity.type == NodeType::Switch);
  return is_usable ? info : std::nullopt;
}

bool has_any_host_answered(Survey& survey) {
  return std::ranges::any_of(survey.view.nodes | std::views::drop(1), [](const NodeReading& node) {
    return !is_switch(node) && !is_aggregation_node(node.identity);
  });
}

// Switches that answer every question while no host answers any: that is neither loss nor dead hosts.
bool do_hosts_seem_locked(Survey& survey) {
  if (has_any_host_answered(survey)) return false;
  std::size_t unanswered_ports = 0;
  for (const NodeReading& node : survey.view.nodes | std::views::drop(1)) {
    unanswered_ports += std::ranges::count_if(
        node.ports, [](const PortReading& port) { return port.status.state == PortState::Active && !port.peer; });
  }
  return unanswered_ports >= kSilentPortsThatSuggestAKey && unanswered_ports == survey.courier.lost_count();
}

// Gives every question its first try. Returns how many hosts seem to want a key, or zero.
std::size_t count_locked_hosts(Survey& survey) {
  std::size_t locked = 0;
  survey.courier.try_once([&] {
    const std::size_t lost = survey.courier.lost_count();
    if (locked == 0 && lost >= kSilentPortsThatEndTheWalk && !has_any_host_answered(survey)) locked = lost;
    return locked != 0;
  });
  return locked == 0 && do_hosts_seem_locked(survey) ? survey.courier.lost_count() : locked;
}

// Counter queries need no M_Key. If one gets through the local cable, the silence behind it is not the cable's.
bool does_traffic_pass_local_link(Survey& survey) {
  if (!survey.can_route_by_lid()) return false;
  const PortStatus local = survey.port(*survey.view.origin).status;
  bool is_answered = false;
  for (const Lid lid : std::set{local.sm_lid.value_or(Lid{}), Lid{1}, Lid{2}, Lid{3}}) {
    if (!lid.is_assigned() || lid.value >> local.lmc == local.lid->value >> local.lmc) continue;
    survey.engine.ask({kCounterAgentInfo}, {.lid = lid}, {survey.timeout, 2},
                      [&](const Reply& reply) { is_answered = is_answered || reply.is_answered(); });
  }
  survey.engine.run();
  return is_answered;
}

// Returns why the walk stopped short, or nothing.
std::optional<Gap> walk_subnet(Survey& survey) {
  const std::optional<NodeInfo> local = ask_local_node(survey);
  if (!local) return make_gap<GapKind::LocalAdapterSilent>();
  Walk walk(survey);
  walk.start(*local);
  if (const std::size_t hosts = count_locked_hosts(survey); hosts > 0) {
    survey.courier.drop_all();
    return make_gap<GapKind::AllHostsSilent>({}, hosts);
  }
  survey.courier.settle();
  settle_claims(survey, walk);
  if (walk.is_full()) return make_gap<GapKind::ScanTooLarge>({}, limits::kNodes, limits::kScannedPorts);
  if (survey.port(*survey.view.origin).status.is_silent && does_traffic_pass_local_link(survey)) {
    survey.port(*survey.view.origin).status.is_silent = false;
    return make_gap<GapKind::FirstSwitchSilent>();
  }
  return std::nullopt;
}

}  // namespace

void discover(Survey& survey) {
  survey.engine.begin_stage("Finding nodes", 0);
  const std::optional<Gap> problem = walk_subnet(survey);
  const bool is_interrupted = survey.engine.is_interrupted();
  if (problem && !is_interrupted) survey.gaps.push_back(*problem);
  const bool is_whole = !problem && !is_interrupted && survey.courier.breakdown() == Breakdown::None;
  survey.view.coverage = is_whole ? Coverage::Subnet : Coverage::Fragment;
}

}  // namespace ibwhy::scan
