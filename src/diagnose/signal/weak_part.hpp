#pragma once

#include "diagnose/signal/subject.hpp"

namespace ibwhy::diagnose {

// For a port that receives badly. Compares the light that arrives with what the far end sends, lane by lane, and adds
// the levels to the candidate's facts. The detail `weak_part` then says which part to change, where that can be told:
// "transmitter", "fibre", "receiver", or "cable" where all is one piece.
void find_weak_part(const SignalSubject& receiver, const Context& context, Candidate& candidate);

// No link is up without light, so a module that shows none on any lane has no link or does not measure those lanes.
bool is_all_dark(const ModuleMeasure& light);

}  // namespace ibwhy::diagnose
