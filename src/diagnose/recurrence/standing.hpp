// Which parts, or whole hosts, have more incidents than their like.
#pragma once

#include <vector>

#include "diagnose/recurrence/tallies.hpp"

namespace ibwhy::diagnose {

// Also joins the tallies that may be of one adapter, and adds one for a host whose incidents are spread over several.
std::vector<PartTally> weigh_against_chance(std::vector<PartTally> tallies, const Yardstick& yardstick);

}  // namespace ibwhy::diagnose
