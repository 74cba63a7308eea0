// A health check drains a node for a fault that is its own, is present, and ruins jobs. Readings show most of those.
// A message is enough only where it tells of the death of a card that the readings cannot vouch for.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "diagnose/pipeline/fault.hpp"

namespace ibwhy::diagnose {
namespace {

// What the check found of the card that a message names.
enum class CardState : std::uint8_t {
  Unnamed,
  Excluded,
  Aside,     // one that carries no jobs, or that the readings can judge by themselves
  Working,   // with a port that is active
  Unproven,  // gone from the bus, or unreadable
};

bool is_on(const MachinePart& part, const NodeIdentity& adapter) {
  return part.device.empty() ? pci_card(adapter.pci) == part.card : adapter.device == part.device;
}

bool is_excluded(const MachinePart& part, const join::Machine& machine) {
  return std::ranges::any_of(machine.reading().excluded, [&](const std::string& name) {
    return name == part.device || (!part.node && pci_card(name) == part.card);
  });
}

// Then the card is there for the readings to judge, or this was a virtual function of one that is.
bool is_on_a_used_bus(const MachinePart& part, const join::Machine& machine) {
  const std::string bus = part.card.substr(0, part.card.rfind(':') + 1);
  return !bus.empty() && std::ranges::any_of(machine.functions, [&](const auto& entry) {
    return !entry.second->is_bridge && entry.first.starts_with(bus);
  });
}

// The readings judge an InfiniBand port that is down, and any that is expected. Of other RoCE ports only the log can
// tell that one had a link to lose.
bool is_beyond_readings(const join::HostPort& port, const Fault& fault, const ExpectedPorts& expected) {
  const bool is_lost_roce_link =
      port.is_down() && port.status.layer == LinkLayer::Ethernet && fault.is_of_a_down_port();
  return port.status.state == PortState::Unknown || (is_lost_roce_link && !expected.is_given());
}

CardState state_of_card(const Fault& fault, const join::Machine& machine, const Settings& settings) {
  const std::vector<MachinePart>& parts = fault.place.machine_parts;
  const auto named =
      std::ranges::find_if(parts, [](const MachinePart& part) { return !part.card.empty() || !part.device.empty(); });
  if (named == parts.end()) return CardState::Unnamed;
  if (is_excluded(*named, machine)) return CardState::Excluded;
  const auto is_here = [&](const join::HostPort& port) { return is_on(*named, port.node->identity); };
  const auto is_active_here = [&](const join::HostPort& port) { return is_here(port) && port.is_active(); };
  if (std::ranges::any_of(machine.job_ports(), is_active_here)) return CardState::Working;
  const auto is_unproven_here = [&](const join::HostPort& port) {
    return is_here(port) && is_beyond_readings(port, fault, settings.expected_ports);
  };
  if (std::ranges::any_of(machine.job_ports(), is_unproven_here)) return CardState::Unproven;
  const bool is_accounted_for = std::ranges::any_of(machine.all_ports, is_here) || is_on_a_used_bus(*named, machine);
  return is_accounted_for || machine.is_confined() ? CardState::Aside : CardState::Unproven;
}

bool may_drain(const Fault& fault, CardState card, const join::Machine& machine, const Thresholds& thresholds) {
  const knowledge::Blames blames = fault.symptom->blames;
  const bool is_own = blames == knowledge::Blames::Adapter || blames == knowledge::Blames::OwnLink;
  if (!is_own || fault.candidate.details.has("peer") || !fault.takes_port_down) return false;
  if (blames == knowledge::Blames::OwnLink) return card == CardState::Unproven && !machine.is_booting(thresholds);
  return card == CardState::Unproven || (card == CardState::Working && fault.symptom->outlasts_link);
}

void age_out(Fault& fault, double age, const join::Machine* machine) {
  // The line that tells why a card died still explains it, for as long as that card is dead.
  const auto is_dead = [&](const MachinePart& part) {
    return machine != nullptr && machine->broken_cards.contains(part.card);
  };
  fault.ceiling = Severity::Info;
  fault.age = age;
  if (fault.is_over || std::ranges::any_of(fault.place.machine_parts, is_dead)) return;
  fault.is_over = true;
  fault.candidate.facts.push_back({fmt::format("this is old: it was last logged {} ago", describe_duration(age)), ""});
}

void limit(Fault& fault, const join::Machine* machine, const Context& context) {
  const Thresholds& thresholds = context.settings.thresholds;
  const std::optional<double> age =
      age_of(fault, machine != nullptr ? *machine->views.front() : View{.time = context.time});
  const CardState card = machine != nullptr ? state_of_card(fault, *machine, context.settings) : CardState::Unnamed;
  if (age && *age > static_cast<double>(thresholds.logged_fault_seconds)) {
    age_out(fault, *age, machine);
  } else if (card == CardState::Excluded) {
    fault.ceiling = Severity::Info;
  } else if (machine == nullptr || !may_drain(fault, card, *machine, thresholds)) {
    fault.ceiling = Severity::Warning;
  }
}

}  // namespace

void limit_health_check_messages(std::vector<Fault>& faults, const Context& context) {
  const auto is_concerned = [](const Fault& fault) {
    return !fault.messages.empty() && std::ranges::all_of(fault.messages, &Observation::is_in_health_check);
  };
  if (std::ranges::none_of(faults, is_concerned)) return;
  const std::vector<join::Machine>& machines = context.cluster.machines();
  std::map<std::string, const join::Machine*> by_name;
  for (const join::Machine& machine : machines) {
    if (machine.is_live()) by_name.emplace(host_key(machine.name), &machine);
  }
  for (Fault& fault : faults) {
    if (!is_concerned(fault)) continue;
    // A message that names no host, as in saved output of dmesg, is about the one that was checked.
    const std::string host = host_key(fault.messages.front()->fields.text("host"));
    const auto found = host.empty() && by_name.size() == 1 ? by_name.begin() : by_name.find(host);
    const bool was_checked =
        found != by_name.end() && found->second->views.front()->may_overrule(*fault.messages.front());
    limit(fault, was_checked ? found->second : nullptr, context);
  }
}

}  // namespace ibwhy::diagnose
