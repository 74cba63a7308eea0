// Where a plan agrees with the fabric only because it says too little.
#pragma once

#include "diagnose/rule.hpp"
#include "diagnose/rules/cabling/layout.hpp"

namespace ibwhy::diagnose::cabling {

// A cable with no port on its switch fits any. That is a gap, unless its sheet has no such ports by design.
void note_open_switch_ports(const Layout& layout, Results& results);

// Hosts that were matched by position with cards that bear other names: any order of them would have fitted.
void note_hosts_of_other_names(const Layout& layout, const join::Cluster& cluster, Results& results);

}  // namespace ibwhy::diagnose::cabling
