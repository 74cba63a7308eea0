// What the interfaces beneath RoCE ports have counted: damaged and discarded frames, and links that went down.
#include <fmt/format.h>

#include <algorithm>

#include "base/strings.hpp"
#include "diagnose/history/tally.hpp"
#include "diagnose/rules/machines.hpp"

namespace ibwhy::diagnose {
namespace {

struct WireCount {
  const HostPort* port = nullptr;
  const join::Interface* wire = nullptr;
  std::uint64_t count = 0;
  bool is_growth = false;
  std::optional<double> seconds;  // in which it grew
};

// Growth, where an earlier reading in the same boot has the counter too.
std::vector<WireCount> counts_of(const Machine& machine, Counter counter, const Context& context) {
  const Machine* before = context.earlier().machine_in_same_boot(machine);
  std::vector<WireCount> counts;
  for (const HostPort& port : machine.roce_ports) {
    for (const join::Interface* wire : machine.wires_of(port)) {
      const std::optional<std::uint64_t> now = wire->counters.get(counter);
      if (!now) continue;
      WireCount& own = counts.emplace_back(WireCount{&port, wire, *now});
      const join::Interface* earlier = before != nullptr ? before->find_interface(wire->name) : nullptr;
      const std::optional<std::uint64_t> then = earlier != nullptr ? earlier->counters.get(counter) : std::nullopt;
      if (!then) continue;
      own.is_growth = true;
      own.count -= *now >= *then ? *then : 0;
      if (earlier->counter_time && wire->counter_time)
        own.seconds = seconds_between(*earlier->counter_time, *wire->counter_time);
    }
  }
  return counts;
}

Candidate about_count(const char* symptom, const Machine& machine, const WireCount& own, Counter counter,
                      const Context& context) {
  Candidate candidate = about_port(symptom, machine, *own.port, context.cluster);
  candidate.details.set("interface", own.wire->name);
  candidate.facts = {{fmt::format("{}: {}{}", name_with_interface(*own.port, own.wire->name),
                                  counted(own.count, quantity_of(counter).noun),
                                  own.is_growth ? since_earlier_reading(own.seconds) : ", age unknown"),
                      to_string(own.wire->counter_source)}};
  return candidate;
}

void find_damaged_frames(const Machine& machine, const Tally& tally, const Context& context, Results& results) {
  constexpr Counter kDamaged = Counter::DamagedFrames;
  const Thresholds& limits = context.settings.thresholds;
  for (const WireCount& own : counts_of(machine, kDamaged, context)) {
    if (own.count == 0) continue;
    Candidate candidate =
        about_count(own.is_growth ? "link_errors_growing" : "link_errors_undated", machine, own, kDamaged, context);
    bool is_alarm = own.count >= (own.is_growth ? limits.new_errors : limits.undated_errors);
    if (own.is_growth) {
      PartEvent event = new_event(Happening::LinkErrors, candidate.suspects.front(), own.seconds, context);
      event.rise.set(kDamaged, own.count);
      const PartEvent day = tally.sum(event, kDaySeconds);
      if (const std::uint64_t sum = day.rise.get(kDamaged).value_or(0); !is_alarm && sum >= limits.daily_errors) {
        is_alarm = true;
        candidate.facts.push_back(
            {"with those of earlier runs, " + with_commas(sum) + within(day.when), kHistorySource});
      }
      results.events.push_back(std::move(event));
    }
    if (is_alarm) results.add(std::move(candidate));
  }
}

// Zero unless there are several.
std::uint64_t fewest_on_a_rail(std::vector<WireCount> counts) {
  std::erase_if(counts, [](const WireCount& own) { return !own.port->is_rail() || own.port->is_down(); });
  return counts.size() > 1 ? std::ranges::min(counts, {}, &WireCount::count).count : 0;
}

// Setting up the network takes every link down a few times, so only what one has beyond the others counts.
void find_flaps(const Machine& machine, const Tally& tally, const Context& context, Results& results) {
  constexpr std::uint64_t kTimesAsOften = 10;
  constexpr std::uint64_t kMostFromSettingUp = 8;
  const Thresholds& limits = context.settings.thresholds;
  const std::vector<WireCount> counts = counts_of(machine, Counter::CarrierLosses, context);
  const std::uint64_t fewest = fewest_on_a_rail(counts);
  const std::uint64_t shared = std::min(fewest, kMostFromSettingUp);
  for (const WireCount& own : counts) {
    Candidate candidate = about_count(own.is_growth ? "link_flapping" : "link_downs_undated", machine, own,
                                      Counter::CarrierLosses, context);
    if (!own.is_growth) {
      if (own.count >= std::max(limits.undated_link_downs, kTimesAsOften * shared)) results.add(std::move(candidate));
    } else if (own.count > shared) {
      PartEvent event = new_event(Happening::Drops, candidate.suspects.front(), own.seconds, context);
      event.count = own.count - shared;
      const PartEvent day = tally.sum(event, kDaySeconds);
      if (day.count > event.count)
        candidate.facts.push_back({"it went down " + counted(day.count, "time") + within(day.when), kHistorySource});
      // Over a longer time they may have been months apart, and each change of its MTU is one.
      if (length_of(day.when) > kDaySeconds || !own.port->is_rail() || fewest > shared)
        candidate.severity = Severity::Warning;
      if (day.count >= limits.new_link_downs) results.add(std::move(candidate));
      results.events.push_back(std::move(event));
    }
  }
}

void find_discards(const Machine& machine, const Context& context, Results& results) {
  for (const WireCount& own : counts_of(machine, Counter::DiscardedFrames, context)) {
    if (own.count >= context.settings.thresholds.undated_errors)
      results.add(about_count("roce_frames_discarded", machine, own, Counter::DiscardedFrames, context));
  }
}

}  // namespace

void find_frame_faults(const Context& context, Results& results) {
  const Tally errors(Happening::LinkErrors, context);
  const Tally drops(Happening::Drops, context);
  for (const Machine& machine : context.cluster.machines()) {
    find_damaged_frames(machine, errors, context, results);
    find_flaps(machine, drops, context, results);
    find_discards(machine, context, results);
  }
}

}  // namespace ibwhy::diagnose
