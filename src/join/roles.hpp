// Tells a machine's rails from its other ports: by the operator's word, or else by what kind of port each is.
#pragma once

#include "join/machine.hpp"

namespace ibwhy::join {

void assign_roles(Machine& machine, const ExpectedPorts& expected);

bool is_expected_by_name(const HostPort& port, const ExpectedPorts& expected);
// The largest group of its InfiniBand ports that are of one model, up or down.
std::vector<HostPort> commonest_ports(const Machine& machine);

}  // namespace ibwhy::join
