// One reading of one port's physical layer, as its rules take it.
#pragma once

#include <optional>
#include <string>

#include "diagnose/rule.hpp"

namespace ibwhy::diagnose {

struct SignalSubject {
  SignalSubject(const join::Node& its_node, const join::Signal& seen);

  const join::Node& node;
  const join::Signal& signal;
  const SignalReading& reading;
  PortStatus status;

  join::PortId port() const { return {node.id, reading.port}; }
  std::optional<join::PortId> peer(const join::Cluster& cluster) const;
  bool is_down() const { return status.state == PortState::Down; }
  std::string name() const;  // "leaf07 port 35 (panel 1/18/1)"
  Fact fact(const std::string& text) const { return {name() + ": " + text, to_string(signal.source())}; }

  // It blames the cable, and an adapter beside it.
  Candidate candidate(const std::string& symptom, const std::string& text, const Context& context) const;
  // Among the superseded ones if a newer reading has replaced this one in that aspect.
  void report(Candidate candidate, Aspect aspect, Results& results) const;
};

template <typename Visit>
void for_each_signal(const join::Cluster& cluster, Visit visit) {
  for (const join::Node& node : cluster.nodes()) {
    for (const join::Signal& signal : node.signals) visit(SignalSubject(node, signal));
  }
}

}  // namespace ibwhy::diagnose
