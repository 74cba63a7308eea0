#pragma once

#include <vector>

#include "diagnose/rule.hpp"
#include "diagnose/rules/jobs/intersection.hpp"

namespace ibwhy::diagnose {

// One for each two endpoints that the messages name, whichever of them complained.
std::vector<FailedPair> failed_pairs(const std::vector<const Observation*>& messages, const join::Cluster& cluster);

// The finding for a pair whose ports share no partition in which one of them is a full member, if that is so.
std::optional<Candidate> partition_mismatch(const FailedPair& pair, const join::Cluster& cluster);

}  // namespace ibwhy::diagnose
