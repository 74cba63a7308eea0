// A spreadsheet takes the port "1/9" for a date, and what it shows then depends on its language.
#pragma once

#include <optional>
#include <string_view>

namespace ibwhy::formats {

struct PortDate {
  // The numbers that were typed, in the order shown. A year stands for the second if no day is shown.
  int first = 0;
  int second = 0;
  int month = 0;  // which of the two is the month, by value; zero if the date does not say
  int year = 0;   // zero if there is none besides
  bool is_in_typed_order = false;
};

// "Jan-09", "9-Jan", "09. Okt", "Jan-33", "1/9/2025", "09.01.25", "2025-01-09 00:00:00", "1月9日" or the day's number.
std::optional<PortDate> parse_port_date(std::string_view label);

}  // namespace ibwhy::formats
