// The counters that point at a port's own link.
#pragma once

#include <string>
#include <vector>

#include "join/parts.hpp"

namespace ibwhy::diagnose {

std::vector<join::Reading> physical_errors(const join::Port& port);  // those that are not zero
std::string describe(const std::vector<join::Reading>& errors);      // "21,000 symbol errors and 900 receive errors"

}  // namespace ibwhy::diagnose
