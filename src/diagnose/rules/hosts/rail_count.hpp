// How a machine's rails fall short of a count in --expect-ports.
#pragma once

#include <vector>

#include "diagnose/rules/machines.hpp"

namespace ibwhy::diagnose {

struct RailCount {
  std::vector<HostPort> down;  // with no sign of use
  std::vector<HostPort> slow;  // than the expected rate
  std::size_t lacking = 0;     // what the count asks for beyond the other rails and the broken cards
};

RailCount count_rails(const Machine& machine, const Context& context);  // empty where no count is given

}  // namespace ibwhy::diagnose
