#include "diagnose/rules/machines.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/strings.hpp"
#include "diagnose/suspects.hpp"
#include "model/devices.hpp"
#include "model/sysfs_values.hpp"

namespace ibwhy::diagnose {
namespace {

// That an onboard port was up does not show that anybody needs it.
std::string sign_of_use_on_ethernet(const HostPort& port, const join::Port* earlier, const Context& context) {
  if (is_software_device(port.node->identity)) return "it was set up for RDMA";
  const auto was_in_use = [&](const join::Sighting& seen) {
    return was_up(seen) && (port.is_rail() || !HostPort{.status = seen.reading->status}.has_onboard_rate());
  };
  if (earlier != nullptr && std::ranges::any_of(earlier->sightings, was_in_use))
    return "it was up in an earlier reading";
  const Machine* machine = context.cluster.machine_of(*port.node);
  const join::Interface* interface = machine != nullptr && port.is_rail() ? machine->interface_of(port) : nullptr;
  // Some drivers count one as they start.
  const std::uint64_t losses = interface != nullptr ? interface->counters.get(Counter::CarrierLosses).value_or(0) : 0;
  return losses > 1 ? "its link went down " + counted(losses, "time") : "";
}

}  // namespace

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
  Suspect suspect = adapter != machine.adapter_at.end() ? node_suspect(*adapter->second)
                                                        : Suspect{.type = SuspectType::Adapter,
                                                                  .host = machine.name,
                                                                  .host_file = machine.host_file,
                                                                  .pci = function.address};
  if (is_all_ones_firmware(suspect.firmware)) suspect.firmware.clear();
  return suspect;
}

Candidate about_port(const std::string& symptom, const Machine& machine, const HostPort& port,
                     const join::Cluster& cluster) {
  Candidate candidate{.symptom = symptom,
                      .suspects = {link_suspect(cluster, port.port->id), node_suspect(*port.node)},
                      .details = {{"port_name", port.full_name()}, {"state", port.state_text()}}};
  if (!port.is_ethernet()) return candidate;
  candidate.details.set("layer", std::string("ethernet"));
  candidate.details.set("interface", machine.roce_of(port).interface);
  return candidate;
}

Candidate about_adapter(const std::string& symptom, const Machine& machine, const HostPort& port,
                        const join::Cluster& cluster) {
  Candidate candidate = about_port(symptom, machine, port, cluster);
  candidate.suspects = {node_suspect(*port.node)};
  return candidate;
}

std::string name_with_interface(const HostPort& port, const std::string& interface) {
  return interface.empty() ? port.full_name() : fmt::format("{} ({})", port.full_name(), interface);
}

std::vector<const join::Node*> lost_adapters(const Machine& machine, const Context& context) {
  const join::Host* earlier = machine.is_live() ? context.before.find_host(machine.name) : nullptr;
  if (earlier == nullptr) return {};
  const join::Earlier later(context.before, context.cluster);
  std::vector<const join::Node*> lost;
  for (const join::NodeId id : earlier->adapters) {
    const join::Node& adapter = context.before.node(id);
    const auto was_in_use = [](const join::Port& port) { return std::ranges::any_of(port.sightings, was_up); };
    const bool is_own = !adapter.identity.is_virtual_function && !adapter.identity.pci.empty();
    if (is_own && later.node(adapter) == nullptr && std::ranges::any_of(adapter.ports, was_in_use))
      lost.push_back(&adapter);
  }
  const auto is_new = [&](const join::Node* adapter) {
    return !adapter->identity.is_virtual_function && context.earlier().node(*adapter) == nullptr;
  };
  if (std::ranges::count_if(machine.adapters, is_new) >= std::ssize(lost)) return {};
  std::erase_if(lost, [&](const join::Node* adapter) { return machine.adapter_at.contains(adapter->identity.pci); });
  return lost;
}

std::string sign_of_use(const HostPort& port, const Context& context) {
  // A port keeps its LID when it goes down.
  if (port.status.lid && port.status.lid->is_assigned())
    return fmt::format("it still has LID {}", port.status.lid->value);
  const auto counter = [&](Counter which) { return port.port->counter(which).value_or(0); };
  if (counter(Counter::LinkDowned) > 0) return "its link went down " + counted(counter(Counter::LinkDowned), "time");
  if (port.has_carried_rdma() || counter(Counter::RcvData) > 0) return "it has carried traffic";
  const join::Port* earlier = context.earlier().port(*port.port);
  if (port.is_ethernet()) return sign_of_use_on_ethernet(port, earlier, context);
  if (earlier != nullptr && (std::ranges::any_of(earlier->sightings, was_up) || earlier->link))
    return "it was up in an earlier reading";
  return port.port->link ? "another input shows a cable at it" : "";
}

}  // namespace ibwhy::diagnose
