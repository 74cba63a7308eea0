#include "logs/calendar.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>

namespace ibwhy::logs {
namespace {

constexpr double kSecondsOfDay = 24 * 3600;
constexpr double kSecondsOfYear = 365.25 * kSecondsOfDay;
constexpr double kLongPause = 10 * kSecondsOfDay;

std::tm date_of(double seconds) {
  const auto whole = static_cast<std::time_t>(seconds);
  std::tm date{};
  gmtime_r(&whole, &date);
  return date;
}

double day_of(double seconds) { return std::floor(seconds / kSecondsOfDay); }

double step_between(double from, double to) {
  return seconds_between({Clock::Yearless, from}, {Clock::Yearless, to}).value_or(0);
}

}  // namespace

std::size_t Calendar::run_for(double seconds) {
  constexpr int kDaysOfSteadyLog = 14;  // in such a log, a long pause is rather a seam
  constexpr std::size_t kMostResumed = 8;
  constexpr std::size_t kMostRuns = 10'000;
  const auto is_near = [&](std::size_t run) { return std::abs(step_between(runs_[run].last, seconds)) <= kLongPause; };
  if (!runs_.empty() && is_near(current_)) return current_;
  for (std::size_t run = runs_.size() - std::min(runs_.size(), kMostResumed); run < runs_.size(); ++run) {
    if (is_near(run)) return run;
  }
  const bool is_quiet_log = !runs_.empty() && runs_[current_].steady_days < kDaysOfSteadyLog;
  const bool goes_on = is_quiet_log && step_between(runs_[current_].last, seconds) > 0;
  if (goes_on || runs_.size() == kMostRuns) return current_;
  const double years = std::floor((now_.seconds + kFutureLeewaySeconds - seconds) / kSecondsOfYear) * kSecondsOfYear;
  // A log that was quiet for over half a year has passed through those months all the same.
  if (is_quiet_log && seconds + years - runs_[current_].latest > kSecondsOfYear / 2) months_.set();
  runs_.push_back({seconds, years});
  return runs_.size() - 1;
}

std::optional<Calendar::Place> Calendar::place(Moment time) {
  if (time.clock == Clock::Uptime) return std::nullopt;
  if (time.clock != Clock::Yearless) return Place{time.seconds};
  current_ = run_for(time.seconds);
  Run& run = runs_[current_];
  if (run.steady_days == 0 || day_of(time.seconds) != day_of(run.last)) {
    months_.set(static_cast<std::size_t>(date_of(time.seconds).tm_mon));
    run.steady_days = std::abs(step_between(run.last, time.seconds)) > kLongPause ? 1 : run.steady_days + 1;
  }
  if (std::abs(time.seconds - run.last) > kLeapYearSeconds / 2)
    run.years += time.seconds < run.last ? kSecondsOfYear : -kSecondsOfYear;
  run.last = time.seconds;
  run.latest = std::max(run.latest, time.seconds + run.years);
  return Place{time.seconds + run.years, static_cast<std::uint32_t>(current_)};
}

double Calendar::excess_of(std::uint32_t run) const {
  return std::ceil(std::max(0.0, runs_.at(run).latest - now_.seconds - kFutureLeewaySeconds) / kSecondsOfYear) *
         kSecondsOfYear;
}

bool Calendar::has_excess() const {
  return std::ranges::any_of(runs_,
                             [this](const Run& run) { return run.latest > now_.seconds + kFutureLeewaySeconds; });
}

void Calendar::settle() {
  for (std::uint32_t run = 0; run < runs_.size(); ++run) {
    const double excess = excess_of(run);
    runs_[run].years -= excess;
    runs_[run].latest -= excess;
  }
}

Moment with_year(Moment time, double at) {
  if (time.clock != Clock::Yearless) return time;
  const auto year = kYearOfYearless + static_cast<int>(std::round((at - time.seconds) / kSecondsOfYear));
  const std::tm date = date_of(time.seconds);
  const double midnight = civil_seconds(year, date.tm_mon + 1, date.tm_mday, 0, 0, 0);
  return {Clock::Local, midnight + std::fmod(time.seconds, kSecondsOfDay)};
}

}  // namespace ibwhy::logs
