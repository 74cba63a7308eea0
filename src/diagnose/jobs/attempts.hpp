// Which of many failed attempts at jobs may have one cause.
#pragma once

#include <vector>

#include "diagnose/rule.hpp"

namespace ibwhy::diagnose {

using Messages = std::vector<const Observation*>;

struct Attempt {
  Messages messages;             // in order of time
  std::vector<Candidate> alone;  // what they point to by themselves
};

// In one log of all jobs, the next may fail before the last has been quiet for long.
std::vector<Messages> cut_where_long(const std::vector<Messages>& attempts);

// Those with the same culprits go together, with any that have none and meet one of them. The rest go together for a
// few hours at a time.
std::vector<std::vector<Attempt>> related_attempts(std::vector<Attempt> attempts);

}  // namespace ibwhy::diagnose
