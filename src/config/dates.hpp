// Dates and times as people type them.
#pragma once

#include <cstdint>
#include <ctime>
#include <optional>
#include <string_view>

#include "base/moment.hpp"

namespace ibwhy::config {

// What a date with no time of day stands for.
enum class DayEdge : std::uint8_t { Start, End };

// "2025-03-04", "4 Mar 2025 02:17", "Mar 4 02:17:03", "2025-03-04T02:17:03+01:00". Throws UserError if day and
// month could be either way round.
std::optional<Moment> parse_date(std::string_view text, DayEdge edge);

// The same, and also "2h ago", "yesterday 22:00", "14:30" and "@1741054623". Throws UserError for anything else.
Moment parse_when(std::string_view text, DayEdge edge, std::time_t now);

}  // namespace ibwhy::config
