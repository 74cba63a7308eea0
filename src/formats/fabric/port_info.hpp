// PortInfo's fields as smpquery spells them.
#pragma once

#include <map>
#include <string>

#include "model/port.hpp"

namespace ibwhy::formats {

using NamedFields = std::map<std::string, std::string, std::less<>>;

// States, rates and sizes from the fields that smpquery printed. Addresses are left to the caller.
PortStatus status_from_text(const NamedFields& fields);

}  // namespace ibwhy::formats
