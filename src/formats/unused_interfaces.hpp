// `ip` and `ethtool` run on every kind of host. What they show counts only beside a port that carries RDMA.
#pragma once

#include "model/evidence.hpp"

namespace ibwhy::formats {

// Drops the views that hold only interfaces, unless there is an Ethernet port, or priorities to compare. Returns
// whether there was neither.
bool drop_unused_interfaces(Evidence& evidence);

}  // namespace ibwhy::formats
