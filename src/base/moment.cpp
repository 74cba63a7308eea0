#include "base/moment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>

namespace ibwhy {
namespace {

constexpr double kMinute = 60;
constexpr double kHour = 60 * kMinute;
constexpr double kDay = 24 * kHour;

std::time_t whole_seconds(double seconds) {
  constexpr double kYear9999 = 253402214400;
  return static_cast<std::time_t>(std::clamp(seconds, 0.0, kYear9999));
}

double this_zone_at_utc(double seconds) {
  const std::time_t whole = whole_seconds(seconds);
  std::tm date{};
  localtime_r(&whole, &date);
  return static_cast<double>(date.tm_gmtoff);
}

double wall_seconds(Moment moment) {
  if (moment.clock != Clock::Utc) return moment.seconds;
  return moment.seconds + (moment.zone ? *moment.zone : this_zone_at_utc(moment.seconds));
}

std::tm calendar(Moment moment) {
  const std::time_t whole = whole_seconds(wall_seconds(moment));
  std::tm date{};
  gmtime_r(&whole, &date);
  return date;
}

double wall_seconds_without_year(Moment moment) {
  const std::tm date = calendar(moment);
  const double second = date.tm_sec + (moment.seconds - std::floor(moment.seconds));
  return civil_seconds(kYearOfYearless, date.tm_mon + 1, date.tm_mday, date.tm_hour, date.tm_min, second);
}

}  // namespace

bool Window::holds(const std::optional<Moment>& time) const {
  if (!from && !until) return true;
  const auto is_in_order = [](const std::optional<Moment>& earlier, const std::optional<Moment>& later) {
    return !earlier || !later || seconds_between(*earlier, *later).value_or(0) >= 0;
  };
  const bool is_after_start = is_in_order(from, time);
  const bool is_before_end = is_in_order(time, until);
  if (is_after_start && is_before_end) return true;
  if (time->clock != Clock::Yearless) return false;
  const std::optional<Moment> tomorrow =
      now ? std::optional(Moment{now->clock, now->seconds + kFutureLeewaySeconds, now->zone}) : std::nullopt;
  const std::optional<Moment> end = until ? until : tomorrow;
  if (!from) return tomorrow && seconds_between(*until, *time) > seconds_between(*until, *tomorrow);
  const double length = end ? seconds_between(*from, *end).value_or(0) : 0;
  // An old log may have been given a start of its own time, and no end.
  if (length <= kLeapYearSeconds / 2 || (!until && length > kLeapYearSeconds + kFutureLeewaySeconds)) return false;
  return length >= kLeapYearSeconds - kFutureLeewaySeconds || is_after_start || is_in_order(time, end);
}

double this_zone_at(Moment moment) {
  if (moment.clock == Clock::Utc) return this_zone_at_utc(moment.seconds);
  // Counting from now gives a time with no year one. It can err only within an hour of a change of the clocks.
  const Moment now{Clock::Utc, static_cast<double>(std::time(nullptr))};
  return this_zone_at_utc(now.seconds + seconds_between(now, {moment.clock, moment.seconds}).value_or(0));
}

double civil_seconds(int year, int month, int day, int hour, int minute, double second) {
  std::tm date{.tm_min = minute, .tm_hour = hour, .tm_mday = day, .tm_mon = month - 1, .tm_year = year - 1900};
  return static_cast<double>(timegm(&date)) + second;
}

std::optional<double> seconds_between(Moment from, Moment to) {
  const bool lacks_year = from.clock == Clock::Yearless || to.clock == Clock::Yearless;
  double difference = to.seconds - from.seconds;
  if (from.clock != to.clock) {
    if (from.clock == Clock::Uptime || to.clock == Clock::Uptime) return std::nullopt;
    if (!from.zone) from.zone = to.zone;
    if (!to.zone) to.zone = from.zone;
    const auto on_the_wall = lacks_year ? wall_seconds_without_year : wall_seconds;
    difference = on_the_wall(to) - on_the_wall(from);
  }
  return lacks_year && std::abs(difference) > kLeapYearSeconds / 2 ? std::remainder(difference, kLeapYearSeconds)
                                                                   : difference;
}

void widen(std::optional<TimeSpan>& span, const std::optional<TimeSpan>& other) {
  if (!span) span = other;
  if (!other) return;
  if (seconds_between(span->first, other->first).value_or(0) < 0) span->first = other->first;
  if (seconds_between(span->last, other->last).value_or(0) > 0) span->last = other->last;
}

std::string to_string(Moment moment) {
  if (moment.clock == Clock::Uptime) return fmt::format("{:.1f} s after boot", moment.seconds);
  const std::tm date = calendar(moment);
  const std::string time = fmt::format("{:02}:{:02}:{:02}", date.tm_hour, date.tm_min, date.tm_sec);
  if (moment.clock == Clock::Yearless) {
    constexpr std::array kMonths{"Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
    return fmt::format("{} {} {}", kMonths.at(date.tm_mon), date.tm_mday, time);
  }
  return fmt::format("{}-{:02}-{:02} {}", date.tm_year + 1900, date.tm_mon + 1, date.tm_mday, time);
}

std::string describe_duration(double seconds) {
  if (seconds < 1) return "under 1 s";
  if (seconds < 2 * kMinute) return fmt::format("{:.0f} s", seconds);
  if (seconds < 2 * kHour) return fmt::format("{:.0f} min", seconds / kMinute);
  if (seconds < 2 * kDay) return fmt::format("{:.1f} h", seconds / kHour);
  return fmt::format("{:.0f} days", seconds / kDay);
}

}  // namespace ibwhy
