#pragma once

#include "diagnose/place.hpp"
#include "diagnose/rule.hpp"
#include "model/report.hpp"

namespace ibwhy::diagnose {

FabricSize size_of(const join::Cluster& cluster);
// The inventory with the alarms' suspects and the routes of failed pairs marked.
Topology marked_topology(const Context& context, const PlaceFinder& places, const std::vector<Finding>& findings);

}  // namespace ibwhy::diagnose
