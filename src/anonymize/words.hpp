// The words that say nothing about a site, and so may outlive anonymising. Both take lower case.
#pragma once

#include <string_view>

namespace ibwhy::anonymize {

// A run of letters in the name of a maker, model, driver or interface: "mellanox", "mqm", "mlx", "ib".
bool is_product_word(std::string_view letters);
// One with which ibwhy words its gaps. A word that is missing here only makes an anonymised gap harder to read.
bool is_gap_word(std::string_view letters);

}  // namespace ibwhy::anonymize
