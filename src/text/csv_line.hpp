#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ibwhy::text {

// The cells of one row, without their quotes or the spaces around them.
std::vector<std::string> split_csv_line(std::string_view line, char separator);

}  // namespace ibwhy::text
