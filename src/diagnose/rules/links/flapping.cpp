// Links that go down again and again, as against hosts that were restarted.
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

// Every restart of a host counts, so an old cluster has high numbers everywhere.
std::optional<std::uint64_t> usual_link_downs(const join::Cluster& cluster) {
  std::vector<std::uint64_t> counts;
  for_each_cable(cluster, [&](const join::Port& near, const join::Port* far) {
    const std::uint64_t most =
        std::max(near.counter(kDowned).value_or(0), far != nullptr ? far->counter(kDowned).value_or(0) : 0);
    if (most > 0) counts.push_back(most);
  });
  constexpr std::size_t kFewestForAMedian = 3;
  if (counts.size() < kFewestForAMedian) return std::nullopt;
  std::ranges::nth_element(counts, counts.begin() + std::ssize(counts) / 2);
  return counts[counts.size() / 2];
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

// `lower` is the host's end, if the cable has one.
const char* judge(const Downs& lower, const Downs& upper, std::optional<std::uint64_t> usual, const Context& context) {
  const Thresholds& limits = context.settings.thresholds;
  if (!lower.fresh && !upper.fresh) {
    const std::uint64_t most = std::max(lower.total, upper.total);
    const bool is_far_above = usual && most >= limits.undated_link_downs && most / kFarAbove >= *usual;
    return most == saturation_value(kDowned) || is_far_above ? "link_downs_undated" : nullptr;
  }
  if (std::max(lower.fresh.value_or(0), upper.fresh.value_or(0)) < limits.new_link_downs) return nullptr;
  // An adapter forgets its count when its host restarts. A cable that drops is counted at both ends.
  const bool is_host = lower.port != nullptr && !context.cluster.node(lower.port->id.node).is_switch();
  return is_host && lower.fresh && *lower.fresh <= 1 ? "host_restarted_often" : "link_flapping";
}

}  // namespace

void find_flapping_links(const Context& context, Results& results) {
  const std::optional<std::uint64_t> in_the_fabric = usual_link_downs(context.cluster);
  for_each_cable(context.cluster, [&](const join::Port& near, const join::Port* far) {
    if (near.counter(kDowned).value_or(0) == 0 && (far == nullptr || far->counter(kDowned).value_or(0) == 0)) return;
    const Downs lower = downs_at(&near, context);
    const Downs upper = downs_at(far, context);
    const std::optional<std::uint64_t> beside = far == nullptr ? usual_beside(near, context.cluster) : std::nullopt;
    const std::optional<std::uint64_t> usual = beside ? beside : in_the_fabric;
    const char* symptom = judge(lower, upper, usual, context);
    if (symptom == nullptr) return;
    Candidate candidate{.symptom = symptom, .suspects = cable_and_adapter(context.cluster, near.id)};
    for (const Downs* end : {&lower, &upper}) {
      if (end->port != nullptr) candidate.facts.push_back(downs_fact(*end, context.cluster));
    }
    // Commands address the first end, and the counter to clear is the full one.
    if (upper.total > lower.total && upper.total == saturation_value(kDowned))
      std::ranges::reverse(candidate.suspects.front().ends);
    if (!lower.fresh && !upper.fresh) candidate.sign = Sign{};
    if (!lower.fresh && !upper.fresh && usual) {
      const char* measure = beside ? "another port of the host has counted" : "the usual number here is";
      candidate.facts.push_back({fmt::format("{} {}", measure, *usual), ""});
    }
    results.add(std::move(candidate));
  });
}

}  // namespace ibwhy::diagnose
