// What `ibwhy list ports` prints: the worst first.
#pragma once

#include "report/table.hpp"

namespace ibwhy::report {

Table ports_for_people(const Topology& topology, const Style& style);  // a terminal gets only the first few
Table ports_for_programs(const Topology& topology);

}  // namespace ibwhy::report
