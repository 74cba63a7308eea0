// A forwarding table as one short text: base64 of the zlib stream of each LID's exit port, then of a byte for each
// that says whether it was read. Routes repeat from LID to LID, so they shrink well.
#pragma once

#include <optional>
#include <string>

#include "model/node.hpp"

namespace ibwhy::snapshot {

std::string pack_table(const ForwardingTable& table);
std::optional<ForwardingTable> unpack_table(const std::string& packed);

}  // namespace ibwhy::snapshot
