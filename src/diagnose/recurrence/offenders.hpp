// Counts each part's separate incidents, and finds the parts that have more than chance gives.
#pragma once

#include <cstddef>
#include <vector>

#include "diagnose/recurrence/groups.hpp"
#include "diagnose/recurrence/lost_jobs.hpp"
#include "model/offender.hpp"

namespace ibwhy::diagnose {

struct PartRecord {
  Offender offender;
  std::vector<std::size_t> faults;  // indexes; first the one that speaks for all, then the oldest
  bool may_be_chance = false;       // it stands out only by the benefit of the doubt
  bool is_doubtful = false;         // each of its incidents has an innocent reading
};

struct Recurrence {
  std::vector<PartRecord> records;  // the worst first
  std::vector<PartGroup> groups;
};

Recurrence recurrence_in(const std::vector<Fault>& faults, LostJobs& jobs, const Context& context,
                         const PlaceFinder& places);

}  // namespace ibwhy::diagnose
