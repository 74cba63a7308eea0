// Most of ethtool's output does not name its interface, so the command line or the file's name must.
#pragma once

#include <string>
#include <string_view>

#include "formats/host/machines.hpp"

namespace ibwhy::formats {

struct EthtoolMode {
  std::string_view option;
  std::string_view long_option;
  std::string_view file_stem;  // as sosreport saves it
};

inline constexpr EthtoolMode kEthtoolSettings{"", "", "ethtool_"};
inline constexpr EthtoolMode kEthtoolDriver{"-i", "--driver", "ethtool_-i_"};
inline constexpr EthtoolMode kEthtoolStatistics{"-S", "--statistics", "ethtool_-S_"};

// Empty unless the command line has just one such call, with a plain name.
std::string interface_in_command(const Machines& machines, const EthtoolMode& mode);

}  // namespace ibwhy::formats
