// Ties a machine's Ethernet ports to their network interfaces, which other tools than the ports' may have shown.
#pragma once

#include <vector>

#include "join/machine.hpp"

namespace ibwhy::join {

// Pastes that name no host are a machine each, but no one tool shows a whole RoCE port. So where they show RoCE, the
// first output of each tool is of one machine, the second of another, and so on.
std::vector<std::vector<const View*>> group_by_machine(const Cluster& cluster, const std::vector<const View*>& unnamed);

// A RoCE job names its peer by the address in its GID.
std::vector<HostAlias> addresses_in_gids(const std::map<std::string, Host>& hosts);

// Fills the machine's interfaces and its RoCE ports, and completes the status of those ports.
void add_ethernet(Machine& machine);

}  // namespace ibwhy::join
