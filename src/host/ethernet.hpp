// Reads what lies beneath a RoCE port: its GID table, its network interface, and the bond that this is or belongs to.
#pragma once

#include <string>
#include <vector>

#include "input/file_tree.hpp"
#include "model/node.hpp"

namespace ibwhy::host {

// Adds the interfaces that are not there yet.
void read_roce_port(const input::FileTree& tree, NodeReading& node, int port,
                    std::vector<InterfaceReading>& interfaces);

// Such a read waits for the kernel's network lock, and so can hang on a sound card.
bool is_path_of_an_interface(const std::string& path);

}  // namespace ibwhy::host
