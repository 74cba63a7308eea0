// A scan's datagrams as text, so that a test can meet a real fabric. Management keys are left out.
//
//   ibwhy recording 1
//   port DEVICE NUMBER P_KEY...       for each port scanned, followed by its exchanges
//   LID:QP:REQUEST SIZE REPLY         in hex without trailing zeros; a size of 0 is a timeout
#pragma once

#include <iosfwd>
#include <memory>

#include "scan/adapters.hpp"

namespace ibwhy::scan {

// Both arguments must outlast the result and its transports.
std::unique_ptr<Adapters> record_adapters(Adapters& adapters, std::ostream& out);

// Answers each request as it was answered then, in whatever order they come. Throws a UserError if it is no recording.
std::unique_ptr<Adapters> replay_adapters(std::istream& in);

}  // namespace ibwhy::scan
