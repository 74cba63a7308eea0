// Cards that a machine cannot use at all.
#include <fmt/format.h>

#include <algorithm>

#include "diagnose/rules/machines.hpp"
#include "diagnose/suspects.hpp"
#include "model/gap_kinds.hpp"
#include "model/pci.hpp"
#include "model/sysfs_values.hpp"

namespace ibwhy::diagnose {
namespace {

// Returns the cards that were found so.
std::set<std::string> find_cards_off_the_bus(const Machine& machine, Results& results) {
  std::set<std::string> cards;
  for (const auto& [address, function] : machine.functions) {
    if (function->is_bridge || !function->reads_all_ones || !cards.emplace(pci_card(address)).second) continue;
    Candidate candidate{.symptom = "host_card_off_the_bus",
                        .suspects = {card_suspect(machine, *function)},
                        .facts = {fact_about(machine, *function, "reads all ones in its PCI configuration space")}};
    if (const PciFunction* bridge = machine.bridge_above(*function); bridge != nullptr && bridge->reads_all_ones) {
      candidate.facts.push_back(
          fact_about(machine, *bridge, "reads all ones too, so the fault is at or above that bridge"));
    }
    results.add(std::move(candidate));
  }
  for (const join::Node* node : machine.adapters) {
    const NodeIdentity& identity = node->identity;
    if (!is_all_ones_firmware(identity.firmware) || identity.is_virtual_function) continue;
    if (!cards.emplace(identity.pci.empty() ? identity.device : pci_card(identity.pci)).second) continue;
    Suspect suspect = node_suspect(*node);
    suspect.firmware.clear();
    results.add({.symptom = "host_card_off_the_bus",
                 .suspects = {suspect},
                 .facts = {{fmt::format("{} gives its firmware version as {}, which is all ones", node->name,
                                        identity.firmware),
                            to_string(node->source())}},
                 .aspect = Aspect::Firmware});
  }
  return cards;
}

void find_hung_reads(const Machine& machine, Results& results) {
  for (const HungRead& read : machine.reading().hung_reads) {
    const auto adapter = machine.adapter_at.find(read.pci);
    const Suspect unread{.type = SuspectType::Adapter,
                         .host = machine.name,
                         .host_file = machine.host_file,
                         .pci = read.pci,
                         .device = read.device};
    Candidate candidate{.symptom = read.is_of_ethernet_port ? "host_ethernet_read_slow" : "host_read_hangs",
                        .suspects = {adapter == machine.adapter_at.end() ? unread : node_suspect(*adapter->second)},
                        .facts = {{"reading " + read.path + " had not returned by the deadline", machine.source()}}};
    if (read.is_of_ethernet_port && !machine.runs_jobs_on_ethernet) candidate.severity = Severity::Info;
    results.add(std::move(candidate));
  }
}

// A function that was handed to a guest or to a user-space driver has no verbs device on purpose.
bool should_have_device(const PciFunction& function) {
  constexpr std::array<std::string_view, 5> kDrivers{"mlx5_core", "mlx4_core", "ib_mthca", "ib_qib", "hfi1"};
  return is_infiniband_class(class_of(function)) && std::ranges::count(kDrivers, function.driver.value_or("")) > 0;
}

// An Ethernet card or two may be used without RDMA, and the second member of a bond has no device. But not where most
// cards of the model have one, nor so many cards as only rails come in.
bool lacks_the_device_of_a_rail(const Machine& machine, const PciFunction& function) {
  constexpr std::size_t kManyCards = 4;
  std::set<std::string_view> with_device;
  std::set<std::string_view> all;
  for (const auto& [address, other] : machine.functions) {
    if (other->is_bridge || other->is_virtual_function || other->device_id != function.device_id) continue;
    all.insert(pci_card(address));
    if (machine.adapter_at.contains(address)) with_device.insert(pci_card(address));
  }
  const std::size_t without = all.size() - with_device.size();
  return machine.runs_jobs_on_ethernet && !machine.is_confined() && machine.reading().excluded.empty() &&
         function.driver != "vfio-pci" && !with_device.contains(pci_card(function.address)) &&
         (with_device.size() > without || without >= kManyCards);
}

void find_cards_without_driver(const Machine& machine, std::set<std::string> explained, Results& results) {
  for (const auto& [address, function] : machine.functions) {
    const std::string card(pci_card(address));
    if (function->is_bridge || function->is_virtual_function || explained.contains(card)) continue;
    Candidate candidate{.suspects = {card_suspect(machine, *function)}};
    if (function->driver == "" && class_of(*function) == kMemoryClass) {
      candidate.symptom = "host_card_in_flash_recovery";
      candidate.facts = {fact_about(machine, *function, "presents itself as a memory controller")};
    } else if (function->driver == "") {
      candidate.symptom = machine.is_spare(*function) ? "host_spare_card" : "host_card_without_driver";
      candidate.facts = {fact_about(machine, *function, "has no driver bound to it")};
    } else if (machine.is_live() && should_have_device(*function) && !machine.adapter_at.contains(address)) {
      if (machine.is_confined() && !machine.adapters.empty()) {
        results.not_checked.push_back(make_gap<GapKind::AdaptersOutsideContainer>());
        continue;
      }
      candidate.symptom = machine.is_confined() ? "container_without_device" : "host_card_without_device";
      candidate.facts = {fact_about(machine, *function,
                                    "is bound to " + *function->driver + " and has no entry in /sys/class/infiniband")};
    } else if (machine.is_live() && lacks_the_device_of_a_rail(machine, *function)) {
      candidate.symptom = "roce_card_without_device";
      candidate.facts = {fact_about(machine, *function, "has no entry in /sys/class/infiniband")};
    } else {
      continue;
    }
    explained.insert(card);
    results.add(std::move(candidate));
  }
}

// Nothing on the host itself shows a card that did not appear at boot. One that is on the bus is judged above.
void find_vanished_cards(const Machine& machine, const Context& context, Results& results) {
  if (machine.is_confined() || context.settings.expected_ports.is_given()) return;
  const std::vector<std::string>& excluded = machine.reading().excluded;
  std::set<std::string_view> cards;
  for (const auto& [address, function] : machine.functions) cards.insert(pci_card(address));
  for (const join::Node* adapter : lost_adapters(machine, context)) {
    const NodeIdentity& identity = adapter->identity;
    if (std::ranges::count(excluded, identity.device) > 0 || std::ranges::count(excluded, identity.pci) > 0) continue;
    if (!cards.insert(pci_card(identity.pci)).second) continue;
    results.add({.symptom = "host_card_vanished",
                 .suspects = {node_suspect(*adapter)},
                 .facts = {{adapter->name + " was up in an earlier reading", to_string(adapter->source())},
                           {"the host has no card at " + identity.pci + " now", machine.source()}},
                 .is_an_absence = true});
  }
}

}  // namespace

void find_unusable_adapters(const Context& context, Results& results) {
  for (const Machine& machine : context.cluster.machines()) {
    std::set<std::string> explained = find_cards_off_the_bus(machine, results);
    find_hung_reads(machine, results);
    for (const HungRead& read : machine.reading().hung_reads) explained.emplace(pci_card(read.pci));
    find_cards_without_driver(machine, std::move(explained), results);
    find_vanished_cards(machine, context, results);
  }
}

}  // namespace ibwhy::diagnose
