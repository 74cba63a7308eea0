// Faults that are far apart in time are separate incidents. Where there are no times, there is one.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "base/moment.hpp"

namespace ibwhy::diagnose {

// Long enough for a card to overheat and die, and short enough to keep yesterday's fault apart from today's.
inline constexpr double kIncidentGapSeconds = 6 * 3600;
// Parts that fail for one reason do so within this of each other.
inline constexpr double kSameMomentSeconds = 60;
// So many incidents are told one by one, and so many attempts at a job are weighed together.
inline constexpr std::size_t kFewIncidents = 4;

// Whether two spans lie within `gap` of each other, or cannot be compared.
bool are_close(const std::optional<TimeSpan>& one, const std::optional<TimeSpan>& other,
               double gap = kIncidentGapSeconds);

inline std::optional<TimeSpan> start_of(const std::optional<TimeSpan>& when) {
  return when ? std::optional(TimeSpan{when->first, when->first}) : std::nullopt;
}
inline double length_of(const std::optional<TimeSpan>& when) {
  return when ? seconds_between(when->first, when->last).value_or(0) : 0;
}

// Orders all times, across clocks too, as well as can be done. The undated come last.
double sort_key(const std::optional<TimeSpan>& when);

// One axis for all dates, with and without a year or a zone. The first date that it is shown is its origin.
class Timescale {
 public:
  // Nothing for an uptime.
  std::optional<double> place(Moment moment);

 private:
  std::optional<Moment> origin_;
};

// Splits items into incidents, in order of time. `when_of` gives an item's span.
template <typename Item, typename WhenOf>
std::vector<std::vector<Item>> split_into_incidents(std::vector<Item> items, WhenOf when_of,
                                                    double gap = kIncidentGapSeconds) {
  std::vector<std::pair<double, std::size_t>> order;
  order.reserve(items.size());
  for (const Item& item : items) order.emplace_back(sort_key(when_of(item)), order.size());
  std::ranges::sort(order);
  std::vector<std::vector<Item>> incidents;
  std::optional<TimeSpan> span;
  for (const auto& [key, index] : order) {
    const std::optional<TimeSpan> when = when_of(items[index]);
    if (incidents.empty() || !are_close(span, when, gap)) {
      incidents.emplace_back();
      span.reset();
    }
    widen(span, when);
    incidents.back().push_back(std::move(items[index]));
  }
  return incidents;
}

}  // namespace ibwhy::diagnose
