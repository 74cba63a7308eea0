// Errors that PCIe's Advanced Error Reporting has counted. Each end of a link counts what it receives, so a bad card
// may show only on its bridge.
#include <fmt/format.h>

#include <algorithm>

#include "base/strings.hpp"
#include "diagnose/history/tally.hpp"
#include "diagnose/rules/machines.hpp"
#include "model/pci.hpp"

namespace ibwhy::diagnose {
namespace {

using Counts = std::map<std::string, std::uint64_t>;

struct NewErrors {
  std::uint64_t errors = 0;
  std::vector<std::string> names;
};

// The counts start at zero with each boot, and nothing else clears them.
NewErrors new_errors(const Counts& counts, const Counts& earlier) {
  NewErrors result;
  std::uint64_t total = 0;
  bool has_names = false;
  for (const auto& [name, count] : counts) {
    const auto before = earlier.find(name);
    const std::uint64_t growth = before == earlier.end() || before->second > count ? count : count - before->second;
    if (name == "TOTAL") {
      total = growth;
      continue;
    }
    has_names = has_names || growth > 0;
    if (growth == 0 || is_routine_pcie_error(name)) continue;
    result.errors += std::min(growth, UINT64_MAX - result.errors);
    result.names.push_back(name);
  }
  if (!has_names) result.errors = total;
  return result;
}

struct CardErrors {
  std::uint64_t corrected = 0;
  std::uint64_t non_fatal = 0;
  std::uint64_t fatal = 0;
  std::vector<Fact> facts;
};

void add_errors(const Machine& machine, const PciFunction& function, const Machine* earlier, CardErrors& errors) {
  static const AerCounts kNone;
  const bool has_earlier = earlier != nullptr && earlier->functions.contains(function.address);
  const AerCounts& before = has_earlier ? earlier->functions.at(function.address)->errors : kNone;
  const auto add = [&](const Counts AerCounts::* kind, const char* noun, std::uint64_t& most) {
    const NewErrors found = new_errors(function.errors.*kind, before.*kind);
    if (found.errors == 0) return;
    most = std::max(most, found.errors);  // a card's functions all count the same link's errors
    const std::string names = found.names.empty() ? "" : " (" + listed(found.names) + ")";
    const std::string text = function.errors.are_flags
                                 ? fmt::format("has flagged a {}{}, age unknown", noun, names)
                                 : fmt::format("counted {}{} since {}", counted(found.errors, noun), names,
                                               has_earlier ? "the earlier reading" : "boot");
    errors.facts.push_back(fact_about(machine, function, text));
  };
  add(&AerCounts::fatal, "fatal error", errors.fatal);
  add(&AerCounts::non_fatal, "non-fatal uncorrected error", errors.non_fatal);
  add(&AerCounts::correctable, "corrected error", errors.corrected);
}

// Corrected errors that are too few in each run add up.
bool adds_up(const PartEvent& latest, const Tally& tally, const Thresholds& limits, std::vector<Fact>& facts) {
  for (const auto& [window, limit] :
       {std::pair(kHourSeconds, std::min(limits.new_errors, limits.corrected_pcie_errors)),
        std::pair(kDaySeconds, limits.corrected_pcie_errors)}) {
    const PartEvent sum = tally.sum(latest, window);
    if (sum.count == latest.count || sum.count < limit) continue;
    facts.push_back(
        {"with those of earlier runs, " + counted(sum.count, "corrected error") + within(sum.when), kHistorySource});
    return true;
  }
  return false;
}

PartEvent corrected_since(const Machine& earlier, const Suspect& card, std::uint64_t count, const Context& context) {
  const std::optional<Moment>& read = earlier.views.front()->time;
  const double seconds = read ? seconds_between(*read, context.time).value_or(0) : 0;
  PartEvent event = new_event(Happening::PcieErrors, card, std::max(seconds, 0.0), context);
  event.count = count;
  return event;
}

void judge_card(const Machine& machine, const PciFunction& card, const Machine* earlier, const Tally& tally,
                const Context& context, Results& results) {
  CardErrors errors;
  const std::string prefix = std::string(pci_card(card.address)) + ".";
  for (auto entry = machine.functions.lower_bound(prefix);
       entry != machine.functions.end() && entry->first.starts_with(prefix); ++entry) {
    add_errors(machine, *entry->second, earlier, errors);
  }
  if (card.address.empty()) add_errors(machine, card, nullptr, errors);
  if (const PciFunction* bridge = machine.bridge_above(card)) add_errors(machine, *bridge, earlier, errors);
  if (errors.facts.empty()) return;

  const Thresholds& thresholds = context.settings.thresholds;
  const std::uint64_t too_many = earlier == nullptr ? thresholds.corrected_pcie_errors
                                                    : std::min(thresholds.new_errors, thresholds.corrected_pcie_errors);
  const bool is_uncorrected = errors.fatal > 0 || errors.non_fatal > 0;
  bool is_alarm = is_uncorrected || errors.corrected >= too_many;
  if (earlier != nullptr && errors.corrected > 0) {
    results.events.push_back(corrected_since(*earlier, card_suspect(machine, card), errors.corrected, context));
    is_alarm |= adds_up(results.events.back(), tally, thresholds, errors.facts);
  }
  if (!is_alarm) return;
  Candidate candidate{.symptom = is_uncorrected ? "host_pcie_uncorrected_errors" : "host_pcie_corrected_errors",
                      .suspects = {card_suspect(machine, card)},
                      .facts = std::move(errors.facts)};
  if (earlier != nullptr) candidate.confidence = Confidence::Certain;
  results.add(std::move(candidate));
}

}  // namespace

void find_pcie_errors(const Context& context, Results& results) {
  const Tally tally(Happening::PcieErrors, context);
  for (const Machine& machine : context.cluster.machines()) {
    const Machine* earlier = context.earlier().machine_in_same_boot(machine);
    if (earlier != nullptr && earlier->bus.empty()) earlier = nullptr;
    for (const PciFunction* card : machine.cards()) judge_card(machine, *card, earlier, tally, context, results);
  }
}

}  // namespace ibwhy::diagnose
