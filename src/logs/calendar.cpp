#include "logs/calendar.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>

namespace ibwhy::logs {
namespace {

constexpr double kSecondsOfDay = 24 * 3600;
constexpr double kSecondsOfYear = 365.25 * kSecondsOfDay;
constexpr double kLeeway = 2 * kSecondsOfDay;  // for zones and leap days

std::tm date_of(double seconds) {
  const auto whole = static_cast<std::time_t>(seconds);
  std::tm date{};
  gmtime_r(&whole, &date);
  return date;
}

}  // namespace

std::optional<double> Calendar::place(Moment time) {
  if (time.clock == Clock::Uptime) return std::nullopt;
  if (time.clock != Clock::Yearless) return time.seconds;
  if (!last_) {
    years_ = std::floor((now_.seconds + kLeeway - time.seconds) / kSecondsOfYear) * kSecondsOfYear;
  } else if (std::abs(time.seconds - *last_) > kSecondsOfYear / 2) {
    years_ += time.seconds < *last_ ? kSecondsOfYear : -kSecondsOfYear;
  }
  if (!last_ || std::floor(time.seconds / kSecondsOfDay) != std::floor(*last_ / kSecondsOfDay))
    months_.set(static_cast<std::size_t>(date_of(time.seconds).tm_mon));
  last_ = time.seconds;
  latest_ = std::max(latest_, time.seconds + years_);
  return time.seconds + years_;
}

Moment Calendar::with_year(Moment time, double at) const {
  if (time.clock != Clock::Yearless) return time;
  const double years_ahead = std::ceil(std::max(0.0, latest_ - now_.seconds - kLeeway) / kSecondsOfYear);
  const auto year = kYearOfYearless + static_cast<int>(std::round((at - time.seconds) / kSecondsOfYear) - years_ahead);
  const std::tm date = date_of(time.seconds);
  const double midnight = civil_seconds(year, date.tm_mon + 1, date.tm_mday, 0, 0, 0);
  return {Clock::Local, midnight + std::fmod(time.seconds, kSecondsOfDay)};
}

}  // namespace ibwhy::logs
