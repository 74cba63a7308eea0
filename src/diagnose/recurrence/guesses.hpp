// Which end of a lone failed pair it counts against.
#pragma once

#include "diagnose/recurrence/chance.hpp"
#include "diagnose/recurrence/charges.hpp"

namespace ibwhy::diagnose {

// Leaves at most one end of each.
void settle_guesses(Charges& charges, const Yardstick& yardstick);

}  // namespace ibwhy::diagnose
