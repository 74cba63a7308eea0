// Makes the catalog's commands fit the machine on which they will be pasted.
#pragma once

#include <string>

#include "diagnose/advice/host_names.hpp"
#include "diagnose/rule.hpp"

namespace ibwhy::diagnose {

// Filled in, with the programs that are installed where it runs, and behind `ssh` if that is another host.
std::string command_for(const knowledge::NextStep& step, const Fields& values, const Context& context,
                        const HostNames& names);

}  // namespace ibwhy::diagnose
