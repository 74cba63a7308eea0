// What happened to a part and was not its fault: its host restarted, or many parts failed at once.
#pragma once

#include "diagnose/recurrence/charges.hpp"

namespace ibwhy::diagnose {

// Drops the charges that have one, and returns those of them that only a wider outage excuses. Links of a host that
// drop together, too briefly for a restart, are charged to the host.
std::vector<Charge> apply_alibis(Charges& charges, const Context& context);

}  // namespace ibwhy::diagnose
