// Rejoins the lines that a terminal broke at a column, before anything else reads them.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "input/stream.hpp"
#include "text/wraps/seams.hpp"

namespace ibwhy::text {

// Stands in for each row that was joined to the one above, so that every line keeps its number. It is no line.
inline constexpr std::string_view kVacatedRow = "\x1f";

// Nothing if no line of the text was wrapped.
std::optional<std::string> unwrapped(std::string_view text, const FitOf& fit_of);
std::string without_vacated_rows(std::string_view text);

// For an input too large to hold, of which `start` has been peeked at. Null unless samples show that it was wrapped.
std::unique_ptr<input::Stream> unwrapping_stream(input::Stream& stream, std::string_view start, const FitOf& fit_of);

}  // namespace ibwhy::text
