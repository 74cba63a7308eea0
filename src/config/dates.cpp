#include "config/dates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <string>

#include "base/error.hpp"
#include "base/strings.hpp"

namespace ibwhy::config {
namespace {

constexpr double kMinute = 60;
constexpr double kHour = 60 * kMinute;
constexpr double kDay = 24 * kHour;
constexpr double kEndOfDay = kDay - 0.001;
constexpr int kTmFirstYear = 1900;

// Uses up what the format matches.
bool take(std::string_view& text, const char* format, std::tm& fields) {
  const std::string terminated(text);
  const char* end = ::strptime(terminated.c_str(), format, &fields);
  if (end != nullptr) text = trim(text.substr(static_cast<std::size_t>(end - terminated.c_str())));
  return end != nullptr;
}

struct TimeOfDay {
  double seconds = 0;
  std::optional<double> zone_offset;
};

std::optional<TimeOfDay> parse_time_of_day(std::string_view text, DayEdge edge) {
  if (text.empty()) return TimeOfDay{edge == DayEdge::End ? kEndOfDay : 0};
  std::tm fields{};
  constexpr std::array kFormats = {"%I:%M:%S %p", "%I:%M %p", "%I %p", "%H:%M:%S", "%H:%M"};
  const auto matches = [&](const char* format) {
    fields = {};
    return take(text, format, fields);
  };
  if (!std::ranges::any_of(kFormats, matches)) return std::nullopt;
  TimeOfDay time{(fields.tm_hour * kHour) + (fields.tm_min * kMinute) + fields.tm_sec};
  if (text.starts_with('.')) text = trim(text.substr(std::min(text.size(), text.find_first_not_of("0123456789", 1))));
  const std::string zone = to_lower(text);
  if (zone.empty()) return time;
  const bool is_utc = zone == "z" || zone == "utc" || zone == "gmt";
  if (!is_utc && (!take(text, "%z", fields) || !text.empty())) return std::nullopt;
  time.zone_offset = static_cast<double>(fields.tm_gmtoff);
  return time;
}

std::optional<Moment> parse_in_format(std::string_view text, const char* format, DayEdge edge) {
  std::tm fields{.tm_year = kYearOfYearless - kTmFirstYear};
  if (!take(text, format, fields)) return std::nullopt;
  const int year = fields.tm_year + kTmFirstYear;
  const std::chrono::year_month_day day = std::chrono::year(year) / (fields.tm_mon + 1) / fields.tm_mday;
  if (text.starts_with('T') || text.starts_with('t') || text.starts_with('_')) text.remove_prefix(1);
  const std::optional<TimeOfDay> time = parse_time_of_day(text, edge);
  if (!time || !day.ok() || year < 1970) return std::nullopt;
  const double seconds = civil_seconds(year, fields.tm_mon + 1, fields.tm_mday, 0, 0, time->seconds);
  if (!contains(format, "%Y")) return Moment{Clock::Yearless, seconds - time->zone_offset.value_or(0)};
  return Moment{time->zone_offset ? Clock::Utc : Clock::Local, seconds - time->zone_offset.value_or(0)};
}

// Without commas or a weekday, and with the year that `date` and `dmesg -T` put last moved to the front.
std::string tidied(std::string_view typed) {
  std::string spaced(typed);
  std::ranges::replace(spaced, ',', ' ');
  std::string_view text = spaced;
  std::tm weekday{};
  text = trim(text);
  take(text, "%a", weekday);
  const std::size_t space = text.rfind(' ');
  if (space == std::string_view::npos || !contains(text, ":")) return std::string(text);
  const std::string_view last = text.substr(space + 1);
  if (last.size() != 4 || !parse_number(last)) return std::string(text);
  return fmt::format("{} {}", last, trim(text.substr(0, space)));
}

std::optional<double> seconds_in(std::string_view unit) {
  constexpr std::array<std::pair<std::string_view, double>, 5> kUnits = {
      {{"seconds", 1}, {"minutes", kMinute}, {"hours", kHour}, {"days", kDay}, {"weeks", 7 * kDay}}};
  if (unit.size() > 1 && unit.ends_with('s')) unit.remove_suffix(1);
  if (unit == "hr") unit = "h";
  for (const auto& [name, seconds] : kUnits) {
    if (!unit.empty() && name.starts_with(unit)) return seconds;
  }
  return std::nullopt;
}

// "2h ago", "-90 min", "1h30m".
std::optional<double> parse_age(std::string text) {
  if (text.ends_with("ago")) text.resize(text.size() - 3);
  if (text.starts_with('-')) text.erase(0, 1);
  std::erase(text, ' ');
  double age = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string number(rest.substr(0, rest.find_first_not_of("0123456789.")));
    rest.remove_prefix(number.size());
    const std::string_view unit = rest.substr(0, rest.find_first_of("0123456789"));
    rest.remove_prefix(unit.size());
    if (number.empty() || !seconds_in(unit)) return std::nullopt;
    age += std::strtod(number.c_str(), nullptr) * *seconds_in(unit);
  }
  return text.empty() ? std::nullopt : std::optional(age);
}

std::optional<Moment> parse_relative(std::string_view text, DayEdge edge, Moment now) {
  const std::optional<double> age = text == "now" ? 0 : parse_age(std::string(text));
  if (age) return Moment{Clock::Utc, std::ceil(std::max(0.0, now.seconds - *age))};
  if (text.starts_with('@')) {
    const std::optional<std::uint64_t> epoch = parse_number(text.substr(1));
    if (!epoch || *epoch > UINT32_MAX) return std::nullopt;
    return Moment{Clock::Utc, static_cast<double>(*epoch)};
  }
  double midnight = std::floor((now.seconds + this_zone_at(now)) / kDay) * kDay;
  if (text.starts_with("yesterday")) midnight -= kDay;
  for (const std::string_view day : {"yesterday", "today"}) {
    if (text.starts_with(day)) text = trim(text.substr(day.size()));
  }
  const std::optional<TimeOfDay> time = parse_time_of_day(text, edge);
  if (!time) return std::nullopt;
  return Moment{time->zone_offset ? Clock::Utc : Clock::Local,
                midnight + time->seconds - time->zone_offset.value_or(0)};
}

}  // namespace

std::optional<Moment> parse_date(std::string_view text, DayEdge edge) {
  const std::string tidy = tidied(text);
  for (const char* format : {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d-%b-%Y", "%d %b %Y", "%b %d %Y",
                             "%Y %b %d", "%Y %d %b", "%b %d", "%d %b"}) {
    if (const std::optional<Moment> moment = parse_in_format(tidy, format, edge)) return moment;
  }
  const std::optional<Moment> day_first = parse_in_format(tidy, "%d/%m/%Y", edge);
  const std::optional<Moment> month_first = parse_in_format(tidy, "%m/%d/%Y", edge);
  if (day_first && month_first && day_first != month_first) {
    throw UserError(fmt::format("'{}' may be day/month or month/day; write it as year-month-day", text));
  }
  return day_first ? day_first : month_first;
}

Moment parse_when(std::string_view text, DayEdge edge, std::time_t now) {
  std::optional<Moment> moment = parse_date(text, edge);
  if (!moment && !trim(text).empty()) {
    moment = parse_relative(to_lower(trim(text)), edge, {Clock::Utc, static_cast<double>(now)});
  }
  if (moment) return *moment;
  throw UserError(
      fmt::format("'{}' is not a time that ibwhy can read; write it as '2025-03-04 02:17', 'Mar 4 02:17', "
                  "'yesterday 22:00' or '2h ago'",
                  text));
}

}  // namespace ibwhy::config
