// Gives the times of a case their zone, so that its diagnosis does not depend on where that is made.
#pragma once

#include "model/evidence.hpp"

namespace ibwhy {

// Changes only the dated times that have no zone yet.
void record_this_zone(Case& a_case);

}  // namespace ibwhy
