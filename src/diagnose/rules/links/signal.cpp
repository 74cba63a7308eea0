// The physical layer as vendor tools show it: the firmware's own diagnosis, bit error rates and the module's limits.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/strings.hpp"
#include "diagnose/rule.hpp"
#include "diagnose/suspects.hpp"

namespace ibwhy::diagnose {
namespace {

// Multiples of the allowed bit error rate.
constexpr double kGraveFactor = 1e4;       // applications see retries and timeouts
constexpr double kRetransmitFactor = 1e4;  // of errors that only retransmission on the link hides
// The strongest correction, RS(544,514), gives up at about 2e-4.
constexpr double kHighestRawRate = 1e-4;

struct Subject {
  const join::Node& node;
  const SignalReading& signal;
  PortStatus status;
  Source source;
  bool has_sibling_up = false;  // another InfiniBand port of the same host or paste

  bool is_down() const { return status.state == PortState::Down; }
};

Candidate about(const std::string& symptom, const Subject& subject, const std::string& text, const Context& context) {
  const bool is_named = subject.node.any_guid() || subject.node.is_switch() || !subject.node.identity.device.empty() ||
                        !subject.node.identity.pci.empty();
  const std::string& host = subject.node.identity.host;
  const std::string name = is_named ? subject.node.name + " " + describe_port(subject.node, subject.signal.port)
                                    : (host.empty() ? "the port" : "the port of " + host);
  Candidate candidate{.symptom = symptom,
                      .suspects = {link_suspect(context.cluster, join::PortId{subject.node.id, subject.signal.port})},
                      .details = {{"port_name", name}},
                      .facts = {{name + ": " + text, to_string(subject.source)}}};
  if (!subject.node.is_switch()) candidate.suspects.push_back(node_suspect(subject.node));
  return candidate;
}

// Raw errors come before correction, and are normal. Effective errors remain after it. Where a link also retransmits
// (HDR and later), only symbol errors reach applications.
void judge_error_rates(const Subject& subject, const Context& context, Results& results) {
  if (subject.is_down()) return;
  const SignalReading& signal = subject.signal;
  const double limit = context.settings.thresholds.bit_error_rate.value_or(kInfiniBandErrorRate);
  const double felt = signal.symbol_ber.value_or(signal.effective_ber.value_or(0));
  const auto rate_text = [](Gauge gauge, double rate) {
    return fmt::format("the {} is {:.0e}", to_string(gauge), rate);
  };
  if (felt > limit) {
    const std::string text = fmt::format(
        "{}, and the limit {:.0e}", rate_text(signal.symbol_ber ? Gauge::SymbolBer : Gauge::EffectiveBer, felt), limit);
    Candidate candidate = about("signal_bit_errors", subject, text, context);
    if (felt >= limit * kGraveFactor) candidate.severity = Severity::Critical;
    results.add(std::move(candidate));
  } else if (signal.effective_ber.value_or(0) >= limit * kRetransmitFactor) {
    results.add(about("signal_thin_margin", subject, rate_text(Gauge::EffectiveBer, *signal.effective_ber), context));
  } else if (signal.raw_ber.value_or(0) >= kHighestRawRate) {
    results.add(about("signal_thin_margin", subject, rate_text(Gauge::RawBer, *signal.raw_ber), context));
  }
}

// The catalog tells the opcodes apart.
void judge_status(const Subject& subject, const Context& context, Results& results) {
  constexpr int kUnplugged = 1024;  // higher opcodes are the module's faults
  constexpr int kClosedByCommand = 1;
  const SignalReading& signal = subject.signal;
  const int opcode = signal.status_opcode == SignalReading::kNoDiagnosis ? 0 : signal.status_opcode.value_or(0);
  if (opcode == 0 && (!subject.is_down() || subject.node.newest_view().coverage != Coverage::Fragment)) return;
  const std::string text = opcode == 0 ? "the link is down"
                                       : fmt::format("status opcode {} ({})", opcode,
                                                     signal.recommendation.empty() ? "no text" : signal.recommendation);
  Candidate candidate = about("signal_status", subject, text, context);
  candidate.details.set("opcode", static_cast<std::uint64_t>(opcode));
  candidate.details.set("recommendation", signal.recommendation);
  candidate.details.set("link", subject.status.physical == PhysicalState::LinkUp ? "up" : "down");
  const bool looks_unused =
      (opcode == 0 || opcode == kUnplugged || opcode == kClosedByCommand) && subject.has_sibling_up;
  const bool is_ethernet_state =
      subject.status.layer == LinkLayer::Ethernet && subject.is_down() && opcode <= kUnplugged;
  if (looks_unused || is_ethernet_state) candidate.severity = Severity::Info;
  results.add(std::move(candidate));
}

// Empty if every lane is within the limits that the module itself stores.
std::string beyond_limits(const ModuleMeasure& measure, std::size_t lanes) {
  if (!measure.low || !measure.high || *measure.low >= *measure.high) return "";  // copper measures nothing
  // The other lanes of a split port are dark.
  const std::size_t in_use = lanes == 0 ? measure.values.size() : std::min(lanes, measure.values.size());
  const auto is_within = [&](double value) { return value >= *measure.low && value <= *measure.high; };
  if (static_cast<std::size_t>(std::ranges::count_if(measure.values, is_within)) >= in_use) return "";
  const auto odd = std::ranges::find_if_not(measure.values, is_within);
  const std::string lane =
      measure.values.size() > 1 ? fmt::format(" on lane {}", odd - measure.values.begin() + 1) : "";
  return fmt::format("{} is {:g} {}{}; the module allows {:g} to {:g}", to_string(measure.gauge), *odd,
                     quantity_of(measure.gauge).unit, lane, *measure.low, *measure.high);
}

void judge_module(const Subject& subject, const Context& context, Results& results) {
  for (const ModuleMeasure& measure : subject.signal.module) {
    const bool is_of_light = quantity_of(measure.gauge).meaning == Meaning::Light;
    const std::string text = is_of_light && subject.is_down() ? "" : beyond_limits(measure, subject.status.rate.lanes);
    if (text.empty()) continue;
    Candidate candidate = about("module_beyond_limits", subject, text, context);
    candidate.details.set("measure", std::string(to_string(measure.gauge)));
    results.add(std::move(candidate));
  }
}

void judge_each_aspect(const Subject& subject, Aspects superseded, const Context& context, Results& results) {
  for (const auto& [aspect, judge] :
       {std::pair(Aspect::Diagnosis, &judge_status), std::pair(Aspect::Signal, &judge_error_rates),
        std::pair(Aspect::Module, &judge_module)}) {
    Results found;
    judge(subject, context, found);
    for (Candidate& candidate : found.candidates) {
      candidate.aspect = aspect;
      (superseded.has(aspect) ? results.superseded : results.candidates).push_back(std::move(candidate));
    }
  }
}

bool is_up(const join::Port& port) { return port.status.layer != LinkLayer::Ethernet && has_link(port.status); }

std::string machine_key(const join::Node& node) {
  return node.identity.host.empty() ? "in " + node.source().name : host_key(node.identity.host);
}

}  // namespace

void find_signal_faults(const Context& context, Results& results) {
  const std::vector<join::Node>& nodes = context.cluster.nodes();
  if (std::ranges::all_of(nodes, [](const join::Node& node) { return node.signals.empty(); })) return;
  std::set<std::string> machines_up;
  for (const join::Node& node : nodes) {
    if (std::ranges::any_of(node.ports, is_up)) machines_up.insert(machine_key(node));
  }
  for (const join::Node& node : nodes) {
    for (const join::Signal& signal : node.signals) {
      const Subject subject{node, *signal.reading, signal.status, signal.source(),
                            machines_up.contains(machine_key(node))};
      judge_each_aspect(subject, signal.superseded, context, results);
    }
  }
}

}  // namespace ibwhy::diagnose
