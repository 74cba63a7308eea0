#pragma once

#include <vector>

#include "formats/plans/sheet_plan.hpp"
#include "model/evidence.hpp"

namespace ibwhy::formats {

// Makes views and gaps of the sheets of one file, which number ports alike and may list a cable twice. Adds nothing and
// returns false if none of them is a plan.
bool add_plan_views(const std::string& file, std::vector<SheetPlan> sheets, Evidence& evidence);

}  // namespace ibwhy::formats
