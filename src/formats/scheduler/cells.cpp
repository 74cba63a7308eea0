#include "formats/scheduler/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "text/clean/stamps.hpp"

namespace ibwhy::formats::scheduler {
namespace {

constexpr std::size_t kLongestTime = 40;
constexpr std::size_t kTooManyNames = limits::kHostlistNames + 1;

// "001-004,7]"
std::optional<std::size_t> take_ranges(text::Cursor& cursor) {
  constexpr std::size_t kMostDigitsInName = 18;
  std::size_t count = 0;
  do {
    const auto first = cursor.take_number(1, kMostDigitsInName);
    const auto last = cursor.take('-') ? cursor.take_number(1, kMostDigitsInName) : first;
    if (!first || !last || *last < *first) return std::nullopt;
    count = std::min(count + static_cast<std::size_t>(*last - *first) + 1, kTooManyNames);
  } while (cursor.take(','));
  return cursor.take(']') ? std::optional(count) : std::nullopt;
}

// "rack[1-2]-cn[01-16]"
std::optional<std::size_t> take_pattern(text::Cursor& cursor) {
  const std::size_t size = cursor.rest().size();
  std::size_t letters = cursor.take_name().size();
  std::size_t count = 1;
  while (cursor.take('[')) {
    const std::optional<std::size_t> numbers = take_ranges(cursor);
    letters += 1 + cursor.take_while<text::is_name_letter>().size();
    if (!numbers || letters > text::Cursor::kLongestWord) return std::nullopt;
    count = std::min(count * *numbers, kTooManyNames);
  }
  return cursor.rest().size() < size ? std::optional(count) : std::nullopt;
}

// "4 Mar 2025 02:17" and "04-Mar-2025 02:17" become "Mar 4 2025 02:17".
std::string with_month_first(std::string_view cell) {
  text::Cursor cursor(cell);
  const auto day = cursor.take_number(1, 2);
  const bool is_parted = cursor.take(' ') || cursor.take('-');
  const std::string_view month = cursor.take_while<text::is_letter>().substr(0, 3);
  if (!day || !is_parted || !text::is_month_name(month) || cursor.is_at_end()) return std::string(cell);
  return fmt::format("{} {} {}", month, *day, cursor.rest().substr(1));
}

}  // namespace

std::optional<std::size_t> count_hosts(std::string_view hostlist) {
  text::Cursor cursor(hostlist);
  std::size_t count = 0;
  do {
    const std::optional<std::size_t> names = take_pattern(cursor);
    if (!names) return std::nullopt;
    count += *names;
  } while (cursor.take(','));
  return cursor.is_at_end() && count < kTooManyNames ? std::optional(count) : std::nullopt;
}

bool is_hostlist(std::string_view cell) { return count_hosts(cell).has_value(); }

std::optional<Moment> parse_time(std::string_view cell) {
  constexpr std::size_t kDigitsSince1970 = 10;
  if (cell.size() > kLongestTime) return std::nullopt;
  if (const auto seconds = parse_number(cell); seconds && cell.size() == kDigitsSince1970)
    return Moment{Clock::Utc, static_cast<double>(*seconds)};
  // A spreadsheet leaves out the seconds.
  const std::string whole = with_month_first(cell) + (std::ranges::count(cell, ':') == 1 ? ":00" : "");
  text::Cursor cursor(whole);
  std::optional<Moment> time = text::take_numeric_stamp(cursor);
  if (!time) time = text::take_named_month_stamp(cursor);
  return cursor.is_at_end() ? time : std::nullopt;
}

bool is_whole_time(std::string_view cell) {
  return cell.empty() || is_placeholder(cell) || (std::ranges::count(cell, ':') != 1 && parse_time(cell));
}

bool may_be_time(std::string_view cell) {
  if (cell.empty() || is_placeholder(cell) || parse_time(cell)) return true;
  const auto is_in_a_time = [](char letter) {
    return text::is_alphanumeric(letter) || contains(" -/.,:+", {&letter, 1});
  };
  return cell.size() <= kLongestTime && std::ranges::any_of(cell, text::is_digit) &&
         std::ranges::all_of(cell, is_in_a_time) && std::ranges::count(cell, ':') <= 2;
}

bool is_placeholder(std::string_view cell) {
  constexpr std::array<std::string_view, 5> kWords{"none", "none assigned", "unknown", "(null)", "n/a"};
  return cell.size() <= kLongestTime && std::ranges::count(kWords, to_lower(cell)) > 0;
}

}  // namespace ibwhy::formats::scheduler
