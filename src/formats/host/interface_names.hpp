// What the name of a network interface tells.
#pragma once

#include <string_view>

namespace ibwhy::formats {

// Not a shell's variable, a placeholder or a path.
bool is_interface_name(std::string_view word);
// Interfaces can be renamed, so this is for output that shows nothing better.
bool is_named_like_ipoib(std::string_view name);
// The name in that of a saved file, such as "eth2" in ".../ethtool_-S_eth2" for the stem "ethtool_-S_". Or empty.
std::string_view interface_in_path(std::string_view path, std::string_view stem);

}  // namespace ibwhy::formats
