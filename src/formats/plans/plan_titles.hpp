// The device that the title of a table or the name of a sheet stands for.
#pragma once

#include <string>
#include <string_view>

#include "formats/plans/plan_columns.hpp"

namespace ibwhy::formats {

// From "leaf01", "Switch: leaf01 (QM8700)" or "Leaf 1". Empty for "Sheet1", "Rack 2" and whatever says more.
std::string device_in_title(std::string_view title);
std::string device_in_title(const Cells& row, const PlanColumns& table);  // in the table's columns

}  // namespace ibwhy::formats
