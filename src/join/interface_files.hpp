// Finds the machine of a file that shows only network interfaces, and names no host.
#pragma once

#include <vector>

#include "join/unnamed_hosts.hpp"

namespace ibwhy::join {

// Adds each file to the one host that it can belong to. Returns the others.
std::vector<HostlessFile> place_interface_files(std::vector<HostlessFile> files, std::vector<UnnamedHost>& hosts);

}  // namespace ibwhy::join
