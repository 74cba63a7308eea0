// Which of a machine's ports a count in --expect-ports speaks of, and how they fall short of it.
#pragma once

#include <vector>

#include "diagnose/rules/hosts/machines.hpp"

namespace ibwhy::diagnose {

struct RailCount {
  std::vector<HostPort> rails;
  std::vector<HostPort> down;  // with no sign of use
  std::vector<HostPort> slow;  // than the expected rate
  std::vector<HostPort> idle;  // no rails: slow Ethernet ports that have carried no RDMA
  std::size_t lacking = 0;     // what the count asks for beyond the other rails and the broken cards

  bool holds(const HostPort& port) const;
};

RailCount count_rails(const Machine& machine, const Context& context);

// Whether --expect-ports takes this port in. Where it is not given, any port may be a rail.
bool may_be_a_rail(const HostPort& port, const RailCount& count, const Settings& settings);

// The largest group of like ports, up or down.
std::vector<HostPort> commonest_ports(const Machine& machine);

// An onboard Ethernet port can often do RDMA, and that does not make it a rail.
bool is_idle_ethernet(const HostPort& port);

// The ports of one model of card have this in common: its device id and its board.
using CardModel = std::pair<std::uint32_t, std::string>;
CardModel model_of(const HostPort& port);
// Which of its card's ports it is: the PCI function and the port's number.
std::pair<char, int> position_of(const HostPort& port);

}  // namespace ibwhy::diagnose
