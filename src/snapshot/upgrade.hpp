// Brings what an earlier release stored up to today's model.
#pragma once

#include <cstdint>

#include "model/evidence.hpp"

namespace ibwhy::snapshot {

void upgrade(Case& read, std::uint64_t version);

}  // namespace ibwhy::snapshot
