#include "diagnose/rules/machines.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/strings.hpp"
#include "diagnose/suspects.hpp"
#include "model/sysfs_values.hpp"

namespace ibwhy::diagnose {

Fact fact_about(const HostPort& port, const std::string& text) {
  return {port.full_name() + " " + text, to_string(port.sighting.source())};
}

Fact fact_about(const Machine& machine, const PciFunction& function, const std::string& text) {
  const std::string subject = function.address.empty() ? "the card" : function.address;
  const std::string host = machine.name.empty() ? "" : " in " + machine.name;
  return {fmt::format("{}{}{} {}", function.is_bridge ? "bridge " : "", subject, host, text),
          to_string(machine.source_of(function))};
}

Suspect card_suspect(const Machine& machine, const PciFunction& function) {
  const auto adapter = machine.adapter_at.find(function.address);
  Suspect suspect = adapter != machine.adapter_at.end()
                        ? node_suspect(*adapter->second)
                        : Suspect{.type = SuspectType::Adapter, .host = machine.name, .pci = function.address};
  if (is_all_ones_firmware(suspect.firmware)) suspect.firmware.clear();
  return suspect;
}

Candidate about_port(const std::string& symptom, const HostPort& port, const join::Cluster& cluster) {
  return {.symptom = symptom,
          .suspects = {link_suspect(cluster, port.port->id), node_suspect(*port.node)},
          .details = {{"port_name", port.full_name()}, {"state", port.state_text()}}};
}

std::string sign_of_use(const HostPort& port, const Context& context) {
  // A port keeps its LID when it goes down.
  if (port.status.lid && port.status.lid->is_assigned())
    return fmt::format("it still has LID {}", port.status.lid->value);
  const auto counter = [&](Counter which) { return port.port->counter(which).value_or(0); };
  if (counter(Counter::LinkDowned) > 0) return "its link went down " + counted(counter(Counter::LinkDowned), "time");
  if (counter(Counter::XmitData) > 0 || counter(Counter::RcvData) > 0) return "it has carried traffic";
  const join::Port* earlier = context.earlier().port(*port.port);
  const auto was_up = [](const join::Sighting& seen) { return seen.reading->status.state > PortState::Down; };
  if (earlier != nullptr && (std::ranges::any_of(earlier->sightings, was_up) || earlier->link))
    return "it was up in an earlier reading";
  return port.port->link ? "another input shows a cable at it" : "";
}

}  // namespace ibwhy::diagnose
