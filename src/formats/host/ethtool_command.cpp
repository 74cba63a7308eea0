#include "formats/host/ethtool_command.hpp"

#include <vector>

#include "formats/host/interface_names.hpp"

namespace ibwhy::formats {

std::string interface_in_command(const Machines& machines, const EthtoolMode& mode) {
  std::vector<std::string_view> names;
  for (const Invocation& call : machines.invocations()) {
    if (!mode.option.empty()) names.push_back(call.option(mode.option, mode.long_option));
    if (mode.option.empty() && call.arguments.size() == 1) names.push_back(call.arguments.front());
  }
  std::erase(names, "");
  return names.size() == 1 && is_interface_name(names.front()) ? std::string(names.front()) : "";
}

}  // namespace ibwhy::formats
