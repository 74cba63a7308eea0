#pragma once

#include <string>
#include <vector>

#include "model/evidence.hpp"
#include "model/settings.hpp"

namespace ibwhy::host {

struct LiveOptions {
  std::string root;  // the folder that holds sys and proc; empty: this machine's own
  double seconds = 0;
  std::vector<std::string> excluded;  // verbs names and PCI addresses
};

// Adds one view of the machine, and returns within LiveOptions::seconds whatever its cards do. It forks, so no other
// thread may be running.
void read_live_machine(const LiveOptions& options, Evidence& evidence);

Workplace read_workplace();

}  // namespace ibwhy::host
