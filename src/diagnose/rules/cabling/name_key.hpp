#pragma once

#include <string>
#include <string_view>

namespace ibwhy::diagnose::cabling {

// What "Leaf-03", "leaf3" and "LEAF03.example.org" have in common, and "core/L01/U1" and "core/leaf1".
std::string name_key(std::string_view name);

}  // namespace ibwhy::diagnose::cabling
