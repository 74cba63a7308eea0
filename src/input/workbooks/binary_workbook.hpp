#pragma once

#include <optional>

#include "input/stream.hpp"
#include "model/gap.hpp"

namespace ibwhy::input {

// For a compound file of Microsoft Office: what to do if it is an .xls or an encrypted workbook. Nothing if it is
// something else, such as a mail of Outlook. The stream is not used up.
std::optional<Gap> refuse_binary_workbook(Stream& stream);

}  // namespace ibwhy::input
