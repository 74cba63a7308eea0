#include "formats/unused_interfaces.hpp"

#include <algorithm>

namespace ibwhy::formats {
namespace {

bool has_ethernet_port(const View& view) {
  const auto is_ethernet = [](const PortReading& port) { return port.status.layer == LinkLayer::Ethernet; };
  return std::ranges::any_of(view.nodes,
                             [&](const NodeReading& node) { return std::ranges::any_of(node.ports, is_ethernet); });
}

// Priorities are set for RoCE's sake, so they can be compared with no port in sight.
bool has_only_plain_interfaces(const View& view) {
  const auto has_priorities = [](const InterfaceReading& interface) {
    return interface.pfc_priorities || interface.trust != Trust::Unknown;
  };
  const MachineReading& machine = view.machine;
  return !view.is_live && view.nodes.empty() && machine.pci.empty() && !machine.interfaces.empty() &&
         std::ranges::none_of(machine.interfaces, has_priorities);
}

}  // namespace

bool drop_unused_interfaces(Evidence& evidence) {
  if (std::ranges::any_of(evidence.views, has_ethernet_port)) return false;
  std::erase_if(evidence.views, has_only_plain_interfaces);
  return true;
}

}  // namespace ibwhy::formats
