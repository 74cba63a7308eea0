#include "join/ordering.hpp"

#include <algorithm>
#include <functional>
#include <set>
#include <span>
#include <tuple>

namespace ibwhy::join {
namespace {

// Orders views that have a time. Another tool's has no zone, so it must be a day later to outrank one of ours.
double standing(const View& view) {
  constexpr double kDaySeconds = 86'400;
  return view.time->seconds + (view.is_live ? kDaySeconds : 0);
}

// Of the copies of one thing, the one that came by the shortest way is kept.
auto way_of(const View& view) { return std::tuple(view.is_hearsay, view.source.size(), std::string_view(view.source)); }
auto way_of(const Observation& seen) { return std::pair(seen.source.name.size(), std::string_view(seen.source.name)); }

bool is_copy(const View& view, const View& other) {
  if (way_of(view) == way_of(other)) return view == other;
  if (view.nodes != other.nodes) return false;
  View renamed = view;
  renamed.source = other.source;
  renamed.is_hearsay = other.is_hearsay;
  renamed.saved = other.saved;
  return renamed == other;
}

bool is_copy(Observation seen, const Observation& other) {
  seen.source.name = other.source.name;
  return seen == other;
}

// `key` holds the origin of an item, and not the snapshots that carried it.
template <typename Item, typename Key>
std::vector<const Item*> sorted_without_repeats(const std::vector<Item>& items, Key key) {
  constexpr std::size_t kMostTies = 64;  // compared with each other; more would take quadratic time
  using Keyed = std::pair<std::invoke_result_t<Key, const Item&>, const Item*>;
  std::vector<Keyed> sorted;
  sorted.reserve(items.size());
  for (const Item& item : items) sorted.emplace_back(key(item), &item);
  std::vector<const Keyed*> order(sorted.size());
  std::ranges::transform(sorted, order.begin(), [](const Keyed& keyed) { return &keyed; });
  std::ranges::stable_sort(order, [](const Keyed* left, const Keyed* right) {
    return left->first != right->first ? left->first < right->first : way_of(*left->second) < way_of(*right->second);
  });

  std::vector<const Item*> distinct;
  std::size_t ties = 0;
  for (std::size_t index = 0; index < order.size(); ++index) {
    if (index > 0 && order[index - 1]->first != order[index]->first) ties = 0;
    const Item* item = order[index]->second;
    const auto tied = std::span(distinct).last(std::min(ties, kMostTies));
    if (std::ranges::any_of(tied, [&](const Item* earlier) { return is_copy(*earlier, *item); })) continue;
    distinct.push_back(item);
    ++ties;
  }
  return distinct;
}

}  // namespace

std::vector<const View*> distinct_views(const Evidence& evidence) {
  const auto rank = [](const View& view) {
    const bool is_first_hand = view.is_live && carriers_of(view.source).empty();
    return std::tuple(view.is_hearsay, !is_first_hand, view.time ? -standing(view) : 1,
                      view.coverage != Coverage::Subnet, view.saved ? -view.saved->seconds : 1);
  };
  std::vector<const View*> distinct = sorted_without_repeats(evidence.views, [](const View& view) {
    return std::tuple(origin_of(view.source), std::string_view(view.host), std::string_view(view.tool),
                      view.nodes.empty() ? 0 : view.nodes.front().line, view.time ? -view.time->seconds : 1);
  });
  std::ranges::stable_sort(distinct, {}, [&](const View* view) { return rank(*view); });
  return distinct;
}

bool is_one_text(const View& one, const View& other) {
  return one.source == other.source && one.time == other.time && one.saved == other.saved &&
         one.is_hearsay == other.is_hearsay;
}

bool supersedes(const View& one, const View& other) {
  if (one.is_hearsay != other.is_hearsay) return other.is_hearsay;
  if (one.is_live != other.is_live && carriers_of(one.source) == carriers_of(other.source)) return one.is_live;
  if (one.is_live != other.is_live && carriers_of((one.is_live ? one : other).source).empty()) return one.is_live;
  if (one.time && other.time) return standing(one) > standing(other);
  // Another tool's date tells nothing beside a time of saving, which may be any time after the reading.
  const auto known_by = [](const View& view) { return view.is_live ? view.time : view.saved; };
  return known_by(one) && known_by(other) && known_by(one)->seconds > known_by(other)->seconds;
}

std::vector<const Observation*> distinct_observations(const Evidence& evidence) {
  return sorted_without_repeats(evidence.observations, [](const Observation& seen) {
    return std::tuple_cat(std::tuple(origin_of(seen.source.name)),
                          std::tie(seen.source.line, seen.kind, seen.symptom, seen.fields));
  });
}

void drop_copies_in_other_sources(std::vector<const Observation*>& observations) {
  const auto is_before = [](const Observation* left, const Observation* right) {
    const auto key = [](const Observation& seen) {
      return std::tie(seen.when->first.seconds, seen.when->last.seconds, seen.count, seen.kind, seen.symptom,
                      seen.fields, seen.excerpt);
    };
    return key(*left) < key(*right);
  };
  std::set<const Observation*, decltype(is_before)> firsts;
  std::erase_if(observations, [&](const Observation* seen) {
    return seen->when && (*firsts.insert(seen).first)->source.name != seen->source.name;
  });
}

}  // namespace ibwhy::join
