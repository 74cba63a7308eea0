#pragma once

#include "app/options.hpp"
#include "model/evidence.hpp"
#include "model/settings.hpp"
#include "scan/wire/monitor.hpp"

namespace ibwhy::app {

// Scans the live fabric and adds a view of each subnet to `evidence`, with the routes of the host pairs that it says
// have failed and of Settings::only_hosts. With no adapter or no permission it adds a gap that says so and how to
// mend it, and returns false.
bool scan_fabric(const ScanOptions& options, const Settings& settings, const scan::Monitor& monitor,
                 Evidence& evidence);

}  // namespace ibwhy::app
