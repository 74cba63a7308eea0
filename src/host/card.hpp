#pragma once

#include <vector>

#include "host/inventory.hpp"
#include "input/file_tree.hpp"
#include "model/gap.hpp"
#include "model/machine.hpp"
#include "model/node.hpp"

namespace ibwhy::host {

struct CardReading {
  std::vector<PciFunction> pci;  // its functions, then the bridges above it
  std::vector<NodeReading> nodes;
  std::vector<InterfaceReading> interfaces;
  std::vector<GapItem> unreadable_ports;
};

// Reads in rising order of risk: PCI files, what the driver remembers, and last what needs the firmware to answer.
CardReading read_card(const input::FileTree& tree, const Card& card);

}  // namespace ibwhy::host
