// What the cleaner makes of a small input.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "base/strings.hpp"
#include "text/clean/line_cleaner.hpp"

namespace ibwhy::text {

template <typename Describe>
std::vector<std::string> cleaned_as(std::string_view input, Describe describe) {
  std::vector<std::string> lines;
  LineCleaner cleaner(input, [&](const Line& line) {
    if (!line.text.empty()) lines.push_back(describe(line));
  });
  std::uint64_t number = 0;
  for (const std::string_view line : split(input, '\n')) cleaner.feed({line, ++number});
  cleaner.finish();
  return lines;
}

// Each line that is not blank, as "host|time|text".
inline std::vector<std::string> hosts_and_times(std::string_view input) {
  return cleaned_as(input, [](const Line& line) {
    const Clock clock = line.time && line.time->clock != Clock::Utc ? line.time->clock : Clock::Local;
    return fmt::format("{}|{}|{}", line.host, line.time ? to_string(Moment{clock, line.time->seconds}) : "", line.text);
  });
}

// The same as "file|task|host|text".
inline std::vector<std::string> writers(std::string_view input) {
  return cleaned_as(
      input, [](const Line& line) { return fmt::format("{}|{}|{}|{}", line.file, line.task, line.host, line.text); });
}

inline std::vector<std::string> texts_of(std::string_view input) {
  return cleaned_as(input, [](const Line& line) { return std::string(line.text); });
}

inline void expect_left_as_it_is(std::string_view input) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(input, '\n')) {
    if (!trim(line).empty()) lines.emplace_back(trim(line));
  }
  EXPECT_EQ(texts_of(input), lines);
}

}  // namespace ibwhy::text
