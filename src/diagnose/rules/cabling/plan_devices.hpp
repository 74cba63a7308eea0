// A plan says "mlx5_4" where a description says "HCA-3". What most hosts have at the planned ports tells which is
// which.
#pragma once

#include <map>
#include <string>

#include "diagnose/rule.hpp"
#include "diagnose/rules/cabling/layout.hpp"

namespace ibwhy::diagnose::cabling {

// Leaves each planned device that matches several adapters of its host with the one that it stands for, or with none.
void settle_planned_devices(Layout& layout, const join::Cluster& cluster);

// Gives adapters the devices that a plan names, and those of an earlier reading or baseline the ones that are known
// now.
void share_device_names(join::Cluster& cluster, join::Cluster& before, join::Cluster& baseline);

// Hosts with two or more planned devices that could be each other: crossing their cables would go unseen.
void note_unsettled_devices(const Layout& layout, const join::Cluster& cluster, Results& results);

}  // namespace ibwhy::diagnose::cabling
