// Finds MAC addresses and GUIDs inside names. Each function returns the first as a part of the text, or empty text.
#pragma once

#include <string_view>

namespace ibwhy::anonymize {

// As in "enx0c42a1b2c3d4", or in a hostlist's "node-0c42a1b2c3d[4-5]".
std::string_view find_plain_hardware_address(std::string_view text);
// As in "node-0c-42-a1-b2-c3-d4" or "0c42.a1b2.c3d4", and the half of one after which a switch names itself.
std::string_view find_grouped_hardware_address(std::string_view text);

}  // namespace ibwhy::anonymize
