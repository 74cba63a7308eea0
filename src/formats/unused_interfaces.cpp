#include "formats/unused_interfaces.hpp"

#include <algorithm>

namespace ibwhy::formats {
namespace {

bool has_ethernet_port(const View& view) {
  const auto is_ethernet = [](const PortReading& port) { return port.status.layer == LinkLayer::Ethernet; };
  return std::ranges::any_of(view.nodes,
                             [&](const NodeReading& node) { return std::ranges::any_of(node.ports, is_ethernet); });
}

// Priorities are set for RoCE's sake, so two can be compared with no port in sight.
bool has_priorities_to_compare(const std::vector<View>& views) {
  const auto has_priorities = [](const InterfaceReading& interface) {
    return interface.pfc_priorities || interface.trust != Trust::Unknown;
  };
  std::ptrdiff_t count = 0;
  for (const View& view : views) count += std::ranges::count_if(view.machine.interfaces, has_priorities);
  return count > 1;
}

}  // namespace

bool drop_unused_interfaces(Evidence& evidence) {
  if (std::ranges::any_of(evidence.views, has_ethernet_port) || has_priorities_to_compare(evidence.views)) return false;
  std::erase_if(evidence.views, [](const View& view) {
    return !view.is_live && view.nodes.empty() && view.machine.pci.empty() && !view.machine.interfaces.empty();
  });
  return true;
}

}  // namespace ibwhy::formats
