#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/strings.hpp"
#include "diagnose/incident.hpp"
#include "diagnose/messages.hpp"
#include "model/pci.hpp"

namespace ibwhy::diagnose {
namespace {

using knowledge::Effect;

constexpr double kSameEventSeconds = 60;
constexpr std::size_t kMostMessages = 1000;  // kept for each host

// What all inputs say about one host's PCI functions.
struct Bus {
  std::set<std::string> adapter_cards;
  std::set<std::string> virtual_functions;
  std::map<std::string, std::string> adapter_below;      // by the address of a bridge
  std::map<std::string, std::string> adapter_far_below;  // by that of any bridge on its way to the processor
  std::vector<const Observation*> adapter_faults;
  std::vector<const Observation*> other_devices;  // messages of drivers such as a GPU's
};

bool is_rdma_device(const std::string& pci_id) {
  constexpr std::array<std::string_view, 4> kPrefixes{"15b3:", "1077:7",
                                                      "1fc1:", "8086:24f"};  // Mellanox, QLogic, Intel
  return std::ranges::any_of(kPrefixes, [&](std::string_view prefix) { return pci_id.starts_with(prefix); });
}

bool is_virtual_function(const std::string& pci_id) {
  return pci_id.starts_with("15b3:") &&
         is_virtual_device(static_cast<std::uint32_t>(parse_hex(pci_id.substr(5)).value_or(0)));
}

bool is_rdma_driver(const std::string& driver) {
  return driver.starts_with("mlx") || driver.starts_with("ib_") || driver == "hfi1";
}

bool may_be_a_bridge(const std::string& driver) {
  constexpr std::array<std::string_view, 7> kDrivers{"", "pci", "pcieport", "pciehp", "dpc", "aer", "shpchp"};
  return std::ranges::count(kDrivers, driver) > 0;
}

void learn_from_messages(const Context& context, std::map<std::string, Bus>& buses) {
  for (const Observation* message : context.cluster.observations()) {
    const std::string pci = message->fields.text("pci");
    const std::string pci_id = to_lower(message->fields.text("pci_id"));
    const knowledge::Symptom* symptom = context.catalog.refine(message->symptom, message->fields);
    const bool is_of_any_device = may_be_of_any_pci_device(*message) || !pci_id.empty() ||
                                  (symptom != nullptr && symptom->blames == knowledge::Blames::Host);
    if (pci.empty()) continue;
    Bus& bus = buses[join::writer_of(message->fields).key()];
    const std::string driver = message->fields.text("driver");
    if (!may_be_a_bridge(driver) && !is_rdma_driver(driver)) {
      if (bus.other_devices.size() < kMostMessages) bus.other_devices.push_back(message);
      continue;
    }
    if (is_of_any_device && !is_rdma_device(pci_id) && !is_rdma_driver(driver)) continue;
    bus.adapter_cards.emplace(pci_card(pci));
    if (is_virtual_function(pci_id)) bus.virtual_functions.insert(pci);
    const bool is_fault = symptom != nullptr && symptom->severity != Severity::Info;
    if (is_fault && bus.adapter_faults.size() < kMostMessages) bus.adapter_faults.push_back(message);
  }
}

void note_bridges_above(const PciFunction& adapter, const std::vector<PciFunction>& functions, Bus& bus) {
  std::string bridge = adapter.parent;
  while (!bridge.empty() && bus.adapter_far_below.emplace(bridge, adapter.address).second) {
    const auto found = std::ranges::find(functions, bridge, &PciFunction::address);
    bridge = found == functions.end() ? "" : found->parent;
  }
}

void learn_from_views(const join::Cluster& cluster, std::map<std::string, Bus>& buses) {
  for (const View* view : cluster.views()) {
    for (const PciFunction& function : view->machine.pci) {
      if (function.is_bridge) continue;
      Bus& bus = buses[cluster.host_of(*view).key()];
      bus.adapter_cards.emplace(pci_card(function.address));
      if (function.is_virtual_function) bus.virtual_functions.insert(function.address);
      if (!function.parent.empty()) bus.adapter_below.emplace(function.parent, function.address);
      note_bridges_above(function, view->machine.pci, bus);
    }
  }
}

// Logs do not say what is below a bridge, but an adapter in its domain that fails at the same moment gives it away.
std::string adapter_behind(const Observation& message, Effect effect, const Bus& bus) {
  const std::string bridge = message.fields.text("pci");
  // An uncorrectable error resets all that is below its bridge. A corrected one stays on its own link.
  const auto& below = effect == Effect::BusReset ? bus.adapter_far_below : bus.adapter_below;
  if (const auto known = below.find(bridge); known != below.end()) return known->second;
  if (!bus.adapter_below.empty()) return {};
  for (const Observation* fault : bus.adapter_faults) {
    const std::string pci = fault->fields.text("pci");
    const bool is_in_domain = bridge.empty() || pci.starts_with(bridge.substr(0, bridge.find(':')));
    if (is_in_domain && pci > bridge && are_close(message.when, fault->when, kSameEventSeconds)) return pci;
  }
  return {};
}

// Returns whether the candidate stays.
bool point_at_adapter(Candidate& candidate, const Bus& bus, const Context& context) {
  Fields& details = candidate.details;
  const std::string pci = details.text("pci");
  if (bus.adapter_cards.contains(std::string(pci_card(pci)))) return true;
  if (!may_be_a_bridge(details.text("driver"))) return false;
  const knowledge::Symptom& symptom = *context.catalog.find_symptom(candidate.symptom);
  const knowledge::Family* family = context.catalog.find_family(symptom.family);
  const Effect effect = family != nullptr ? family->effect : Effect::Other;
  if (const std::string adapter = adapter_behind(*candidate.observation, effect, bus); !adapter.empty()) {
    details.set("bridge", pci);
    details.set("pci", adapter);
    candidate.suspects = {logging_adapter(details, context.cluster)};
    return true;
  }
  if (!bus.adapter_below.empty() || (!bus.adapter_cards.empty() && details.text("driver") != "pcieport")) return false;
  const auto is_same_event = [&](const Observation* other) {
    return are_close(candidate.when, other->when, kSameEventSeconds);
  };
  if (std::ranges::any_of(bus.other_devices, is_same_event)) return false;
  candidate.confidence = Confidence::Possible;
  candidate.facts.push_back({"nothing here shows whether this device is, or leads to, an RDMA adapter", ""});
  details.set("part", pci.empty() ? "a PCI device" : "PCI device " + pci);
  const bool is_grave = bus.adapter_cards.empty() && effect != Effect::Noise && effect != Effect::Slowness;
  candidate.severity = std::min(symptom.severity, is_grave ? Severity::Warning : Severity::Info);
  return is_grave || effect != Effect::Slowness;
}

}  // namespace

void keep_adapters_bus_messages(std::vector<Candidate>& candidates, const Context& context) {
  std::map<std::string, Bus> buses;
  learn_from_messages(context, buses);
  learn_from_views(context.cluster, buses);
  std::vector<Candidate> kept;
  for (Candidate& candidate : candidates) {
    const Bus& bus = buses[join::writer_of(candidate.details).key()];
    // The PCIe link that a guest sees is the hypervisor's invention.
    const bool is_invented = bus.virtual_functions.contains(candidate.details.text("pci")) &&
                             context.catalog.find_symptom(candidate.symptom)->finding == "pcie.degraded";
    if (is_invented || (may_be_of_any_pci_device(*candidate.observation) && !point_at_adapter(candidate, bus, context)))
      continue;
    kept.push_back(std::move(candidate));
  }
  candidates = std::move(kept);
}

}  // namespace ibwhy::diagnose
