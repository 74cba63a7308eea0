// The kernel numbers the cards that it finds, so one more or less shifts the names of those behind it.
#pragma once

#include "diagnose/rules/cabling/layout.hpp"

namespace ibwhy::diagnose::cabling {

// What the layout calls an adapter within its host: "mlx5_4", "HCA-3", or nothing.
std::string expected_name(const ExpectedNode& node);

// Matches a host's adapters by their order instead of their names, where that puts more of its cables in place.
void match_renumbered_hosts(Layout& layout, const join::Cluster& cluster);

}  // namespace ibwhy::diagnose::cabling
