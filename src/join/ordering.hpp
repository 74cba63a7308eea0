// Puts evidence in an order of its own, so that neither the order of inputs nor a repeated one changes a result.
#pragma once

#include <vector>

#include "model/evidence.hpp"

namespace ibwhy::join {

// The newest first, then the undated, and hearsay last.
std::vector<const View*> distinct_views(const Evidence& evidence);
std::vector<const Observation*> distinct_observations(const Evidence& evidence);  // by origin and line

}  // namespace ibwhy::join
