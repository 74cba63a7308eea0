// Counts of link-downs that carry no date, or that are full and so hide any more.
#include <fmt/format.h>

#include <algorithm>

#include "diagnose/rule.hpp"
#include "diagnose/rules/cables.hpp"
#include "diagnose/rules/links/link_downs.hpp"
#include "diagnose/suspects.hpp"

namespace ibwhy::diagnose {
namespace {

constexpr Counter kDowned = Counter::LinkDowned;
constexpr std::uint64_t kFarAbove = 10;  // times the usual number

std::optional<std::uint64_t> median_of(std::vector<std::uint64_t> counts) {
  constexpr std::size_t kFewestForAMedian = 3;
  if (counts.size() < kFewestForAMedian) return std::nullopt;
  std::ranges::nth_element(counts, counts.begin() + std::ssize(counts) / 2);
  return counts[counts.size() / 2];
}

struct UsualDowns {
  // Every restart of a host counts at its switch, so an old cluster has high numbers everywhere. Links that have
  // counted nothing set the measure only where next to none has.
  std::optional<std::uint64_t> at_either_end;
  // The end that restarts forgets its count, so what both ends have is the cable's own.
  std::optional<std::uint64_t> at_both_ends;
};

UsualDowns usual_link_downs(const join::Cluster& cluster) {
  std::vector<std::uint64_t> most;
  std::vector<std::uint64_t> least;
  for_each_cable(cluster, [&](const join::Port& near, const join::Port* far) {
    const std::optional<std::uint64_t> here = near.counter(kDowned);
    const std::optional<std::uint64_t> there = far != nullptr ? far->counter(kDowned) : std::nullopt;
    if (here || there) most.push_back(*std::max(here, there));
    if (here && there) least.push_back(std::min(*here, *there));
  });
  const std::optional<std::uint64_t> of_all = median_of(most);
  std::erase(most, 0);
  const std::optional<std::uint64_t> of_those_that_counted = median_of(std::move(most));
  return {of_those_that_counted ? of_those_that_counted : of_all, median_of(std::move(least))};
}

// An adapter counts from its host's boot, so restarts are not in its number. The ports beside it show what is usual.
std::optional<std::uint64_t> usual_beside(const join::Port& port, const join::Cluster& cluster) {
  const join::Machine* machine = cluster.machine_of(cluster.node(port.id.node));
  if (machine == nullptr) return std::nullopt;
  std::vector<std::uint64_t> counts;
  for (const join::HostPort& other : machine->ports) {
    const std::optional<std::uint64_t> count = other.port->counter(kDowned);
    if (count && other.port != &port && other.is_up()) counts.push_back(*count);
  }
  return counts.empty() ? std::nullopt : std::optional(std::ranges::min(counts));
}

bool is_full(const Downs& end) { return end.total == saturation_value(kDowned); }

// Returns the measure that the cable is far above, in words, or nothing.
std::optional<Fact> excess_of(const Bounce& cable, const UsualDowns& usual, const Context& context) {
  const auto is_far_above = [&](std::uint64_t count, std::optional<std::uint64_t> measure) {
    return measure && count >= context.settings.thresholds.undated_link_downs && count / kFarAbove >= *measure;
  };
  const auto beside = cable.far == nullptr ? usual_beside(*cable.near, context.cluster) : std::nullopt;
  const bool has_full_end = is_full(cable.lower) || is_full(cable.upper);
  if (beside) {
    if (!has_full_end && !is_far_above(cable.most(), beside)) return std::nullopt;
    return Fact{fmt::format("another port of the host has counted {}", *beside), ""};
  }
  if (is_far_above(cable.most(), usual.at_either_end) || (has_full_end && usual.at_either_end))
    return Fact{fmt::format("the usual number here is {}", *usual.at_either_end), ""};
  if (is_far_above(std::min(cable.lower.total, cable.upper.total), usual.at_both_ends))
    return Fact{fmt::format("the usual number at both ends of a link is {}", *usual.at_both_ends), ""};
  // ibqueryerrors lists no port that is at zero, and perfquery reads one.
  constexpr std::uint64_t kUsualInAnOldCluster = 10;
  const bool is_high_anywhere = !usual.at_either_end && is_far_above(cable.most(), kUsualInAnOldCluster);
  return has_full_end || is_high_anywhere ? std::optional(Fact{}) : std::nullopt;
}

bool hides_growth(const Bounce& cable) {
  const auto cannot_count = [](const Downs& end) { return end.port == nullptr || is_full(end); };
  return has_link(cable.near->status) && cannot_count(cable.lower) && cannot_count(cable.upper);
}

}  // namespace

void find_old_link_downs(const Context& context, Results& results) {
  const UsualDowns usual = usual_link_downs(context.cluster);
  for_each_cable(context.cluster, [&](const join::Port& near, const join::Port* far) {
    if (near.counter(kDowned).value_or(0) == 0 && (far == nullptr || far->counter(kDowned).value_or(0) == 0)) return;
    const Bounce cable{&near, far, downs_at(&near, context), downs_at(far, context)};
    std::optional<Fact> excess = cable.is_dated() ? std::nullopt : excess_of(cable, usual, context);
    if (cable.is_dated() && hides_growth(cable)) excess = {"the counter is full, and would not show any more", ""};
    if (!excess) return;
    Candidate candidate{
        .symptom = "link_downs_undated", .suspects = cable_and_adapter(context.cluster, near.id), .sign = Sign{}};
    add_downs_facts(cable, context.cluster, candidate.facts);
    if (!excess->text.empty()) candidate.facts.push_back(*excess);
    // Commands address the first end, and the counter to clear is the full one.
    if (is_full(cable.upper) && !is_full(cable.lower)) std::ranges::reverse(candidate.suspects.front().ends);
    results.add(std::move(candidate));
  });
}

}  // namespace ibwhy::diagnose
