// Accounts for the local ports that a scan did not start from, as each may lead to a subnet of its own.
#pragma once

#include <string>
#include <vector>

#include "model/evidence.hpp"
#include "scan/adapters.hpp"

namespace ibwhy::scan {

// `device` and `number` are as given to `choose_outlets`, and `scanned` is what its outlets showed.
void report_ports_left_out(const std::vector<LocalPort>& ports, const std::string& device, int number,
                           const std::vector<const View*>& scanned, Evidence& evidence);

}  // namespace ibwhy::scan
