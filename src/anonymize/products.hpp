// The names of makers, models, drivers and interfaces say nothing about a site, and so may outlive anonymising.
#pragma once

#include <string_view>

namespace ibwhy::anonymize {

// Whether each run of letters is a single one, or part of such a name: "Mellanox", "MQM8700", "mlx5_0", "enp1s0".
bool is_product_name(std::string_view word);

}  // namespace ibwhy::anonymize
