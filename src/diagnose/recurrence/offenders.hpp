// Counts each part's separate incidents, and finds the parts that have more than chance gives.
#pragma once

#include <cstddef>
#include <vector>

#include "diagnose/recurrence/lost_jobs.hpp"
#include "model/offender.hpp"

namespace ibwhy::diagnose {

struct PartRecord {
  Offender offender;
  std::vector<std::size_t> faults;  // indexes; first the one that speaks for all, then the oldest
};

// The worst first. Of those that stand out, no two share a fault.
std::vector<PartRecord> records_of_parts(const std::vector<Fault>& faults, LostJobs& jobs, const Context& context,
                                         const PlaceFinder& places);

}  // namespace ibwhy::diagnose
