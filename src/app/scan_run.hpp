#pragma once

#include "app/scan_steps.hpp"
#include "os/resolver.hpp"
#include "scan/adapters.hpp"

namespace ibwhy::app {

// What a scan needs of the machine that it runs on.
struct ScanSurroundings {
  scan::Adapters& adapters;
  os::Resolver resolver;
  std::string host;
  Moment time;
  FindParts find_parts = {};  // none: no port gets a closer look
};

bool scan_fabric(const ScanOptions& options, const Settings& settings, const scan::Monitor& monitor,
                 const ScanSurroundings& surroundings, Evidence& evidence);

}  // namespace ibwhy::app
