#pragma once

#include "diagnose/history/ledger.hpp"

namespace ibwhy::diagnose {

// Reports each recorded fault that no rule has found: as an alarm until its part is measured as sound, and then as a
// note for a while.
void follow_up_records(Ledger& ledger, const Context& context, const PlaceFinder& places, Results& results);

// What a scan finds of a host that has just gone or come back is at most a warning.
void excuse_restarting_hosts(Ledger& ledger, const Context& context, Results& results);

// Adds the incidents that are over, which may explain a failed job, or show that a part keeps failing.
void recall_incidents(Ledger& ledger, const Context& context, const PlaceFinder& places, Results& results);

}  // namespace ibwhy::diagnose
