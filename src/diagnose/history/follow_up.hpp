#pragma once

#include "diagnose/history/ledger.hpp"

namespace ibwhy::diagnose {

// Reports each recorded fault that no rule has found: as an alarm until its part is measured as sound, and then as a
// note for a while.
void follow_up_records(Ledger& ledger, const Context& context, const PlaceFinder& places, Results& results);

// Adds the incidents that are over, which may explain a failed job, or show that a part keeps failing.
void recall_incidents(Ledger& ledger, const Context& context, const PlaceFinder& places, Results& results);

}  // namespace ibwhy::diagnose
