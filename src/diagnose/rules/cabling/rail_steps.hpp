// The steps of the comparison of similar hosts. Each leaves alone what a baseline has accounted for.
#pragma once

#include <vector>

#include "diagnose/rules/cabling/rail_survey.hpp"
#include "diagnose/rules/cabling/steps.hpp"
#include "diagnose/rules/cabling/vacancies.hpp"

namespace ibwhy::diagnose::cabling {

struct RailSurvey {
  const Context& context;
  const Accounted& accounted;
  const join::HostFamily& family;
  PortPattern pattern;
  std::vector<OddHost> odd_hosts;
};

// Takes the lacks that it explains out of the survey.
void find_dead_leaves(RailSurvey& survey, Results& results);
void find_lost_rails(const RailSurvey& survey, Results& results);
void find_crossed_rails(const RailSurvey& survey, Results& results);
// A list of all adapters shows no cable, and still shows who has too few.
void find_lost_rails_in_lists(const join::Cluster& cluster, Results& results);

// "rail mlx5_4", "rails mlx5_4 and mlx5_5"; or their number, if some have no name.
std::string describe_rails(const std::vector<std::string>& names, std::size_t count);
// Turns an alarm into a note, since the operator's baseline shows the same.
void defer_to_baseline(Candidate& candidate);

}  // namespace ibwhy::diagnose::cabling
