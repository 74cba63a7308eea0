// Reads only those lines of a large input that can matter.
#pragma once

#include <string_view>
#include <vector>

#include "input/stream.hpp"
#include "model/gap.hpp"
#include "text/dispatcher.hpp"

namespace ibwhy::text {

// `sample` is the start of the stream.
std::vector<Gap> read_large(input::Stream& stream, std::string_view sample, Dispatcher& dispatcher);

}  // namespace ibwhy::text
