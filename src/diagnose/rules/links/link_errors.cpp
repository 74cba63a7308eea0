// Physical errors on a link: of unknown age, or grown since an earlier reading or over many runs.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/strings.hpp"
#include "diagnose/history/tally.hpp"
#include "diagnose/physical_errors.hpp"
#include "diagnose/rule.hpp"
#include "diagnose/rules/cables.hpp"
#include "diagnose/rules/links/new_downs.hpp"
#include "diagnose/signal/limits.hpp"
#include "diagnose/suspects.hpp"

namespace ibwhy::diagnose {
namespace {

// In rising order of concern.
enum class State : std::uint8_t { Clean, Old, FewNew, Retrained, Hidden, Undated, Growing, OverLimit };

struct ErrorsAtPort {
  State state = State::Clean;
  join::PortId port;
  std::uint64_t errors = 0;
  std::vector<Fact> facts;
  double alarms = 0;  // how many times its worst counter holds the number that is an alarm
  std::optional<PartEvent> growth;
};

using Readings = std::vector<join::Reading>;

double times_over(const Readings& counts, std::uint64_t errors, std::uint64_t bursts) {
  double most = 0;
  for (const join::Reading& error : counts) {
    const std::uint64_t limit = quantity_of(error.counter).meaning == Meaning::ErrorBurst ? bursts : errors;
    most = std::max(most, static_cast<double>(error.value) / static_cast<double>(std::max<std::uint64_t>(limit, 1)));
  }
  return most;
}

std::uint64_t highest(const Readings& counts) {
  return counts.empty() ? 0 : std::ranges::max(counts, {}, &join::Reading::value).value;
}

// Data counters count 4-byte words. The narrow one fills in a second, and then tells nothing.
std::string bit_error_rate(const join::Port& port, std::uint64_t errors, const Context& context) {
  constexpr double kFewestBits = 1e9;
  const double bits =
      32 * static_cast<double>(context.earlier().growth(port, Counter::RcvData).value_or(join::Growth{}).rise);
  if (bits < kFewestBits || port.counter(Counter::RcvData) == saturation_value(Counter::RcvData)) return {};
  return fmt::format("; a bit error rate of about {:.1e} in the data received, where the limit is {:.0e}",
                     static_cast<double>(errors) / bits, allowed_error_rate(context.settings.thresholds));
}

void judge_growth(const join::Port& port, const Readings& fresh, const Context& context, ErrorsAtPort& judged) {
  const Thresholds& limits = context.settings.thresholds;
  judged.errors = highest(fresh);
  judged.alarms = times_over(fresh, limits.new_errors, limits.new_recoveries);
  judged.state = judged.alarms >= 1 ? State::Growing : State::FewNew;
  std::string& text = judged.facts.back().text;
  const std::optional<double> seconds = context.earlier().growth(port, fresh.front().counter)->seconds;
  text += describe(fresh) + since_earlier_reading(seconds);
  const Suspect end{.type = SuspectType::Link, .ends = {link_end(context.cluster, port.id)}};
  judged.growth = new_event(Happening::LinkErrors, end, seconds, context);
  for (const join::Reading& error : fresh) judged.growth->rise.set(error.counter, error.value);
  if (!seconds) return;
  const double per_hour = static_cast<double>(judged.errors) / *seconds * kHourSeconds;
  text += per_hour < 10
              ? fmt::format(", {:.1f} an hour", per_hour)
              : fmt::format(", {} an hour", with_commas(static_cast<std::uint64_t>(std::min(per_hour, 1e18))));
  const double limit = allowed_error_rate(context.settings.thresholds);
  const double allowed = limit * gigabits(port.status.rate) * 1e9 * kHourSeconds;
  if (allowed > 0) text += fmt::format(" ({:.0e} allows {:.0f} at {})", limit, allowed, to_string(port.status.rate));
  text += bit_error_rate(port, judged.errors, context);
  if (allowed > 0 && per_hour > allowed && judged.errors >= limits.undated_errors) judged.state = State::OverLimit;
}

ErrorsAtPort read_port(const join::Port& port, const Context& context) {
  const Thresholds& limits = context.settings.thresholds;
  const Readings counts = physical_errors(port);
  if (counts.empty()) return {};
  const std::string source = to_string(counts.front().seen.source());
  ErrorsAtPort judged{.port = port.id,
                      .errors = highest(counts),
                      .facts = {{describe(link_end(context.cluster, port.id)) + ": ", source}}};
  judged.alarms = times_over(counts, limits.undated_errors, limits.undated_recoveries);
  const bool is_many = judged.alarms >= 1;
  if (!context.earlier().growth(port, counts.front().counter)) {
    judged.state = is_many ? State::Undated : State::Clean;
    judged.facts.back().text += describe(counts) + ", age unknown";
    return judged;
  }
  Readings fresh;
  for (const join::Reading& error : counts) {
    const std::optional<join::Growth> growth = context.earlier().growth(port, error.counter);
    if (growth && growth->rise > 0) fresh.push_back({error.counter, growth->rise, error.seen});
  }
  if (!fresh.empty()) {
    judge_growth(port, fresh, context, judged);
  } else {
    judged.state = is_many ? State::Old : State::Clean;
    judged.facts.back().text += describe(counts) + ", as at the earlier reading";
  }
  if (std::ranges::any_of(counts, &join::Reading::is_saturated)) judged.state = std::max(judged.state, State::Hidden);
  return judged;
}

// Errors that are too few in each run add up.
void add_earlier_growth(const Tally& tally, const Thresholds& limits, ErrorsAtPort& judged) {
  const std::uint64_t daily_bursts = std::max(limits.undated_recoveries, limits.new_recoveries);
  for (const auto& [window, errors, bursts] : {std::tuple(kHourSeconds, limits.new_errors, limits.new_recoveries),
                                               std::tuple(kDaySeconds, limits.daily_errors, daily_bursts)}) {
    const PartEvent sum = tally.sum(*judged.growth, window);
    Readings counts;
    for (const auto& [counter, rise] : sum.rise.non_zero()) counts.push_back({counter, rise});
    if (sum.rise == judged.growth->rise || times_over(counts, errors, bursts) < 1) continue;
    judged.state = std::max(judged.state, State::Growing);
    judged.facts.push_back({"with those of earlier runs, " + describe(counts) + within(sum.when), kHistorySource});
    return;
  }
}

// A link counts errors as it goes down and as it trains. If the cable is bad, the next run will show more, or it will
// keep doing so.
void excuse_retraining(const Tally& tally, ErrorsAtPort& judged) {
  constexpr std::uint64_t kMostInAnHour = 4;  // two restarts, each seen going and coming back
  constexpr std::uint64_t kMostInADay = 12;
  PartEvent& event = *judged.growth;
  if (judged.state < State::Growing) {
    judged.growth.reset();
    return;
  }
  event = {.kind = Happening::Retrainings, .part = event.part, .when = event.when, .count = 1};
  const std::uint64_t daily = tally.sum(event, kDaySeconds).count;
  const bool is_habit = tally.sum(event, kHourSeconds).count > kMostInAnHour || daily > kMostInADay;
  judged.state = is_habit ? State::Growing : State::Retrained;
  judged.facts.push_back({is_habit ? fmt::format("it has gone down with errors in {} runs within a day", daily)
                                   : "the link went down or came up in that time",
                          ""});
}

const char* symptom_of(State state) {
  switch (state) {
    case State::Old: return "link_errors_old";
    case State::FewNew: return "link_errors_few_new";
    case State::Retrained: return "link_errors_in_training";
    case State::Hidden: return "link_errors_hidden";
    case State::Undated: return "link_errors_undated";
    default: return "link_errors_growing";
  }
}

// Retries outlast a few bad packets, so a count that is just enough for an alarm seldom ends a job.
std::optional<Sign> sign_of(const ErrorsAtPort& judged) {
  constexpr double kUndatedAlarmsToEndAJob = 30;
  constexpr double kNewAlarmsToEndAJob = 3;
  if (judged.state == State::Growing) return Sign{judged.alarms / kNewAlarmsToEndAJob, true};
  if (judged.state == State::Undated || judged.state == State::Hidden)
    return Sign{judged.alarms / kUndatedAlarmsToEndAJob};
  return std::nullopt;
}

std::size_t ports_with_damaged_packets(const Context& context, std::vector<Fact>& facts) {
  std::size_t ports = 0;
  for (const join::Node& node : context.cluster.nodes()) {
    for (const join::Port& port : node.ports) {
      constexpr Counter kDamaged = Counter::RcvRemotePhysicalErrors;
      const std::optional<join::Reading> damaged = port.reading(kDamaged);
      if (!damaged || damaged->value == 0 || port.status.layer == LinkLayer::Ethernet) continue;
      const std::uint64_t packets =
          context.earlier().growth(port, kDamaged).value_or(join::Growth{damaged->value}).rise;
      ports += packets > 0 ? 1 : 0;
      if (packets < context.settings.thresholds.undated_errors) continue;
      facts.push_back({fmt::format("{} received {} already marked as damaged",
                                   describe(link_end(context.cluster, port.id)), counted(packets, "packet")),
                       to_string(damaged->seen.source())});
    }
  }
  return ports;
}

}  // namespace

void find_link_errors(const Context& context, Results& results) {
  std::vector<ErrorsAtPort> faulty;
  const Tally tally(Happening::LinkErrors, context);
  const Tally retrainings(Happening::Retrainings, context);
  const Thresholds& limits = context.settings.thresholds;
  const auto retrained = context.history.is_kept() ? sort_new_downs(context).retrained : std::set<const join::Port*>();
  const auto judge = [&](const join::Port& port) {
    ErrorsAtPort judged = read_port(port, context);
    if (!judged.growth) return judged;
    if (retrained.contains(&port) && length_of(judged.growth->when) <= static_cast<double>(limits.restart_seconds)) {
      excuse_retraining(retrainings, judged);
    } else {
      add_earlier_growth(tally, limits, judged);
    }
    if (judged.growth) results.events.push_back(*judged.growth);
    return judged;
  };
  for_each_cable(context.cluster, [&](const join::Port& near, const join::Port* far) {
    ErrorsAtPort worse = judge(near);
    ErrorsAtPort other = far != nullptr ? judge(*far) : ErrorsAtPort{};
    if (std::tie(other.state, other.errors) > std::tie(worse.state, worse.errors)) std::swap(worse, other);
    worse.facts.insert(worse.facts.end(), other.facts.begin(), other.facts.end());
    if (worse.state != State::Clean) faulty.push_back(std::move(worse));
  });
  std::ranges::stable_sort(faulty, std::greater(),
                           [](const ErrorsAtPort& judged) { return std::tie(judged.state, judged.errors); });

  std::vector<Fact> damaged;
  const std::size_t victims = ports_with_damaged_packets(context, damaged);
  const bool has_source = !faulty.empty() && faulty.front().state >= State::Hidden;
  if (!has_source && !damaged.empty()) results.add({.symptom = "damaged_upstream", .facts = std::move(damaged)});
  for (ErrorsAtPort& judged : faulty) {
    Candidate candidate{.symptom = symptom_of(judged.state),
                        .suspects = cable_and_adapter(context.cluster, judged.port),
                        .facts = std::move(judged.facts),
                        .sign = sign_of(judged)};
    if (judged.state == State::OverLimit) candidate.severity = Severity::Critical;
    if (has_source && victims > 0 && &judged == &faulty.front())
      candidate.explains = {"damaged packets on " + counted(victims, "port")};
    results.add(std::move(candidate));
  }
}

}  // namespace ibwhy::diagnose
