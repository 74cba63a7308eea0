// Anyone can write a snapshot, so what one holds is marked with the way by which it came.
#pragma once

#include <cstddef>
#include <string>

#include "model/evidence.hpp"

namespace ibwhy::snapshot {

// Puts `carrier` before the name of each source.
void cite_carrier(Case& read, const std::string& carrier);
std::size_t count_sources(const Case& read);

// For a snapshot among other text, before `cite_carrier`. It loses whatever would change the meaning of other evidence.
void mark_as_hearsay(Case& read, const Source& carrier);

}  // namespace ibwhy::snapshot
