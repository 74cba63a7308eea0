// Turns the odds against parts into candidates, each as sure as the odds allow.
#pragma once

#include <vector>

#include "diagnose/jobs/lineup.hpp"

namespace ibwhy::diagnose {

// One for each culprit, and one for each pair that none accounts for.
std::vector<Candidate> accuse(const std::vector<FailedPair>& pairs, const Lineup& lineup,
                              const Explanation& explanation, const Context& context);

}  // namespace ibwhy::diagnose
