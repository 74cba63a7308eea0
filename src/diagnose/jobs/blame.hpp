// From senders that gave up to the host, cable or switch that is behind it.
#pragma once

#include <vector>

#include "diagnose/pipeline/fault.hpp"

namespace ibwhy::diagnose {

bool has_failed_pairs(const Context& context);
// `faults` are what all other evidence shows. A candidate relies on the part or the fault that it is put down to.
std::vector<Candidate> blame_failed_pairs(const std::vector<Fault>& faults, const Context& context,
                                          const PlaceFinder& places);

}  // namespace ibwhy::diagnose
