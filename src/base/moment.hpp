// Times as logs give them: often without a zone, a year, or any date at all.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>

namespace ibwhy {

enum class Clock : std::uint8_t {
  Utc,       // seconds since 1970
  Local,     // a date and time with no zone, counted as if it were UTC
  Yearless,  // the same with no year, placed in kYearOfYearless
  Uptime,    // seconds since one host booted
};

inline constexpr int kYearOfYearless = 2000;  // a leap year, so that 29 February fits
inline constexpr double kLeapYearSeconds = 366 * 24 * 3600;
inline constexpr double kFutureLeewaySeconds = 2 * 24 * 3600;  // by which zones and wrong clocks put a log ahead of now

struct Moment {
  Clock clock = Clock::Utc;
  double seconds = 0;
  // Seconds east of UTC on the machine that read it, at that time of year. None stands for this machine's zone.
  std::optional<double> zone = {};

  // One time is the same wherever it was read.
  bool operator==(const Moment& other) const { return clock == other.clock && seconds == other.seconds; }
};

struct TimeSpan {
  Moment first;
  Moment last;

  bool operator==(const TimeSpan&) const = default;
  // For sorted containers. Only `seconds_between` tells which of two times is the earlier.
  auto operator<=>(const TimeSpan& other) const {
    return std::tie(first.clock, first.seconds, last.clock, last.seconds) <=>
           std::tie(other.first.clock, other.first.seconds, other.last.clock, other.last.seconds);
  }
};

// What --from and --until leave in.
struct Window {
  std::optional<Moment> from;
  std::optional<Moment> until;
  std::optional<Moment> now = {};  // after which nothing was logged

  // Also true of no time at all, and of an uptime: neither is known to lie outside. A time with no year is taken in
  // the year that puts it nearest to an edge, unless another puts it inside and is no later than now.
  bool holds(const std::optional<Moment>& time) const;
};

// This machine's seconds east of UTC at a dated time. Nothing else in the program asks for its zone.
double this_zone_at(Moment moment);

// Seconds from the start of 1970 to a date and time. Months and days count from 1.
double civil_seconds(int year, int month, int day, int hour, int minute, double second);

// Negative if `to` is the earlier. Nothing if only one is an uptime. Uptimes compare only on one host, which is
// for the caller to see to. A time with no year is taken in the year that brings it nearest to the other.
// A UTC time meets any other on the wall clock of its own zone, or failing that of the other's.
std::optional<double> seconds_between(Moment from, Moment to);
// Stretches `span` over as much of `other` as can be compared with it.
void widen(std::optional<TimeSpan>& span, const std::optional<TimeSpan>& other);

// On the wall clock of its zone, as the logs beside it are.
std::string to_string(Moment moment);           // "2024-03-04 02:17:03", "Mar 4 02:17:03", "81.0 s after boot"
std::string describe_duration(double seconds);  // "40 s", "12 min", "3.5 h", "7 days"

}  // namespace ibwhy
