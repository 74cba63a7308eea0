// What only all the rows of a table can tell.
#pragma once

#include <array>
#include <span>
#include <string>

#include "formats/plans/plan_columns.hpp"
#include "formats/plans/sheet_plan.hpp"

namespace ibwhy::formats {

struct CableRow {
  std::size_t cable = 0;  // in the sheet's plan
  std::array<std::string, 2> cages;
  std::string first_cell;  // unless it is of an end
};

// Mends the ports of the table's cables, and gives a flaw to those that cannot be meant as they were read.
void review_table(const PlanColumns& columns, std::span<const CableRow> rows, SheetPlan& plan);

}  // namespace ibwhy::formats
