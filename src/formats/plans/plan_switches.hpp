// Which names in a plan are switches, and what follows from that for the cables' ends.
#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "formats/plans/sheet_plan.hpp"

namespace ibwhy::formats {

// By their headings, their ports or their peers. Others may be switches too.
std::unordered_set<std::string> find_planned_switches(const std::vector<SheetPlan>& sheets);

// Gives each loose device to its cable's host, and reads "QSFP7" on a switch as a port.
void settle_ends_by_kind(std::vector<SheetPlan>& sheets);

}  // namespace ibwhy::formats
