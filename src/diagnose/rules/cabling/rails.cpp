// Compares the hosts of each family with each other.
#include "base/strings.hpp"
#include "diagnose/rules/cabling/rail_steps.hpp"

namespace ibwhy::diagnose::cabling {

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
    find_lost_rails(survey, results);
    find_crossed_rails(survey, results);
  }
  find_lost_rails_in_lists(context.cluster, results);
}

}  // namespace ibwhy::diagnose::cabling
