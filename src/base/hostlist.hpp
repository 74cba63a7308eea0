// Slurm's and ClusterShell's notation for sets of hosts.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ibwhy {

// "cn[001-003,7],login1" gives five names. Throws UserError for a malformed or oversized list.
std::vector<std::string> expand_hostlist(std::string_view list);
// The reverse, sorted and without repeats.
std::string fold_hostlist(const std::vector<std::string>& hosts);

}  // namespace ibwhy
