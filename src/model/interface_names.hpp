// The names that sites give to a host's several addresses. All take lower case, without a domain.
#pragma once

#include <string>
#include <string_view>

namespace ibwhy {

bool is_interface_word(std::string_view word);  // such as "ib0" or "mgmt"

// "cn012" of "cn012-mgmt", "cn012ib0" and "ib-cn012". Any other name comes back as it is.
std::string without_interface(const std::string& key);

// "cn012-ib0" is the usual name for the IPoIB address of cn012, and is never a host's own.
bool is_ipoib_name(const std::string& key);

}  // namespace ibwhy
