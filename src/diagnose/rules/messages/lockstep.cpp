#include "diagnose/rules/messages/lockstep.hpp"

#include <algorithm>

#include "diagnose/rules/messages/outages.hpp"

namespace ibwhy::diagnose {
namespace {

constexpr std::size_t kFewestSharedDrops = 3;

// The faster a link flaps, the closer another must be for it to be more than chance.
double leeway_of(const DropTimes& drops) {
  constexpr double kShareOfAPause = 0.05;
  std::vector<double> pauses;
  for (std::size_t index = 1; index < drops.size(); ++index) pauses.push_back(drops[index] - drops[index - 1]);
  if (pauses.empty()) return 0;
  std::ranges::sort(pauses);
  return std::min(kShutdownSeconds, kShareOfAPause * pauses[pauses.size() / 2]);
}

// A sweep may miss a short drop of one of them.
bool keep_time(const DropTimes& one, const DropTimes& other, double leeway) {
  std::size_t shared = 0;
  auto next = other.begin();
  for (const double at : one) {
    next = std::lower_bound(next, other.end(), at - leeway);
    if (next == other.end() || *next > at + leeway) continue;
    ++shared;
    ++next;
  }
  return shared >= kFewestSharedDrops && 4 * shared >= 3 * std::max(one.size(), other.size());
}

}  // namespace

std::vector<std::vector<std::size_t>> groups_in_lockstep(const std::vector<DropTimes>& links) {
  constexpr std::size_t kMostRivals = 200;  // more would take quadratic time
  std::vector<std::vector<std::size_t>> groups;
  for (std::size_t index = 0; index < links.size(); ++index) {
    const double leeway = leeway_of(links[index]);
    const auto first = groups.end() - static_cast<std::ptrdiff_t>(std::min(groups.size(), kMostRivals));
    const auto group = std::find_if(first, groups.end(), [&](const std::vector<std::size_t>& members) {
      return keep_time(links[members.front()], links[index], leeway);
    });
    (group != groups.end() ? *group : groups.emplace_back()).push_back(index);
  }
  return groups;
}

}  // namespace ibwhy::diagnose
