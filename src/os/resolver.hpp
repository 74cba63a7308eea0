#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/evidence.hpp"

namespace ibwhy::os {

// The host name of an IP address. It may block for long, and is called from several threads.
using Resolver = std::function<std::optional<std::string>(const std::string& address)>;

std::optional<std::string> ask_system_resolver(const std::string& address);

// The names found by the deadline. A failing cluster's name server may well be down, and look-ups cannot be
// cancelled, so those still running are left behind.
std::vector<HostAlias> resolve_addresses(const std::vector<std::string>& addresses, const Resolver& resolver,
                                         std::chrono::milliseconds deadline);

}  // namespace ibwhy::os
