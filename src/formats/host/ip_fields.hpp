// What every form of `ip link` and `ip addr` prints alike.
#pragma once

#include <string_view>

#include "formats/host/machines.hpp"

namespace ibwhy::formats {

bool are_link_flags(std::string_view word);  // "<BROADCAST,MULTICAST,UP>"
void set_link_flags(InterfaceReading& interface, std::string_view flags);

// From "eth2" or "eth2.7@eth2". One that is listed again starts the next machine. Null for one that is not kept.
InterfaceReading* add_listed_interface(Machines& machines, std::string_view names, std::uint64_t line);

}  // namespace ibwhy::formats
