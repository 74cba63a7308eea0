// Tells from the first bytes of two lines in a large input whether both are whole lines of a log.
#pragma once

#include <string_view>

#include "text/clean/line_cleaner.hpp"
#include "text/search/anchor_filter.hpp"

namespace ibwhy::text {

inline std::string_view without_launcher_label(std::string_view line) {
    constexpr std::size_t kLongestLabel = 32;  // a task's number, which srun pads, or pdsh's name for a host
    const std::string_view start = line.substr(0, kLongestLabel);
    const std::size_t colon = start.find_first_of(": \n", start.find_first_not_of(' '));
    return colon != std::string_view::npos && line.substr(colon).starts_with(": ") ? line.substr(colon + 2) : line;
  }

  // Lines of one log start with the same date; the rest of a wrapped line does not, unless mail quoted both.
inline bool start_alike(std::string_view one, std::string_view other) {
    constexpr std::size_t kCompared = 4;  // a year, or a month and a space
    one = without_launcher_label(one);
    other = without_launcher_label(other);
    return other.size() >= kCompared && !one.starts_with('>') && one.starts_with(other.substr(0, kCompared));
  }

// With no number yet.
inline RawLine raw_line_at(std::string_view lines, const Hit& line) {
  return {.bytes = lines.substr(line.begin, line.end - line.begin),
          .next_starts_alike = start_alike(lines.substr(line.begin), lines.substr(line.end + 1))};
}

}  // namespace ibwhy::text
