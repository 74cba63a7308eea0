// A host's own port answers register requests that are sent to its own LID.
#pragma once

#include "model/evidence.hpp"
#include "scan/adapters.hpp"

namespace ibwhy::scan {

// Whether there is any point in asking: an active port of a physical function whose chip may have registers.
bool may_offer_registers(const NodeReading& adapter, const PortReading& port);

// Returns one view of that port alone, with all that its firmware knows of it, and what was left unread. It is empty if
// the port cannot be opened, as without root.
Evidence read_own_port(Adapters& adapters, const NodeReading& adapter, const PortReading& port, Duration timeout);

}  // namespace ibwhy::scan
