// How often each confidence is right, over seeded incidents. It fails if a figure is below its aim.
// Usage: calibration_bench [INCIDENTS [FIRST_SEED]]; with IBWHY_SHOW_MISSES set, it lists each wrong answer.
#include <fmt/format.h>

#include <cstdlib>
#include <map>
#include <numeric>
#include <span>

#include "base/strings.hpp"
#include "diagnose/diagnose.hpp"
#include "support/random_incident.hpp"

namespace ibwhy::test {
namespace {

// Of 21 incidents. Hosts and cables fail far oftener than switches, of which a fabric has one for 30 cables.
constexpr std::array<std::size_t, kTroubleNames.size()> kMix{5, 2, 5, 4, 1, 1, 3};

std::size_t kind_of(std::uint64_t seed) {
  std::size_t left = seed % std::reduce(kMix.begin(), kMix.end());
  std::size_t kind = 0;
  for (; left >= kMix.at(kind); ++kind) left -= kMix.at(kind);
  return kind;
}

struct Score {
  std::size_t right = 0;
  std::size_t all = 0;

  void add(bool is_right) {
    right += is_right ? 1 : 0;
    ++all;
  }
  double percent() const { return all == 0 ? 0 : 100 * static_cast<double>(right) / static_cast<double>(all); }
  std::string text() const { return all == 0 ? "-" : fmt::format("{:.1f}% of {}", percent(), all); }
};

struct Scores {
  std::map<Confidence, Score> by_confidence;  // of `possible`, only where it is the report's first answer
  Score first;                                // the first suspect of the first answer, however sure
  Score quiet;                                // no answer above `possible`, where nothing is at fault
};

void judge(const RandomIncident& incident, const Report& report, Trouble trouble, Scores& scores) {
  const std::vector<const Finding*> blames = blames_in(report);
  const auto is_guilty = [&](const Suspect& suspect) { return incident.is_guilty(suspect); };
  bool is_quiet = true;
  for (const Finding* finding : blames) {
    if (finding->confidence == Confidence::Possible) continue;
    is_quiet = false;
    scores.by_confidence[finding->confidence].add(std::ranges::all_of(finding->suspects, is_guilty));
  }
  if (trouble == Trouble::None) {
    scores.quiet.add(is_quiet);
    return;
  }
  const bool is_first = !blames.empty() && is_guilty(blames.front()->suspects.front());
  scores.first.add(is_first);
  if (blames.empty() || blames.front()->confidence == Confidence::Possible)
    scores.by_confidence[Confidence::Possible].add(is_first);
}

void show_misses(std::uint64_t seed, std::string_view trouble, const RandomIncident& incident, const Report& report) {
  const std::vector<const Finding*> blames = blames_in(report);
  for (const Finding* finding : blames) {
    const bool is_judged = finding->confidence != Confidence::Possible || finding == blames.front();
    if (is_judged && !incident.is_guilty(finding->suspects.front())) {
      fmt::print("seed {}; {}; {}; {}; {}; first {}\n", seed, trouble, incident.circumstances(),
                 to_string(finding->confidence), finding->title, to_string(finding->suspects.front().type));
    }
  }
}

void print_row(std::string_view name, Scores& scores) {
  fmt::print("| {} | {} | {} | {} | {} | {} |\n", name, scores.by_confidence[Confidence::Certain].text(),
             scores.by_confidence[Confidence::Likely].text(), scores.by_confidence[Confidence::Possible].text(),
             scores.first.text(), scores.quiet.text());
}

int run(std::uint64_t incidents, std::uint64_t first_seed) {
  constexpr std::array kFabrics{"two levels", "three levels", "two levels, rails", "three levels, rails"};
  const knowledge::Catalog catalog = knowledge::Catalog::load();
  std::array<Scores, kTroubleNames.size()> by_trouble;
  std::array<Scores, kFabrics.size()> by_fabric;
  Scores log_alone;
  Scores with_scan;
  Scores all;
  for (std::uint64_t seed = first_seed; seed < first_seed + incidents; ++seed) {
    const std::size_t kind = kind_of(seed);
    const RandomIncident incident(seed, static_cast<Trouble>(kind));
    const Report report = diagnose::diagnose(incident.evidence(), incident.settings(), catalog);
    Scores& by_input = incident.evidence().now.views.empty() ? log_alone : with_scan;
    for (Scores* scores : {&all, &by_input, &by_trouble.at(kind), &by_fabric.at(seed % kFabrics.size())})
      judge(incident, report, static_cast<Trouble>(kind), *scores);
    if (std::getenv("IBWHY_SHOW_MISSES") != nullptr) show_misses(seed, kTroubleNames.at(kind), incident, report);
  }
  fmt::print(
      "| incidents | `certain` right | `likely` right | first on a shortlist | first in any answer | no `likely` |\n");
  fmt::print("|---|---|---|---|---|---|\n");
  for (std::size_t kind = 0; kind < by_trouble.size(); ++kind) print_row(kTroubleNames.at(kind), by_trouble.at(kind));
  for (std::size_t kind = 0; kind < by_fabric.size(); ++kind) print_row(kFabrics.at(kind), by_fabric.at(kind));
  print_row("the job's log alone", log_alone);
  print_row("with a scan", with_scan);
  print_row("all", all);
  const bool holds = all.by_confidence[Confidence::Certain].percent() >= 99 &&
                     all.by_confidence[Confidence::Likely].percent() >= 95 &&
                     all.by_confidence[Confidence::Possible].percent() >= 70 && all.quiet.percent() >= 99;
  fmt::print("\nThe aims are 99%, 95%, 70% and, for random pairs, 99%. {}\n", holds ? "They hold." : "One is missed.");
  return holds ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace ibwhy::test

int main(int argc, char** argv) {
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  const auto number = [&](std::size_t index, std::uint64_t otherwise) {
    return index < arguments.size() ? ibwhy::parse_number(arguments[index]).value_or(otherwise) : otherwise;
  };
  return ibwhy::test::run(number(1, 8400), number(2, 1));
}
