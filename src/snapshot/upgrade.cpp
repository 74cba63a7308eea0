#include "snapshot/upgrade.hpp"

#include <algorithm>

namespace ibwhy::snapshot {
namespace {

// Version 1 told how a view was measured only by the name of its tool.
void upgrade_from_version_1(View& view) {
  const auto is_adapter = [](const NodeReading& node) { return node.identity.type == NodeType::Adapter; };
  view.is_live = view.tool == "scan" || view.tool == "host";
  view.lists_all_adapters = view.tool == "ibnodes" && std::ranges::any_of(view.nodes, is_adapter);
  for (PciFunction& function : view.machine.pci)
    function.errors.are_flags = view.tool == "lspci" && function.errors != AerCounts{};
  if (view.tool != "ibstat") return;
  for (NodeReading& node : view.nodes) {
    for (PortReading& port : node.ports) port.status.is_rate_total_only = true;
  }
}

}  // namespace

void upgrade(Case& read, std::uint64_t version) {
  if (version != 1) return;
  for (Evidence* evidence : {&read.now, &read.before, &read.baseline}) {
    for (View& view : evidence->views) upgrade_from_version_1(view);
  }
}

}  // namespace ibwhy::snapshot
