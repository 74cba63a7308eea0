// What happened to a part and was not its fault: its host restarted, or many parts failed at once.
#pragma once

#include "diagnose/recurrence/charges.hpp"

namespace ibwhy::diagnose {

void drop_excused_charges(Charges& charges, const Context& context);

}  // namespace ibwhy::diagnose
