#pragma once

#include <vector>

#include "join/cluster.hpp"

namespace ibwhy::diagnose {

// What the report lists as read: the messages, and the counters and port states that views show.
std::vector<Observation> observations_of(const join::Cluster& cluster);

}  // namespace ibwhy::diagnose
