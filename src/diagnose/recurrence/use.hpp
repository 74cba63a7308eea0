#pragma once

#include <vector>

#include "diagnose/recurrence/offenders.hpp"

namespace ibwhy::diagnose {

// With the scheduler's accounts: says how much each part's host was used, weighs the jobs that point to it against
// that, and adds the hosts that only those accounts speak against.
void weigh_by_use(std::vector<PartRecord>& records, const std::vector<Fault>& faults, const Context& context);

}  // namespace ibwhy::diagnose
