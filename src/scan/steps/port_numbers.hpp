// Registers name a port by its local number. Some switches also take its InfiniBand number, which saves reading a map.
#pragma once

#include <functional>
#include <optional>

#include "scan/steps/survey.hpp"

namespace ibwhy::scan {

// Nothing where the node's registers are not to be asked about this port.
std::optional<PortAddress> register_address(const Survey& survey, PortRef port);

// Asks through the node's LID, or through that of the port if it is an adapter's.
void ask_register(Survey& survey, PortRef port, const RegisterRequest& request, RegisterDesk::Handler handler);

// Fills NodeNotes::local_ports, which stays empty if the switch does not tell, and then calls `next`.
void read_local_ports(Survey& survey, std::uint32_t node, std::function<void()> next);

}  // namespace ibwhy::scan
