// What a node's description tells, by convention: "cn012 mlx5_0", "MF0;leaf07:MQM8700/U1".
#pragma once

#include <string>
#include <string_view>

namespace ibwhy {

// One that the maker or an unconfigured host gave it, and so names no particular machine.
bool is_factory_description(std::string_view description);

// Of an adapter. Each is empty where the description does not say.
std::string host_in_description(std::string_view description);
std::string label_in_description(std::string_view description);  // all that follows the host, such as "HCA-3"
std::string device_in_description(std::string_view description);

// "leaf07" from "MF0;leaf07:MQM8700/U1", "core1/L01" from "MF0;core1:MCS8500/L01/U1"; any other stays as it is.
std::string switch_name_in_description(std::string_view description);

// The name with each number replaced by '#', which hosts of one kind have in common.
std::string name_family(std::string_view name);
// Numbers count by their value: "mlx5_2" is before "mlx5_10".
bool is_before_by_number(const std::string& one, const std::string& other);

}  // namespace ibwhy
