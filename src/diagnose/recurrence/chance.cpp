#include "diagnose/recurrence/chance.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace ibwhy::diagnose {
namespace {

// A log in which few parts failed tells little of the cluster's size. It is given the benefit of the doubt, since a
// part that fails three times in a quiet month is worth a look even in a small cluster.
constexpr std::size_t kFewParts = 8;
constexpr double kFewOthersIncidents = 100;
constexpr double kSmallestCluster = 128;
// The share of the named parts that may be there by chance.
constexpr double kInnocentIfDoubtful = 0.1;
constexpr double kInnocentIfSure = 0.002;

// Logs name only the parts that failed. The more of them failed once and not twice, the more never did (Chao, 1987).
double estimated_parts(const std::vector<std::size_t>& counts) {
  const auto once = static_cast<double>(std::ranges::count(counts, 1));
  const auto twice = static_cast<double>(std::ranges::count(counts, 2));
  return static_cast<double>(counts.size()) + (once * (once - 1) / (2 * (twice + 1)));
}

// From the worst part down, each is compared with those that have not been singled out. `counts` has the worst first.
std::size_t fewest_that_stand_out(const std::vector<std::size_t>& counts, std::size_t least, double parts,
                                  double innocent) {
  double rest = std::accumulate(counts.begin(), counts.end(), 0.0);
  std::size_t fewest = counts.front() + 1;
  for (std::size_t named = 0; named < counts.size() && counts[named] >= least;) {
    const std::size_t count = counts[named];
    const auto equals = static_cast<std::size_t>(std::ranges::count(counts, count));
    const double mean = (rest - static_cast<double>(count)) / std::max(1.0, parts - static_cast<double>(named + 1));
    named += equals;
    if (parts * chance_of_at_least(count, mean) > innocent * static_cast<double>(named)) break;
    rest -= static_cast<double>(count * equals);
    fewest = count;
  }
  return fewest;
}

}  // namespace

double chance_of_at_least(std::size_t count, double mean) {
  if (count == 0) return 1;
  if (mean <= 0) return 0;
  double fewer = 0;
  double log_term = -mean;
  for (std::size_t events = 0; events < count; ++events) {
    fewer += std::exp(log_term);
    log_term += std::log(mean / static_cast<double>(events + 1));
  }
  return std::max(0.0, 1 - fewer);
}

Bar bar_among(std::vector<std::size_t> counts, const Yardstick& yardstick) {
  const std::size_t least = yardstick.repeated;
  std::ranges::sort(counts, std::greater());
  if (counts.empty() || counts.front() < least) return {least, least};
  // Where many parts failed, their counts tell best how many are alike: the other hosts may not be in these logs at
  // all.
  const bool are_few = counts.size() < kFewParts;
  const double estimated = estimated_parts(counts);
  const double shown = std::max(estimated, static_cast<double>(yardstick.hosts));
  const std::size_t sure = fewest_that_stand_out(counts, least, are_few ? shown : estimated, kInnocentIfSure);
  const bool has_many_repeaters = !are_few && counts[kFewParts - 1] >= least;
  if (has_many_repeaters || std::accumulate(counts.begin() + 1, counts.end(), 0.0) >= kFewOthersIncidents)
    return {sure, sure};
  const double perhaps = std::max(shown, are_few ? kSmallestCluster : 0);
  return {std::min(sure, fewest_that_stand_out(counts, least, perhaps, kInnocentIfDoubtful)), sure};
}

}  // namespace ibwhy::diagnose
