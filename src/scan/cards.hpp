// What sysfs tells of the cards behind the local ports, and libibumad does not.
#pragma once

#include <string>
#include <vector>

#include "scan/adapters.hpp"

namespace ibwhy::scan {

// Sets `has_physical_function` and `manages_nvswitches`. `devices` is the folder /sys/class/infiniband.
void look_up_cards(const std::string& devices, std::vector<LocalPort>& ports);

}  // namespace ibwhy::scan
