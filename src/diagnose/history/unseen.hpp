#pragma once

#include <vector>

#include "diagnose/rule.hpp"

namespace ibwhy::diagnose {

// What the next run must still know of the earlier reading: links that are lost, ports that were up, counters that were
// not read again, and machines that did not answer. Each view is cut down to that, and keeps its time.
std::vector<View> unseen_readings(const Context& context);

}  // namespace ibwhy::diagnose
