// Links that flap for reasons of their own do not keep time with each other.
#pragma once

#include <cstddef>
#include <vector>

namespace ibwhy::diagnose {

using DropTimes = std::vector<double>;  // of one link, rising

// The indexes of links that nearly always fell together. Each link is in one group, if only by itself.
std::vector<std::vector<std::size_t>> groups_in_lockstep(const std::vector<DropTimes>& links);

}  // namespace ibwhy::diagnose
