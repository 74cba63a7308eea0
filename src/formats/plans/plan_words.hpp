// What people write in a plan's cells, whatever their column. Letter case does not matter.
#pragma once

#include <string_view>

namespace ibwhy::formats {

bool has_digit(std::string_view cell);
bool has_letter(std::string_view cell);
bool is_like_host_name(std::string_view cell);  // one word with a letter and a digit

bool may_start_comment(std::string_view cell);  // "#", unless that is of a number or a formula's error
bool is_ditto(std::string_view cell);
bool means_no_cable(std::string_view cell);      // "spare", or a dash
bool may_hide_name(std::string_view cell);       // of those, a dash or "TBD"
bool is_verbs_device(std::string_view cell);     // "mlx5_2"
bool is_formula_error(std::string_view cell);    // "#REF!", or a formula whose value was not saved
bool means_not_in_use(std::string_view status);  // "Planned"

// Power, consoles and Ethernet: by the type of a cable or an end, such as "CAT6", or by a port, such as "PSU1".
bool is_other_kind(std::string_view type);
bool is_other_kind_of_port(std::string_view label);
bool is_patch_panel(std::string_view type_or_label);

}  // namespace ibwhy::formats
