#include "diagnose/recurrence/standing.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

namespace ibwhy::diagnose {
namespace {

// One log names a card, another a device or a cable, and a third only the host. They are taken for one adapter unless
// they name different ones in the same way. Returns the result, and leaves the others in `own`.
PartTally take_what_fits_together(std::vector<PartTally>& own) {
  std::ranges::stable_sort(own, std::greater(), [](const PartTally& tally) {
    return std::pair(tally.part.known_by != 0 && tally.count > 1, tally.count);
  });
  PartTally whole = own.front();
  std::vector<PartTally> others;
  for (PartTally& tally : std::span(own).subspan(1)) {
    if ((whole.part.known_by & tally.part.known_by) != 0) {
      others.push_back(std::move(tally));
      continue;
    }
    whole.part.known_by |= tally.part.known_by;
    whole.charges.insert(whole.charges.end(), tally.charges.begin(), tally.charges.end());
  }
  whole.count = incidents_among(whole.charges).size();
  own = std::move(others);
  return whole;
}

// Each way of naming a part belongs to some kinds of log, and each of those has a rate of its own.
void mark_among_their_class(std::vector<PartTally>& tallies, const Yardstick& yardstick) {
  using Class = std::pair<PartClass, unsigned>;
  const auto class_of = [](const PartTally& tally) { return Class(tally.part.kind, tally.part.known_by); };
  std::map<Class, std::vector<std::size_t>> counts;
  for (const PartTally& tally : tallies) counts[class_of(tally)].push_back(tally.count);
  const Yardstick for_switches{.repeated = yardstick.repeated};  // they are far fewer than hosts
  std::map<Class, Bar> bars;
  for (auto& [kind, alike] : counts)
    bars[kind] = bar_among(std::move(alike), kind.first == PartClass::Switch ? for_switches : yardstick);
  for (PartTally& tally : tallies) tally.excess = bars[class_of(tally)].excess_of(tally.count);
}

PartTally tally_of_whole_host(const std::vector<PartTally>& own) {
  const ChargedPart& any = own.front().part;
  PartTally all{.part = {.host = any.host, .owner = any.owner}, .lead = own.front().lead, .is_spread = true};
  for (const PartTally& tally : own) all.charges.insert(all.charges.end(), tally.charges.begin(), tally.charges.end());
  all.count = incidents_among(all.charges).size();
  return all;
}

// No adapter has half of its many incidents, nor a case of its own, nor a fault that a reading shows now.
bool fails_as_a_whole(const PartTally& host, const std::vector<PartTally>& parts, const Yardstick& yardstick) {
  const auto speaks_for_itself = [&](const PartTally& part) {
    return 2 * part.count >= host.count || (part.excess == Excess::Sure && part.count >= yardstick.often());
  };
  return host.excess == Excess::Sure && host.count >= yardstick.often() &&
         std::ranges::none_of(parts, speaks_for_itself) &&
         std::ranges::none_of(host.charges, [](const Charge* charge) { return is_present(*charge->fault); });
}

// What is put together from a whole host must stand out among whole hosts.
void join_what_fits(std::vector<PartTally>& own, Bar of_hosts, std::size_t repeated) {
  std::vector<PartTally> others = own;
  PartTally whole = take_what_fits_together(others);
  const Excess among_hosts = of_hosts.excess_of(whole.count);
  if (among_hosts == Excess::None && whole.count >= repeated) return;
  whole.excess = std::max(whole.excess, among_hosts);
  own = std::move(others);
  own.insert(own.begin(), std::move(whole));
}

}  // namespace

std::vector<PartTally> weigh_against_chance(std::vector<PartTally> tallies, const Yardstick& yardstick) {
  mark_among_their_class(tallies, yardstick);
  std::map<std::string, std::vector<PartTally>> by_host;
  std::vector<PartTally> weighed;
  for (PartTally& tally : tallies)
    (tally.part.host.empty() ? weighed : by_host[tally.part.owner]).push_back(std::move(tally));
  std::vector<std::size_t> totals;
  totals.reserve(by_host.size());
  for (const auto& [name, own] : by_host) totals.push_back(tally_of_whole_host(own).count);
  const Bar bar = bar_among(std::move(totals), yardstick);
  for (auto& [name, own] : by_host) {
    join_what_fits(own, bar, yardstick.repeated);
    PartTally host = tally_of_whole_host(own);
    host.excess = bar.excess_of(host.count);
    if (fails_as_a_whole(host, own, yardstick)) {
      for (PartTally& part : own) part.excess = Excess::None;
      weighed.push_back(std::move(host));
    }
    std::ranges::move(own, std::back_inserter(weighed));
  }
  return weighed;
}

}  // namespace ibwhy::diagnose
