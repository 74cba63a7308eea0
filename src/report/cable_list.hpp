// What `ibwhy list cables` prints: a row for each link whose cage was read, and for each module with no link.
#pragma once

#include "report/table.hpp"

namespace ibwhy::report {

bool has_cables(const Topology& topology);
Table cables_for_people(const Topology& topology, const Style& style);  // both ends share each column
Table cables_for_programs(const Topology& topology);

}  // namespace ibwhy::report
