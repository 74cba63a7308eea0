// The prefixes that syslog, the journal and the kernel put before a message.
#pragma once

#include "text/clean/cursor.hpp"
#include "text/lines.hpp"

namespace ibwhy::text {

// Takes off all of them, and notes in `line` what they tell. Moves the cursor only if there was one.
bool take_log_prefixes(Cursor& cursor, Line& line);

// Whether a prefix that cannot be part of a message starts here: one that proves a flattened line.
bool starts_unmistakable_log_prefix(std::string_view text);

}  // namespace ibwhy::text
