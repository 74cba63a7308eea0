// Makes one fault of an offender stand for all of its incidents.
#pragma once

#include <vector>

#include "diagnose/recurrence/one_offs.hpp"
#include "model/offender.hpp"

namespace ibwhy::diagnose {

// The first of `faults` becomes as grave and as sure as all of them together. One that a reading shows is left as it
// is.
void let_first_speak(std::vector<Fault>& faults, const Offender& offender, const Hindsight& hindsight,
                     const Context& context, const PlaceFinder& places);

}  // namespace ibwhy::diagnose
