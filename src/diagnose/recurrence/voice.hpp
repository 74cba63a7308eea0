// Makes one fault of an offender stand for all of its incidents.
#pragma once

#include <vector>

#include "diagnose/recurrence/offenders.hpp"
#include "diagnose/recurrence/one_offs.hpp"

namespace ibwhy::diagnose {

// Whether `voice` can tell of this other fault of its part. An alarm of another kind that still matters needs its own
// finding, with its own advice.
bool can_speak_for(const Fault& voice, const Fault& other, const Hindsight& hindsight);

// The first of `faults` becomes as grave and as sure as all of them together. One that a reading shows is left as it
// is.
void let_first_speak(std::vector<Fault>& faults, const PartRecord& record, const Hindsight& hindsight,
                     const Context& context, const PlaceFinder& places);

}  // namespace ibwhy::diagnose
