// Faults that are far apart in time are separate incidents. Where there are no times, there is one.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "base/moment.hpp"

namespace ibwhy::diagnose {

// Long enough for a card to overheat and die, and short enough to keep yesterday's fault apart from today's.
inline constexpr double kIncidentGapSeconds = 6 * 3600;

// Whether two spans lie within `gap` of each other, or cannot be compared.
bool are_close(const std::optional<TimeSpan>& one, const std::optional<TimeSpan>& other,
               double gap = kIncidentGapSeconds);

// Orders all times, across clocks too, as well as can be done. The undated come last.
double sort_key(const std::optional<TimeSpan>& when);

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
