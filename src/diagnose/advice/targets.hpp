// How a command reaches a suspect, beyond doubt: a LID means something only from one local port.
#pragma once

#include <vector>

#include "diagnose/place.hpp"
#include "diagnose/rule.hpp"

namespace ibwhy::diagnose {

// Sets those that are known of these fields, and removes the rest. docs/signatures.md describes them.
//   local_host, local_device, local_port    from where the first suspect's LID was read
//   switch_lid, switch_port                 the end of its cable that can be turned off, and on again
//   mlxlink_host, mlxlink_device, mlxlink_label
void set_target_values(const std::vector<Suspect>& suspects, const Context& context, const PlaceFinder& places,
                       Fields& values);

}  // namespace ibwhy::diagnose
