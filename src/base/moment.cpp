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
constexpr double kLeapYear = 366 * kDay;

std::tm calendar(Moment moment) {
  constexpr double kYear9999 = 253402214400;
  const auto whole = static_cast<std::time_t>(std::clamp(moment.seconds, 0.0, kYear9999));
  std::tm date{};
  if (moment.clock == Clock::Utc) {
    localtime_r(&whole, &date);
  } else {
    gmtime_r(&whole, &date);
  }
  return date;
}

double wall_seconds(Moment moment, bool drop_year) {
  const std::tm date = calendar(moment);
  const double second = date.tm_sec + (moment.seconds - std::floor(moment.seconds));
  return civil_seconds(drop_year ? kYearOfYearless : date.tm_year + 1900, date.tm_mon + 1, date.tm_mday, date.tm_hour,
                       date.tm_min, second);
}

}  // namespace

double civil_seconds(int year, int month, int day, int hour, int minute, double second) {
  std::tm date{.tm_min = minute, .tm_hour = hour, .tm_mday = day, .tm_mon = month - 1, .tm_year = year - 1900};
  return static_cast<double>(timegm(&date)) + second;
}

std::optional<double> seconds_between(Moment from, Moment to) {
  const bool lacks_year = from.clock == Clock::Yearless || to.clock == Clock::Yearless;
  double difference = to.seconds - from.seconds;
  if (from.clock != to.clock) {
    if (from.clock == Clock::Uptime || to.clock == Clock::Uptime) return std::nullopt;
    difference = wall_seconds(to, lacks_year) - wall_seconds(from, lacks_year);
  }
  return lacks_year ? std::remainder(difference, kLeapYear) : difference;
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
