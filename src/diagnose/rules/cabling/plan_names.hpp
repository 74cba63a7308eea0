// What a plan's names and numbers mean, where only the fabric can tell.
#pragma once

#include "diagnose/rules/cabling/layout.hpp"

namespace ibwhy::diagnose::cabling {

// Takes remarks, suffixes and ports off names that the fabric does not have, as in "leaf01 (QM8700)", "gpu05-ib" and
// "leaf01-7". Where a plan counts a host's adapters as if they were its ports, makes a device of each.
void respell_planned_names(Layout& layout, const join::Cluster& cluster);

}  // namespace ibwhy::diagnose::cabling
