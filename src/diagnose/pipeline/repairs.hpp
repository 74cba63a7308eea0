#pragma once

#include "diagnose/place.hpp"
#include "diagnose/rule.hpp"

namespace ibwhy::diagnose {

// Adds a note for each alarm of the earlier reading whose part was read again and no longer shows it.
void note_repairs(const Context& context, const PlaceFinder& places, Results& results);

}  // namespace ibwhy::diagnose
