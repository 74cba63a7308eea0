// What modules measure, against the limits that they store, and how hot switches are.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/strings.hpp"
#include "diagnose/signal/weak_part.hpp"
#include "diagnose/suspects.hpp"
#include "model/gap_kinds.hpp"
#include "model/measured.hpp"

namespace ibwhy::diagnose {
namespace {

// Where the chip's own limit was not read: the hot trip point of Linux's driver for these chips, mlxsw.
constexpr double kHotChipCelsius = 105;
constexpr double kNearShutdownCelsius = 10;  // above the limit

// Empty if every lane is within the limits.
std::string beyond_limits(const ModuleMeasure& measure, std::size_t lanes) {
  if (!measure.has_limits()) return "";
  // The other lanes of a split port are dark.
  const std::size_t in_use = lanes == 0 ? measure.values.size() : std::min(lanes, measure.values.size());
  const auto is_within = [&](double value) { return value >= *measure.low && value <= *measure.high; };
  if (static_cast<std::size_t>(std::ranges::count_if(measure.values, is_within)) >= in_use) return "";
  const auto odd = std::ranges::find_if_not(measure.values, is_within);
  const std::string lane =
      measure.values.size() > 1 ? fmt::format(" on lane {}", odd - measure.values.begin() + 1) : "";
  return fmt::format("{} is {:.4g} {}{}; the module allows {:.4g} to {:.4g}", to_string(measure.gauge), *odd,
                     quantity_of(measure.gauge).unit, lane, *measure.low, *measure.high);
}

bool is_of_light(const ModuleMeasure& measure) { return quantity_of(measure.gauge).meaning == Meaning::Light; }

// A port's lasers may be off while it has no link.
bool has_light(const SignalSubject& subject) {
  const ModuleMeasure* received = subject.reading.measure(Gauge::RxPower);
  return !subject.is_down() && (received == nullptr || !is_all_dark(*received));
}

const join::NodeSighting* newest_cooling(const join::Node& node, Aspect aspect) {
  const auto found = std::ranges::find_if(
      node.sightings, [&](const join::NodeSighting& seen) { return aspects_of(seen.reading->cooling).has(aspect); });
  return found != node.sightings.end() && node.is_switch() ? &*found : nullptr;
}

std::optional<Candidate> hot_chip(const join::Node& node) {
  const join::NodeSighting* seen = newest_cooling(node, Aspect::Temperature);
  if (seen == nullptr) return std::nullopt;
  const CoolingReading& cooling = seen->reading->cooling;
  const double limit = cooling.warning_celsius.value_or(kHotChipCelsius);
  if (*cooling.celsius < limit) return std::nullopt;
  Candidate candidate{
      .symptom = "switch_too_hot",
      .suspects = {node_suspect(node)},
      .facts = {{fmt::format("{}: its chip is at {:.0f} C, and {} limit is {:.0f} C", node.name, *cooling.celsius,
                             cooling.warning_celsius ? "its own" : "the usual", limit),
                 to_string(seen->source())}},
      .aspect = Aspect::Temperature};
  if (*cooling.celsius >= limit + kNearShutdownCelsius) candidate.severity = Severity::Critical;
  return candidate;
}

std::optional<Candidate> slow_fans(const join::Node& node) {
  const join::NodeSighting* seen = newest_cooling(node, Aspect::Fans);
  if (seen == nullptr) return std::nullopt;
  Candidate candidate{.symptom = "switch_fan_slow", .suspects = {node_suspect(node)}, .aspect = Aspect::Fans};
  const std::vector<FanReading>& fans = seen->reading->cooling.fans;
  const bool is_any_turning = std::ranges::any_of(fans, [](const FanReading& fan) { return fan.rpm > 0U; });
  for (const FanReading& fan : fans) {
    const bool has_stopped = fan.rpm == 0U && is_any_turning;
    if (!has_stopped && fan.is_too_slow != true) continue;
    const std::string speed = fan.rpm ? fmt::format(", at {} rpm", with_commas(*fan.rpm)) : "";
    const std::string state = has_stopped ? "shows that it has stopped" : "is below the switch's own limit" + speed;
    candidate.facts.push_back(
        {fmt::format("{}: fan sensor {} {}", node.name, fan.number, state), to_string(seen->source())});
  }
  return candidate.facts.empty() ? std::nullopt : std::optional(std::move(candidate));
}

class NodeJudge {
 public:
  NodeJudge(const join::Node& node, const Context& context, Results& results)
      : node_(node), context_(context), results_(results), cooling_(hot_chip(node)) {}

