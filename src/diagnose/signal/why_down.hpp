#pragma once

#include "diagnose/place.hpp"
#include "diagnose/rule.hpp"

namespace ibwhy::diagnose {

// The detail that names the catalog's wording of why a link went down. That wording's causes and steps come first.
inline constexpr const char* kWhyDownDetail = "why_down";

bool went_down_for_errors(const SignalReading& signal);

// Adds what the firmware at the ends of the candidate's cables has recorded of their last link-down. The catalog says
// which findings that bears on.
void note_why_down(Candidate& candidate, const knowledge::Symptom& symptom, const Context& context,
                   const PlaceFinder& places);

}  // namespace ibwhy::diagnose
