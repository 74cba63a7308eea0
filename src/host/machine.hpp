#pragma once

#include <string>
#include <vector>

#include "host/inventory.hpp"
#include "input/file_tree.hpp"
#include "model/evidence.hpp"

namespace ibwhy::host {

// A view with no adapters yet: the machine's name, its boot, its limits and its surroundings.
View read_machine(const input::FileTree& tree);

// Adds every card, and names the machine after its adapters if proc did not. Returns the ports whose state could not
// be read.
std::vector<GapItem> add_cards(const input::FileTree& tree, const Inventory& inventory, View& view);

// Hands the finished view over, with its observations and a gap for those ports.
void add_view(View view, const std::vector<GapItem>& unreadable_ports, Evidence& evidence);

}  // namespace ibwhy::host
