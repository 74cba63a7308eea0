#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/moment.hpp"

namespace ibwhy::text {

struct JournalEntry {
  std::string message;  // may hold several lines
  std::string host;
  std::string program;
  std::optional<Moment> time;
};

// One object of `journalctl -o json`. Nothing for any other text.
std::optional<JournalEntry> parse_journal_entry(std::string_view json);

}  // namespace ibwhy::text
