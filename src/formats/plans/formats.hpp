// The formats of cabling plans.
#pragma once

#include "formats/format.hpp"
#include "input/workbooks/workbook.hpp"

namespace ibwhy::formats {

Format plan_table_format();
Format plan_topo_format();

// Adds a view for each sheet that holds a plan. Returns whether any does.
bool read_plan_workbook(const input::Workbook& workbook, Evidence& evidence);

}  // namespace ibwhy::formats
