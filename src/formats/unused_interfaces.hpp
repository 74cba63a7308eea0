// `ip` and `ethtool` run on every kind of host. What they show counts only beside a port that carries RDMA.
#pragma once

#include "model/evidence.hpp"

namespace ibwhy::formats {

// Drops the views that hold only interfaces, unless some view has an Ethernet port. Returns whether it had none.
bool drop_unused_interfaces(Evidence& evidence);

}  // namespace ibwhy::formats
