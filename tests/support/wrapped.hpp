// Text as a terminal breaks it, at a column and inside words, and as people then pass it on.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/strings.hpp"

namespace ibwhy::test {

enum class Copy : std::uint8_t { Exact, Trimmed, Quoted, Indented, FromWindows };
inline constexpr std::array kCopies{Copy::Exact, Copy::Trimmed, Copy::Quoted, Copy::Indented, Copy::FromWindows};

inline std::size_t longest_line(std::string_view text) {
  return std::ranges::max(split(text, '\n'), {}, &std::string_view::size).size();
}

inline std::string wrapped(std::string_view text, std::size_t width, Copy copy = Copy::Exact) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  std::string rows;
  for (const std::string_view line : split(text, '\n')) {
    for (std::size_t at = 0; at == 0 || at < line.size(); at += width) {
      std::string_view row = line.substr(at, width);
      if (copy == Copy::Trimmed) row = row.substr(0, row.find_last_not_of(' ') + 1);
      if (copy == Copy::Quoted || copy == Copy::Indented) rows += copy == Copy::Quoted ? "> > " : "    ";
      rows.append(row).append(copy == Copy::FromWindows ? "\r\n" : "\n");
    }
  }
  return rows;
}

}  // namespace ibwhy::test
