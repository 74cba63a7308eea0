// Physical errors on a link: of unknown age, or grown since an earlier reading.
#include <fmt/format.h>

#include <algorithm>

#include "base/strings.hpp"
#include "diagnose/physical_errors.hpp"
#include "diagnose/rule.hpp"
#include "diagnose/rules/cables.hpp"
#include "diagnose/suspects.hpp"

namespace ibwhy::diagnose {
namespace {

// In rising order of concern.
enum class State : std::uint8_t { Clean, Old, FewNew, Hidden, Undated, Growing, OverLimit };

struct Reading {
  State state = State::Clean;
  join::PortId port;
  std::uint64_t errors = 0;
  std::vector<Fact> facts;
};

// Symbol and receive errors count single events; the others each stand for a burst.
bool counts_bursts(Counter counter) { return counter != Counter::SymbolErrors && counter != Counter::RcvErrors; }

bool reaches(const std::vector<Tally>& tallies, std::uint64_t errors, std::uint64_t bursts) {
  return std::ranges::any_of(
      tallies, [&](const Tally& tally) { return tally.value >= (counts_bursts(tally.counter) ? bursts : errors); });
}

std::uint64_t highest(const std::vector<Tally>& tallies) {
  return tallies.empty() ? 0 : std::ranges::max(tallies, {}, &Tally::value).value;
}

// Data counters count 4-byte words. The narrow one fills in a second, and then tells nothing.
std::string bit_error_rate(const join::Port& earlier, const join::Port& port, std::uint64_t errors, double limit) {
  constexpr double kFewestBits = 1e9;
  const double bits = 32 * static_cast<double>(growth(&earlier, port, Counter::RcvData).value_or(0));
  if (bits < kFewestBits || port.counter(Counter::RcvData) == saturation_value(Counter::RcvData)) return {};
  return fmt::format("; a bit error rate of about {:.1e} in the data received, where the limit is {:.0e}",
                     static_cast<double>(errors) / bits, limit);
}

void judge_growth(const join::Port& earlier, const join::Port& port, const std::vector<Tally>& fresh,
                  const Thresholds& limits, Reading& reading) {
  constexpr double kHour = 3600;
  reading.errors = highest(fresh);
  reading.state = reaches(fresh, limits.new_errors, limits.new_recoveries) ? State::Growing : State::FewNew;
  std::string& text = reading.facts.back().text;
  const std::optional<double> seconds = seconds_since(earlier, port);
  text += describe(fresh) + (seconds ? " in " + describe_duration(*seconds) : " since the earlier reading");
  if (!seconds) return;
  const double per_hour = static_cast<double>(reading.errors) / *seconds * kHour;
  text += per_hour < 10
              ? fmt::format(", {:.1f} an hour", per_hour)
              : fmt::format(", {} an hour", with_commas(static_cast<std::uint64_t>(std::min(per_hour, 1e18))));
  const double allowed = limits.bit_error_rate * gigabits(port.status.rate) * 1e9 * kHour;
  if (allowed > 0)
    text += fmt::format(" ({:.0e} allows {:.0f} at {})", limits.bit_error_rate, allowed, to_string(port.status.rate));
  text += bit_error_rate(earlier, port, reading.errors, limits.bit_error_rate);
  if (allowed > 0 && per_hour > allowed && reading.errors >= limits.undated_errors) reading.state = State::OverLimit;
}

Reading read_port(const join::Port& port, const Context& context) {
  const Thresholds& limits = context.settings.thresholds;
  const std::vector<Tally> tallies = physical_errors(port);
  if (tallies.empty()) return {};
  const std::string source = to_string(port.counter_sighting(tallies.front().counter)->source());
  Reading reading{.port = port.id,
                  .errors = highest(tallies),
                  .facts = {{describe(link_end(context.cluster, port.id)) + ": ", source}}};
  const bool is_many = reaches(tallies, limits.undated_errors, limits.undated_recoveries);
  const join::Port* earlier = earlier_port(context.before, context.cluster.node(port.id.node), port);
  if (!growth(earlier, port, tallies.front().counter)) {
    reading.state = is_many ? State::Undated : State::Clean;
    reading.facts.back().text += describe(tallies) + ", age unknown";
    return reading;
  }
  std::vector<Tally> fresh;
  for (const Tally& tally : tallies) {
    if (const std::uint64_t rise = growth(earlier, port, tally.counter).value_or(0); rise > 0)
      fresh.push_back({tally.counter, rise});
  }
  if (!fresh.empty()) {
    judge_growth(*earlier, port, fresh, limits, reading);
  } else {
    reading.state = is_many ? State::Old : State::Clean;
    reading.facts.back().text += describe(tallies) + ", as at the earlier reading";
  }
  if (std::ranges::any_of(tallies, is_saturated)) reading.state = std::max(reading.state, State::Hidden);
  return reading;
}

const char* symptom_of(State state) {
  switch (state) {
    case State::Old: return "link_errors_old";
    case State::FewNew: return "link_errors_few_new";
    case State::Hidden: return "link_errors_hidden";
    case State::Undated: return "link_errors_undated";
    default: return "link_errors_growing";
  }
}

std::size_t ports_with_damaged_packets(const Context& context, std::vector<Fact>& facts) {
  std::size_t ports = 0;
  for (const join::Node& node : context.cluster.nodes()) {
    for (const join::Port& port : node.ports) {
      constexpr Counter kDamaged = Counter::RcvRemotePhysicalErrors;
      if (port.counter(kDamaged).value_or(0) == 0) continue;
      const std::uint64_t packets =
          growth(earlier_port(context.before, node, port), port, kDamaged).value_or(*port.counter(kDamaged));
      ports += packets > 0 ? 1 : 0;
      if (packets < context.settings.thresholds.undated_errors) continue;
      facts.push_back({fmt::format("{} received {} already marked as damaged",
                                   describe(link_end(context.cluster, port.id)), counted(packets, "packet")),
                       to_string(port.counter_sighting(kDamaged)->source())});
    }
  }
  return ports;
}

}  // namespace

void find_link_errors(const Context& context, Results& results) {
  std::vector<Reading> faulty;
  for_each_cable(context.cluster, [&](const join::Port& near, const join::Port* far) {
    Reading worse = read_port(near, context);
    Reading other = far != nullptr ? read_port(*far, context) : Reading{};
    if (std::tie(other.state, other.errors) > std::tie(worse.state, worse.errors)) std::swap(worse, other);
    worse.facts.insert(worse.facts.end(), other.facts.begin(), other.facts.end());
    if (worse.state != State::Clean) faulty.push_back(std::move(worse));
  });
  std::ranges::stable_sort(faulty, std::greater(),
                           [](const Reading& reading) { return std::tie(reading.state, reading.errors); });

  std::vector<Fact> damaged;
  const std::size_t victims = ports_with_damaged_packets(context, damaged);
  const bool has_source = !faulty.empty() && faulty.front().state >= State::Hidden;
  if (!has_source && !damaged.empty()) results.add({.symptom = "damaged_upstream", .facts = std::move(damaged)});
  for (Reading& reading : faulty) {
    Candidate candidate{.symptom = symptom_of(reading.state),
                        .suspects = cable_and_adapter(context.cluster, reading.port),
                        .facts = std::move(reading.facts)};
    if (reading.state == State::OverLimit) candidate.severity = Severity::Critical;
    if (has_source && victims > 0 && &reading == &faulty.front())
      candidate.explains = {"damaged packets on " + counted(victims, "port")};
    results.add(std::move(candidate));
  }
}

}  // namespace ibwhy::diagnose
