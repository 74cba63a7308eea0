#pragma once

#include <vector>

#include "formats/plans/sheet_plan.hpp"
#include "model/evidence.hpp"

namespace ibwhy::formats {

// Where two sheets put different cables in one port, nothing tells which is meant. Both are left out, with a gap.
void drop_conflicting_cables(std::vector<SheetPlan>& sheets, Evidence& evidence);

}  // namespace ibwhy::formats
