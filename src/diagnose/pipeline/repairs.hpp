#pragma once

#include "diagnose/place.hpp"
#include "diagnose/rule.hpp"

namespace ibwhy::diagnose {

// An alarm of the earlier reading that no rule finds any more becomes a note if the same aspect of the same part was
// read again, and otherwise stays open.
void follow_up_earlier_faults(const Context& context, const PlaceFinder& places, Results& results);

}  // namespace ibwhy::diagnose
