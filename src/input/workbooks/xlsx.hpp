#pragma once

#include <string>

#include "input/workbooks/package.hpp"
#include "input/workbooks/sheet_builder.hpp"

namespace ibwhy::input {

// Excel's .xlsx and .xlsm. Throws a WorkbookRefusal.
void read_xlsx(Parts parts, const std::string& workbook_part, SheetBuilder& sheets);

}  // namespace ibwhy::input
