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
// Revises the intent of the hosts that have few adapters.
void weigh_traces_of_loss(RailSurvey& survey);
void find_lost_rails(const RailSurvey& survey, Results& results);
void find_crossed_rails(const RailSurvey& survey, Results& results);
void find_groups_wired_in_two_ways(const RailSurvey& survey, Results& results);
// Comes after the other steps, and leaves alone the hosts that they have found to lack something.
void find_lost_expected_rails(const Context& context, const Accounted& accounted, Results& results);
// A list of all adapters shows no cable, and still shows who has too few.
void find_lost_rails_in_lists(const join::Cluster& cluster, Results& results);

// The adapters that name no host, on the leaves where most do not. One such leaf makes no rails, and counts none.
std::size_t count_adapters_on_unnamed_leaves(const join::Cluster& cluster);
// "rail mlx5_4", "rails mlx5_4 and mlx5_5"; or their number, if some have no name.
std::string describe_rails(const std::vector<std::string>& names, std::size_t count);
// Turns an alarm into a note, since the operator's baseline shows the same.
void defer_to_baseline(Candidate& candidate);

}  // namespace ibwhy::diagnose::cabling
