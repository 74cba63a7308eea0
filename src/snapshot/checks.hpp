#pragma once

#include <string>
#include <vector>

#include "model/evidence.hpp"

namespace ibwhy::snapshot {

// Later steps trust a Case's indexes, the order of its ports and its limits, and anyone can edit a snapshot. This
// removes the views and observations that break them, and returns one reason for each kind of flaw.
std::vector<std::string> remove_impossible(Case& read);

}  // namespace ibwhy::snapshot
