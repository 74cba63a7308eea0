// The configuration file. docs/configuration.md describes it.
#pragma once

#include <string>
#include <string_view>

#include "model/settings.hpp"

namespace ibwhy::config {

struct Config {
  Settings settings;
  // As written, so perhaps relative to the configuration file.
  std::string node_name_map;
  std::string hosts_file;
};

// Throws UserError with the file and line of a mistake.
Config parse_config(std::string_view text, const std::string& file_name);

// These values are options too. Each throws UserError.
ExpectedPorts parse_expected_ports(std::string_view text);  // "4", "8@400", "mlx5_0,mlx5_1:1", "mlx5_[0-3]"
Rate parse_expected_rate(std::string_view text);            // "4xHDR", "4x", "HDR", "50"

}  // namespace ibwhy::config
