// The spellings of a time at the start of a log line. Each function moves the cursor only if it succeeds.
#pragma once

#include <optional>

#include "base/moment.hpp"
#include "text/clean/cursor.hpp"

namespace ibwhy::text {

// "Mar  4 02:17:03", with or without a weekday before it, and a fraction, zone name and year after it.
std::optional<Moment> take_named_month_stamp(Cursor& cursor);
// The same in any language: "mars 04 02:17:03". A month that is not known leaves `time` as it is.
bool take_translated_stamp(Cursor& cursor, std::optional<Moment>& time);
// Kibana's "Mar 4, 2024 @ 02:17:03.250" and "March 4th 2024, 02:17:03.250".
std::optional<Moment> take_dashboard_stamp(Cursor& cursor);
// "4 Mar 2024 02:17:03" or "04.03.2024 02:17:03", as a spreadsheet saves it.
std::optional<Moment> take_day_first_stamp(Cursor& cursor);
// "2024-03-04T02:17:03.5+01:00", also with slashes, with a space or "_" for the "T", and with no zone.
std::optional<Moment> take_numeric_stamp(Cursor& cursor);
// "81.012463" is an uptime, and "1709518623.25" a time since 1970.
std::optional<Moment> take_seconds_stamp(Cursor& cursor);
// "0304 02:17:03.25", as PyTorch and glog have it after a letter for the level.
std::optional<Moment> take_glog_stamp(Cursor& cursor);

bool is_month_name(std::string_view word);
bool is_weekday_name(std::string_view word);

}  // namespace ibwhy::text
