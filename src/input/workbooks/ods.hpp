#pragma once

#include <string_view>

#include "input/workbooks/sheet_builder.hpp"

namespace ibwhy::input {

inline constexpr std::string_view kOdsContent = "content.xml";

// OpenDocument's .ods, from that one part. Throws a WorkbookRefusal.
void read_ods(std::string_view content, SheetBuilder& sheets);

}  // namespace ibwhy::input
