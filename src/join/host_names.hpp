// Decides which names and addresses stand for one host, and how that host is spelt.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "join/parts.hpp"

namespace ibwhy::join {

using HostSpellings = std::map<std::string, std::string>;

// A host is spelt as the fabric has it, else as it names itself in a log, else by the plainest name that is given.
HostSpellings spell_hosts(const std::vector<Node>& nodes, const std::map<std::string, Host>& hosts,
                          const std::vector<const Observation*>& observations, const std::vector<HostAlias>& aliases);

// What stands for no host, or for several, comes back as it is.
std::string spelling_of(const HostSpellings& spellings, std::string_view name_or_address);

}  // namespace ibwhy::join
