// Failures that keep coming though no one part stands out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "diagnose/recurrence/tallies.hpp"

namespace ibwhy::diagnose {

struct PartGroup {
  enum class Kind : std::uint8_t { DropsTogether, FailsAlike };
  Kind kind = Kind::DropsTogether;
  std::vector<std::size_t> faults;  // indexes
  std::size_t incidents = 0;        // of the whole group, or the fewest of any part that fails by itself
};

// Hosts whose links drop at the same moments, too briefly for a restart. `shared` are the charges of wider outages.
std::vector<PartGroup> groups_that_drop_together(const std::vector<Charge>& shared,
                                                 const std::vector<ChargedPart>& parts, const Yardstick& yardstick);

// Parts that each fail often, and only escape notice because others do too. One group for each family of faults.
std::vector<PartGroup> groups_that_fail_alike(const std::vector<PartTally>& tallies, const Yardstick& yardstick);

}  // namespace ibwhy::diagnose
