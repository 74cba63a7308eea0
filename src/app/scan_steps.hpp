#pragma once

#include <functional>
#include <vector>

#include "app/options.hpp"
#include "diagnose/diagnose.hpp"
#include "model/evidence.hpp"
#include "model/settings.hpp"
#include "scan/wire/monitor.hpp"

namespace ibwhy::app {

// Tells from what the scan has added so far which parts it should read more of.
using FindParts = std::function<std::vector<diagnose::PartInQuestion>()>;

// Scans the live fabric and adds a view of each subnet to `evidence`, with the routes of the host pairs that it says
// have failed and of Settings::only_hosts. With no adapter or no permission it adds a gap that says so and how to
// mend it, and returns false.
bool scan_fabric(const ScanOptions& options, const Settings& settings, const scan::Monitor& monitor,
                 const FindParts& find_parts, Evidence& evidence);

}  // namespace ibwhy::app
