// Finds what shares a label and a time, without comparing each item with all the others.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "diagnose/incident.hpp"

namespace ibwhy::diagnose {

// Seconds around an item's own time in which it must be found.
struct Margins {
  double before = 0;
  double after = 0;
};

// A label's first items are always found, whatever their clock. Later ones are filed by date, so a long log loses none.
template <typename Item>
class TimeIndex {
 public:
  void add(const std::string& label, Item item, const std::optional<TimeSpan>& when, Margins margins) {
    Shelf& shelf = shelves_[label];
    if (shelf.first.size() < kMostTogether) return shelf.first.push_back(item);
    const auto [from, to] = slots_of(when, margins);
    for (long slot = from; slot < to; ++slot) {
      std::vector<Item>& filed = shelf.by_slot[slot];
      if (filed.size() < kMostTogether) filed.push_back(item);
    }
  }

  // It may hold others too, and some twice.
  std::vector<Item> near(const std::string& label, const std::optional<TimeSpan>& when) {
    const auto found = shelves_.find(label);
    if (found == shelves_.end()) return {};
    const Shelf& shelf = found->second;
    std::vector<Item> items = shelf.first;
    if (shelf.by_slot.empty()) return items;
    const auto [from, to] = slots_of(when, {});
    for (auto slot = shelf.by_slot.lower_bound(from); slot != shelf.by_slot.lower_bound(to); ++slot)
      items.insert(items.end(), slot->second.begin(), slot->second.end());
    return items;
  }

 private:
  static constexpr std::size_t kMostTogether = 200;  // more would take quadratic time
  static constexpr double kSlotSeconds = 2 * 3600;
  static constexpr long kMostSlots = 400;  // a month

  struct Shelf {
    std::vector<Item> first;
    std::map<long, std::vector<Item>> by_slot;
  };

  // The second is past the end.
  std::pair<long, long> slots_of(const std::optional<TimeSpan>& when, Margins margins) {
    const std::optional<double> start = when ? timescale_.place(when->first) : std::nullopt;
    if (!start) return {0, 0};
    const long from = std::lround(std::floor((*start - margins.before) / kSlotSeconds));
    const long last = std::lround(std::floor((*start + length_of(when) + margins.after) / kSlotSeconds));
    return {from, std::clamp(last + 1, from, from + kMostSlots)};
  }

  std::unordered_map<std::string, Shelf> shelves_;
  Timescale timescale_;
};

}  // namespace ibwhy::diagnose
