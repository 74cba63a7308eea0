#pragma once

#include <functional>
#include <memory>

#include "host/children.hpp"
#include "model/evidence.hpp"
#include "scan/adapters.hpp"

namespace ibwhy::app {

using OpenAdapters = std::function<std::unique_ptr<scan::Adapters>()>;

// Adds what the firmware knows of each of a host's own ports to its view, where they can be opened, as by root. Each is
// asked in a child process, so that it returns by the deadline whatever the cards do.
void read_own_registers(const OpenAdapters& open, host::Deadline deadline, View& host, std::vector<Gap>& not_checked);

}  // namespace ibwhy::app
