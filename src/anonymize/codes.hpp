// What a vendor needs to read, and says nothing about a site: status codes, board ids and part numbers.
#pragma once

#include <string>
#include <string_view>

namespace ibwhy::anonymize {

// "0x5a3f21", "MT_0000000223", "MCP1650-H002E26".
bool is_vendor_code(std::string_view word);
// Whether `value` is a code because of the word before it, as in "syndrome 5a3f21".
bool is_labelled_code(std::string_view label, std::string_view value);

// Of a log's text only its codes, with their labels: "CREATE_MKEY(0x200), status 0x3, err -22".
std::string codes_in(std::string_view text);

// The start of "VENDOR PART SERIAL" that is surely not the serial number. Any of the three may be missing.
std::string_view model_of_cable(std::string_view cable);

}  // namespace ibwhy::anonymize
