// journalctl and dmesg name the month in the language of whoever runs them.
#pragma once

#include <string_view>

#include "text/clean/cursor.hpp"

namespace ibwhy::text {

// Takes what could be a month in any language, and returns the part that tells which.
std::string_view take_month_word(Cursor& cursor);
// Counts from 1. Zero for a word that is not known.
int month_called(std::string_view word);

}  // namespace ibwhy::text