  void run() {
    if (std::optional<Candidate> fans = slow_fans(node_); fans && cooling_) {
      std::ranges::move(fans->facts, std::back_inserter(cooling_->facts));
    } else if (fans) {
      cooling_ = std::move(fans);
    }
    // Of two ports with one module, one that has link speaks for it.
    for (const bool wants_down : {false, true}) {
      for (const join::Signal& signal : node_.signals) {
        if (signal.reading->module.empty()) continue;
        const SignalSubject subject(node_, signal);
        if (subject.is_down() == wants_down) judge_module(subject);
      }
    }
    if (hot_modules_ > 0) cooling_->explains.push_back(fmt::format("{} too hot", counted(hot_modules_, "module")));
    if (cooling_) results_.add(std::move(*cooling_));
  }

 private:
  void judge_module(const SignalSubject& subject) {
    for (const ModuleMeasure& measure : subject.reading.module) {
      const std::string text =
          is_of_light(measure) && !has_light(subject) ? "" : beyond_limits(measure, subject.status.rate.lanes);
      if (text.empty() || (!is_of_light(measure) && is_told_by_twin(subject, measure.gauge))) continue;
      if (cooling_ && measure.gauge == Gauge::Temperature && measure.values.front() > *measure.high) {
        if (++hot_modules_ == 1) cooling_->facts.push_back(subject.fact("its module's " + text));
        continue;
      }
      Candidate candidate = subject.candidate("module_beyond_limits", text, context_);
      candidate.details.set("measure", std::string(to_string(measure.gauge)));
      if (!is_of_light(measure)) candidate.impairs = twins_of(subject);
      if (measure.gauge == Gauge::RxPower) find_weak_part(subject, context_, candidate);
      subject.report(std::move(candidate), Aspect::Module, results_);
    }
  }

  // The cables of the other ports that its module serves.
  std::vector<Suspect> twins_of(const SignalSubject& subject) const {
    std::vector<Suspect> cables;
    for (const join::Signal& other : node_.signals) {
      const SignalReading& read = *other.reading;
      if (!read.serial.empty() && read.serial == subject.reading.serial && read.port != subject.reading.port)
        cables.push_back(link_suspect(context_.cluster, join::PortId{node_.id, read.port}));
    }
    return cables;
  }

  bool is_told_by_twin(const SignalSubject& subject, Gauge gauge) {
    if (subject.reading.serial.empty()) return false;
    const auto first = first_ports_.try_emplace({subject.reading.serial, gauge}, subject.reading.port).first;
    return first->second != subject.reading.port;
  }

  const join::Node& node_;
  const Context& context_;
  Results& results_;
  std::optional<Candidate> cooling_;
  std::size_t hot_modules_ = 0;
  std::map<std::pair<std::string, Gauge>, int> first_ports_;  // by serial number
};

}  // namespace

void find_module_and_cooling_faults(const Context& context, Results& results) {
  for (const join::Node& node : context.cluster.nodes()) NodeJudge(node, context, results).run();
  std::size_t unmeasured = 0;
  for_each_signal(context.cluster, [&](const SignalSubject& subject) {
    unmeasured +=
        has_link(subject.status) && !has_light(subject) && !subject.signal.superseded.has(Aspect::Module) ? 1 : 0;
  });
  if (unmeasured > 0) results.not_checked.push_back(make_gap<GapKind::LightUnmeasured>({}, unmeasured));
}

}  // namespace ibwhy::diagnose
