// Ports that a pasted session shows down or slow at first, and better in the end. That must not vanish without a word.
#include "diagnose/rule.hpp"
#include "diagnose/suspects.hpp"

namespace ibwhy::diagnose {
namespace {

std::string condition_of(const PortStatus& status, const PortStatus& other) {
  const bool differs_in_state = status.state != other.state && status.state != PortState::Unknown;
  if (differs_in_state) return std::string(to_string(status.state));
  if (other.state == PortState::Down) return "up";
  return "at " +
         (status.is_rate_total_only ? std::to_string(nominal_gigabits(status.rate)) + " Gb/s" : to_string(status.rate));
}

}  // namespace

void find_recovered_ports(const Context& context, Results& results) {
  for (const join::Node& node : context.cluster.nodes()) {
    for (const join::Port& port : node.ports) {
      const join::Sighting* earlier = port.worse_before();
      if (earlier == nullptr) continue;
      const std::string name = describe(link_end(context.cluster, port.id));
      const std::string was = condition_of(earlier->reading->status, port.status);
      const std::string is = condition_of(port.status, earlier->reading->status);
      results.add({.symptom = "port_was_worse",
                   .suspects = {link_suspect(context.cluster, port.id)},
                   .details = {{"port_name", name}, {"was", was}, {"is", is}},
                   .facts = {{name + " was " + was, to_string(earlier->source())},
                             {name + " is " + is, to_string(port.source())}}});
    }
  }
}

}  // namespace ibwhy::diagnose
