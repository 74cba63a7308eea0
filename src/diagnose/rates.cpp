#include "diagnose/rates.hpp"

#include <algorithm>

namespace ibwhy::diagnose {
namespace {

std::optional<Rate> if_below(Rate rate, Rate wanted) {
  const bool is_below =
      (rate.lanes != 0 && rate.lanes < wanted.lanes) || (rate.speed != Speed::Unknown && rate.speed < wanted.speed);
  return is_below ? std::optional(wanted) : std::nullopt;
}

}  // namespace

const ExpectedRate* expected_rate(std::initializer_list<const join::Node*> nodes, const Settings& settings) {
  const auto found = std::ranges::find_if(settings.expected_rates, [&](const ExpectedRate& entry) {
    return std::ranges::any_of(nodes,
                               [&](const join::Node* node) { return node != nullptr && node->is_called(entry.nodes); });
  });
  return found == settings.expected_rates.end() ? nullptr : &*found;
}

std::optional<Rate> below_expected(Rate rate, bool is_total_only, Rate expected) {
  if (is_total_only && expected.is_known() && nominal_gigabits(rate) >= nominal_gigabits(expected)) return std::nullopt;
  return if_below(rate, {expected.lanes != 0 ? expected.lanes : rate.lanes,
                         expected.speed != Speed::Unknown ? expected.speed : rate.speed});
}

std::optional<Rate> below_enabled(Rate rate, const Ends& ends) {
  const Rate ours = ends.near.best_enabled;
  // The far end may be slower by design, but nobody builds a link of one lane from a port that has four.
  if (ends.far == nullptr)
    return rate.lanes == 1 && ours.lanes >= 4 ? std::optional(Rate{4, rate.speed}) : std::nullopt;
  const Rate theirs = ends.far->best_enabled;
  return if_below(rate, {std::min(ours.lanes, theirs.lanes), std::min(ours.speed, theirs.speed)});
}

std::optional<Rate> below_supported(Rate rate, const Ends& ends) {
  return if_below(rate, std::max(ends.near.best_supported, ends.far != nullptr ? ends.far->best_supported : Rate{}));
}

}  // namespace ibwhy::diagnose
