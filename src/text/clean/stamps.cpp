#include "text/clean/stamps.hpp"

#include <chrono>

#include "text/clean/month_names.hpp"

namespace ibwhy::text {
namespace {

constexpr std::int64_t kMinute = 60;
constexpr std::int64_t kHour = 60 * kMinute;
constexpr std::int64_t kDay = 24 * kHour;
constexpr std::int64_t kLongestUptime = 900'000'000;  // 28 years; as a time since 1970, before InfiniBand

// Counts from 1; zero if `word` is none of the three-letter `names`.
int place_among(std::string_view names, std::string_view word) {
  if (word.size() != 3) return 0;
  const char initial = is_lower(word[0]) ? static_cast<char>(word[0] - 'a' + 'A') : word[0];
  for (std::size_t at = 0; at < names.size(); at += 3) {
    if (names[at] == initial && names[at + 1] == word[1] && names[at + 2] == word[2])
      return static_cast<int>(at / 3) + 1;
  }
  return 0;
}

int month_number(std::string_view word) { return place_among("JanFebMarAprMayJunJulAugSepOctNovDec", word); }

double take_fraction(Cursor& cursor) {
  if ((cursor.peek() != '.' && cursor.peek() != ',') || !is_digit(cursor.peek(1))) return 0;
  cursor.skip(1);
  double digits = 0;
  double scale = 1;
  for (const char digit : cursor.take_while<is_digit>(12)) {
    digits = digits * 10 + (digit - '0');
    scale *= 10;
  }
  return digits / scale;
}

std::optional<double> take_time_of_day(Cursor& cursor) {
  const auto hour = cursor.take_number(1, 2);
  const auto minute = hour && cursor.take(':') ? cursor.take_number(2, 2) : std::nullopt;
  const auto second = minute && cursor.take(':') ? cursor.take_number(2, 2) : std::nullopt;
  if (!second || *hour > 23 || *minute > 59 || *second > 60) return std::nullopt;
  auto seconds = static_cast<double>(*hour * kHour + *minute * kMinute + *second) + take_fraction(cursor);
  Cursor after = cursor;
  const bool is_afternoon = after.take(" PM");
  if ((is_afternoon || after.take(" AM")) && !is_name_letter(after.peek()) && *hour <= 12) {
    seconds += static_cast<double>(((is_afternoon ? 12 : 0) - (*hour == 12 ? 12 : 0)) * kHour);
    cursor = after;
  }
  return seconds;
}

std::optional<Moment> moment_on(Clock clock, std::int64_t year, std::int64_t month, std::int64_t day, double time) {
  const std::chrono::year_month_day date(std::chrono::year(static_cast<int>(year)),
                                         std::chrono::month(static_cast<unsigned>(month)),
                                         std::chrono::day(static_cast<unsigned>(day)));
  if (!date.ok()) return std::nullopt;
  const std::int64_t days = std::chrono::sys_days(date).time_since_epoch().count();
  return Moment{clock, static_cast<double>(days * kDay) + time};
}

// The blanks and the time of day that follow a date with no zone.
std::optional<Moment> take_time_on(Cursor& at, std::int64_t year, std::int64_t month, std::int64_t day) {
  const auto time = at.take_blanks() ? take_time_of_day(at) : std::nullopt;
  return time ? moment_on(Clock::Local, year, month, day, *time) : std::nullopt;
}

// Seconds east of Greenwich.
std::optional<std::int64_t> take_zone_offset(Cursor& cursor) {
  if (cursor.take('Z') || cursor.take(" UTC") || cursor.take(" GMT")) return 0;
  Cursor at = cursor;
  const bool is_apart = at.take(' ');
  const bool is_west = at.take('-');
  if (!is_west && !at.take('+')) return std::nullopt;
  auto digits = at.take_number(4, 4);
  if (!digits && !is_apart) {
    digits = at.take_number(2, 2);
    if (digits) digits = *digits * 100 + (at.take(':') ? at.take_number(2, 2).value_or(0) : 0);
  }
  if (!digits) return std::nullopt;
  cursor = at;
  return (is_west ? -1 : 1) * (*digits / 100 * kHour + *digits % 100 * kMinute);
}

// Such as " CEST". The names are ambiguous, so the time counts as local.
void skip_zone_name(Cursor& cursor) {
  Cursor at = cursor;
  const std::string_view name = at.take(' ') ? at.take_while<is_upper>() : "";
  const bool is_zone = (name.size() == 3 || name.size() == 4) && (name.back() == 'T' || name == "UTC" || name == "MSK");
  if (is_zone && at.is_at_word_end()) cursor = at;
}

// Between the date and the host, systemd may write any zone: "WIB", "CHADT", or "+03" where it has no name.
std::optional<std::int64_t> take_zone_of_journal(Cursor& cursor) {
  Cursor at = cursor;
  if (!at.take(' ')) return std::nullopt;
  const std::optional<std::int64_t> offset = at.peek() == 'Z' ? std::nullopt : take_zone_offset(at);
  const std::size_t letters = offset ? 0 : at.take_while<is_upper>().size();
  if (at.is_at_word_end() && (offset || (letters >= 3 && letters <= 5))) cursor = at;
  return at.is_at_word_end() ? offset : std::nullopt;
}

std::optional<std::int64_t> take_year(Cursor& cursor) {
  Cursor at = cursor;
  const auto year = at.take_blanks() ? at.take_number(4, 4) : std::nullopt;
  if (!year || *year < 1970 || *year > 2200 || is_name_letter(at.peek())) return std::nullopt;
  cursor = at;
  return year;
}

// Returns whether there was one.
bool take_weekday(Cursor& cursor) {
  if (cursor.peek(3) != ' ' || !is_weekday_name(cursor.rest().substr(0, 3))) return false;
  cursor.skip(3);
  return cursor.take_blanks();
}

}  // namespace

bool is_month_name(std::string_view word) { return month_number(word) != 0; }

bool is_weekday_name(std::string_view word) { return place_among("MonTueWedThuFriSatSun", word) != 0; }

std::optional<Moment> take_named_month_stamp(Cursor& cursor) {
  Cursor at = cursor;
  if (at.peek(3) != ' ') return std::nullopt;
  if (is_letter(at.peek(4))) take_weekday(at);
  const int month = month_number(at.take_while<is_letter>(4));
  const auto day = month != 0 && at.take_blanks() ? at.take_number(1, 2) : std::nullopt;
  if (!day) return std::nullopt;
  auto year = take_year(at);
  const auto time = at.take_blanks() ? take_time_of_day(at) : std::nullopt;
  if (!time) return std::nullopt;
  if (Cursor zoned = at; !year) {
    skip_zone_name(zoned);
    year = take_year(zoned);
    if (year) at = zoned;
  }
  const auto moment =
      moment_on(year ? Clock::Local : Clock::Yearless, year.value_or(kYearOfYearless), month, *day, *time);
  if (moment) cursor = at;
  return moment;
}

bool take_translated_stamp(Cursor& cursor, std::optional<Moment>& time) {
  Cursor at = cursor;
  const std::string_view month = take_month_word(at);
  const auto day = !month.empty() && at.take_blanks() ? at.take_number(1, 2) : std::nullopt;
  const auto seconds = day && at.take_blanks() ? take_time_of_day(at) : std::nullopt;
  if (!seconds) return false;
  const auto year = take_year(at);
  const Clock clock = year ? Clock::Local : Clock::Yearless;
  if (const auto moment = moment_on(clock, year.value_or(kYearOfYearless), month_called(month), *day, *seconds))
    time = moment;
  cursor = at;
  return true;
}

std::optional<Moment> take_dashboard_stamp(Cursor& cursor) {
  Cursor at = cursor;
  const int month = month_number(at.take_while<is_letter>().substr(0, 3));
  const auto day = month != 0 && at.take_blanks() ? at.take_number(1, 2) : std::nullopt;
  at.take_while<is_lower>(2);
  at.take(',');
  const auto year = day ? take_year(at) : std::nullopt;
  if (!at.take(',')) at.take(" @");
  const auto moment = day && year ? take_time_on(at, *year, month, *day) : std::nullopt;
  if (moment) cursor = at;
  return moment;
}

std::optional<Moment> take_day_first_stamp(Cursor& cursor) {
  Cursor at = cursor;
  const auto day = at.take_number(1, 2);
  const bool has_dots = at.take('.');
  if (!day || !(at.take(' ') || at.take('-') || has_dots)) return std::nullopt;
  const auto number = has_dots ? at.take_number(1, 2) : std::nullopt;
  const std::int64_t month = number ? *number : month_called(take_month_word(at));
  const auto year = at.take('.') || at.take(' ') || at.take('-') ? at.take_number(4, 4) : std::nullopt;
  at.take(',');
  const auto moment = day && year ? take_time_on(at, *year, month, *day) : std::nullopt;
  if (moment) cursor = at;
  return moment;
}

std::optional<Moment> take_numeric_stamp(Cursor& cursor) {
  Cursor at = cursor;
  const bool has_weekday = is_digit(at.peek(4)) && take_weekday(at);
  const auto year = at.take_number(4, 4);
  const char separator = at.peek();
  const auto month = year && (at.take('-') || at.take('/')) ? at.take_number(2, 2) : std::nullopt;
  const auto day = month && at.take(separator) ? at.take_number(2, 2) : std::nullopt;
  const auto time = day && (at.take('T') || at.take('_') || at.take_blanks()) ? take_time_of_day(at) : std::nullopt;
  if (!time) return std::nullopt;
  auto offset = take_zone_offset(at);
  if (has_weekday && !offset) offset = take_zone_of_journal(at);
  const auto moment = moment_on(offset ? Clock::Utc : Clock::Local, *year, *month, *day,
                                *time - static_cast<double>(offset.value_or(0)));
  if (moment) cursor = at;
  return moment;
}

std::optional<Moment> take_seconds_stamp(Cursor& cursor) {
  Cursor at = cursor;
  const auto whole = at.take_number(1, 10);
  if (!whole || at.peek() != '.' || !is_digit(at.peek(1)) || !is_digit(at.peek(2)) || !is_digit(at.peek(3))) {
    return std::nullopt;
  }
  const double seconds = static_cast<double>(*whole) + take_fraction(at);
  cursor = at;
  return Moment{*whole > kLongestUptime ? Clock::Utc : Clock::Uptime, seconds};
}

std::optional<Moment> take_glog_stamp(Cursor& cursor) {
  Cursor at = cursor;
  const auto date = at.take_number(3, 4);
  const auto time = date && at.take(' ') ? take_time_of_day(at) : std::nullopt;
  const auto moment =
      time ? moment_on(Clock::Yearless, kYearOfYearless, *date / 100, *date % 100, *time) : std::nullopt;
  if (moment) cursor = at;
  return moment;
}

}  // namespace ibwhy::text
