// Times as logs give them: often without a zone, a year, or any date at all.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

namespace ibwhy {

enum class Clock : std::uint8_t {
  Utc,       // seconds since 1970
  Local,     // a date and time with no zone, counted as if it were UTC
  Yearless,  // the same with no year, placed in kYearOfYearless
  Uptime,    // seconds since one host booted
};

inline constexpr int kYearOfYearless = 2000;  // a leap year, so that 29 February fits

struct Moment {
  Clock clock = Clock::Utc;
  double seconds = 0;

  bool operator==(const Moment&) const = default;
};

struct TimeSpan {
  Moment first;
  Moment last;

  bool operator==(const TimeSpan&) const = default;
};

// Seconds from the start of 1970 to a date and time. Months and days count from 1.
double civil_seconds(int year, int month, int day, int hour, int minute, double second);

// Negative if `to` is the earlier. Nothing if only one is an uptime. Uptimes compare only on one host, which is
// for the caller to see to. A time with no year is taken in the year that brings it nearest to the other.
std::optional<double> seconds_between(Moment from, Moment to);
// Stretches `span` over as much of `other` as can be compared with it.
void widen(std::optional<TimeSpan>& span, const std::optional<TimeSpan>& other);

std::string to_string(Moment moment);           // "2024-03-04 02:17:03", "Mar 4 02:17:03", "81.0 s after boot"
std::string describe_duration(double seconds);  // "40 s", "12 min", "3.5 h", "7 days"

}  // namespace ibwhy
