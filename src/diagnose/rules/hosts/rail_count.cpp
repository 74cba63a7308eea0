#include "diagnose/rules/hosts/rail_count.hpp"

#include <algorithm>

namespace ibwhy::diagnose {
namespace {

// Their ports cannot be seen, and another finding accuses them.
std::size_t broken_functions(const Machine& machine) {
  return std::ranges::count_if(machine.functions, [&](const auto& entry) {
    const auto& [address, function] = entry;
    const auto adapter = machine.adapter_at.find(address);
    const bool is_unread = adapter == machine.adapter_at.end() ||
                           machine.broken_devices.contains(adapter->second->identity.device) ||
                           adapter->second->ports.empty() || function->reads_all_ones;
    return is_unread && !function->is_virtual_function && !function->manages_nvswitches &&
           !machine.is_spare(*function) && machine.broken_cards.contains(std::string(pci_card(address)));
  });
}

}  // namespace

RailCount count_rails(const Machine& machine, const Context& context) {
  const ExpectedPorts& expected = context.settings.expected_ports;
  RailCount count;
  if (expected.count == 0) return count;
  const std::vector<HostPort> rails = machine.rails();
  for (const HostPort& port : rails) {
    if (port.is_down() && sign_of_use(port, context).empty()) {
      count.down.push_back(port);
    } else if (machine.has_settled(port, context.settings.thresholds) && port.gigabits() > 0 &&
               port.gigabits() < expected.gigabits) {
      count.slow.push_back(port);
    }
  }
  // A rail that another finding accuses is present.
  const std::size_t present = rails.size() - count.down.size() - count.slow.size();
  count.lacking = expected.count - std::min(expected.count, present + broken_functions(machine));
  return count;
}

}  // namespace ibwhy::diagnose
