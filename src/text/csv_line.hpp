#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ibwhy::text {

// The cells of one row, without their quotes or the spaces around them.
std::vector<std::string> split_csv_line(std::string_view line, char separator);

// Whether a quoted cell goes on in the next line. Any of the separators may be the one in use.
bool ends_inside_quotes(std::string_view line, std::string_view separators);

// People type a lone quote as a ditto mark, which would open a cell that never ends. This makes it text.
std::string with_lone_quotes_quoted(std::string_view line, char separator);

}  // namespace ibwhy::text
