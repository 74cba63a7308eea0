// Turns the odds against parts into candidates, each as sure as the odds allow.
#pragma once

#include <vector>

#include "diagnose/jobs/lineup.hpp"

namespace ibwhy::diagnose {

struct Weighed {
  const std::vector<FailedPair>* pairs = nullptr;
  Lineup lineup;
  Explanation explanation;
};

// Each adds candidates: one for each culprit, and one for each pair that none accounts for.
void accuse_culprits(const Weighed& weighed, const Context& context, std::vector<Candidate>& candidates);
void list_the_rest(const Weighed& weighed, const Context& context, std::vector<Candidate>& candidates);

}  // namespace ibwhy::diagnose
