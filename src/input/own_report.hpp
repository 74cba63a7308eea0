// A report quotes the messages that it rests on, so read as a log it would bring back every fault that it names.
#pragma once

#include <string_view>

#include "input/stream.hpp"

namespace ibwhy::input {

// Whether the text is ibwhy's report, in any format, and nothing else. A job's output may start with one and go on.
bool is_own_report(std::string_view text);
// The same for a stream. It only peeks.
bool is_own_report(Stream& stream);

}  // namespace ibwhy::input
