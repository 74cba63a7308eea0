// Compares the hosts of each family with each other.
#include <algorithm>

#include "base/strings.hpp"
#include "diagnose/rules/cabling/rail_steps.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::diagnose::cabling {

std::size_t count_adapters_on_unnamed_leaves(const join::Cluster& cluster) {
  constexpr std::size_t kFewestOnALeaf = 3;
  const auto leads_to_host = [&](const join::Port& port) {
    return port.link && cluster.node(cluster.peer(port)->node).is_host_adapter();
  };
  std::size_t count = 0;
  std::size_t leaves = 0;
  for (const join::Node& node : cluster.nodes()) {
    if (!node.is_switch() || !node.is_in_whole_subnet) continue;
    const std::size_t unnamed = join::unnamed_plugs(cluster, node.id).size();
    if (unnamed < kFewestOnALeaf || std::cmp_less_equal(2 * unnamed, std::ranges::count_if(node.ports, leads_to_host)))
      continue;
    count += unnamed;
    ++leaves;
  }
  return leaves > 1 ? count : 0;
}

std::string describe_rails(const std::vector<std::string>& names, std::size_t count) {
  if (names.size() < count) return count == 1 ? "a rail" : counted(count, "rail");
  return (count == 1 ? "rail " : "rails ") + listed(names, count);
}

void defer_to_baseline(Candidate& candidate) {
  candidate.severity = Severity::Info;
  candidate.is_by_design = true;
  candidate.facts.push_back({"the baseline has it so too", ""});
}

void compare_similar_hosts(const Context& context, const Accounted& accounted, Results& results) {
  for (const join::HostFamily& family : context.cluster.families()) {
    RailSurvey survey{context, accounted, family, PortPattern(family), find_odd_hosts(family)};
    find_dead_leaves(survey, results);
    weigh_traces_of_loss(survey);
    find_lost_rails(survey, results);
    find_crossed_rails(survey, results);
    find_groups_wired_in_two_ways(survey, results);
  }
  find_lost_rails_in_lists(context.cluster, results);
  find_lost_expected_rails(context, accounted, results);
  const std::size_t unnamed = count_adapters_on_unnamed_leaves(context.cluster);
  if (unnamed > 0 && accounted.host_cables.empty())
    results.not_checked.push_back(make_gap<GapKind::RailsNeedHostNames>({}, unnamed));
}

}  // namespace ibwhy::diagnose::cabling
