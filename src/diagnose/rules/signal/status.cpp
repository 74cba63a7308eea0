// The firmware's own diagnosis of a link. The catalog tells its opcodes apart.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/strings.hpp"
#include "diagnose/signal/subject.hpp"

namespace ibwhy::diagnose {
namespace {

bool is_up(const join::Port& port) { return port.status.layer != LinkLayer::Ethernet && has_link(port.status); }

std::string machine_key(const join::Node& node) {
  return node.identity.host.empty() ? "in " + node.source().name : host_key(node.identity.host);
}

// Somebody who reads one port that is down means it to be up. In a whole subnet, other rules know which were in use.
bool is_worth_judging(const SignalSubject& subject, int opcode) {
  const bool is_down_as_read = subject.signal.status.state == PortState::Down;
  if (opcode == 0) return is_down_as_read && subject.node.newest_view().coverage == Coverage::Fragment;
  return !is_down_as_read || opcode > SignalReading::kUnplugged || subject.signal.view->coverage != Coverage::Subnet;
}

// `has_sibling_up`: another InfiniBand port of the same host or paste.
void judge_status(const SignalSubject& subject, bool has_sibling_up, const Context& context, Results& results) {
  constexpr int kClosedByCommand = 1;
  const SignalReading& signal = subject.reading;
  const int opcode = signal.status_opcode == SignalReading::kNoDiagnosis ? 0 : signal.status_opcode.value_or(0);
  if (!is_worth_judging(subject, opcode)) return;
  const std::string text = opcode == 0 ? "the link is down"
                                       : fmt::format("status opcode {} ({})", opcode,
                                                     signal.recommendation.empty() ? "no text" : signal.recommendation);
  const PortStatus& status = subject.signal.status;
  Candidate candidate = subject.candidate("signal_status", text, context);
  candidate.details.set("opcode", static_cast<std::uint64_t>(opcode));
  candidate.details.set("recommendation", signal.recommendation);
  candidate.details.set("link", status.physical == PhysicalState::LinkUp ? "up" : "down");
  const bool looks_unused =
      (opcode == 0 || opcode == SignalReading::kUnplugged || opcode == kClosedByCommand) && has_sibling_up;
  const bool is_ethernet_state =
      status.layer == LinkLayer::Ethernet && status.state == PortState::Down && opcode <= SignalReading::kUnplugged;
  if (looks_unused || is_ethernet_state) candidate.severity = Severity::Info;
  subject.report(std::move(candidate), Aspect::Diagnosis, results);
}

}  // namespace

void find_diagnosed_faults(const Context& context, Results& results) {
  const std::vector<join::Node>& nodes = context.cluster.nodes();
  if (std::ranges::all_of(nodes, [](const join::Node& node) { return node.signals.empty(); })) return;
  std::set<std::string> machines_up;
  for (const join::Node& node : nodes) {
    if (std::ranges::any_of(node.ports, is_up)) machines_up.insert(machine_key(node));
  }
  for_each_signal(context.cluster, [&](const SignalSubject& subject) {
    if (subject.reading.status_opcode || subject.is_down())
      judge_status(subject, machines_up.contains(machine_key(subject.node)), context, results);
  });
}

}  // namespace ibwhy::diagnose
