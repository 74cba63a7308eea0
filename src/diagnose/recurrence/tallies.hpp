// Each part's charges, and how many separate incidents they come to.
#pragma once

#include <cstddef>
#include <vector>

#include "diagnose/recurrence/chance.hpp"
#include "diagnose/recurrence/charges.hpp"

namespace ibwhy::diagnose {

using ChargeList = std::vector<const Charge*>;

struct PartTally {
  ChargedPart part;
  ChargeList charges;
  std::size_t count = 0;
  std::size_t lead = 0;  // the part that gives it its name
  Excess excess = Excess::None;
  bool is_spread = false;  // over the adapters of a host, which it stands for
};

// The oldest first.
std::vector<ChargeList> incidents_among(const ChargeList& charges);
// Of the parts that have any.
std::vector<PartTally> tallies_of(const Charges& charges);

}  // namespace ibwhy::diagnose
