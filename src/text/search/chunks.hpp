// Reads and searches a large input on all cores.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/stream.hpp"
#include "text/search/anchor_filter.hpp"

namespace ibwhy::text {

// Consecutive bytes, cut wherever the size says: `opening`, `lines` and `closing`, in that order.
// They may change meanwhile, if their file is cut short.
struct Chunk {
  std::string_view opening;  // ends the line that earlier chunks began; with its line feed, if that is in this chunk
  std::string_view lines;    // whole lines
  std::string_view closing;  // begins a line
  std::uint32_t line_count = 0;
  std::vector<Hit> hits;  // in `lines`
};

// Calls `consume` for one chunk at a time, in order, from any thread, until it returns false.
// Returns the reason if a plain file could not be read to its end.
std::optional<std::string> for_each_chunk(input::Stream& stream, const AnchorFilter& filter,
                                          const std::function<bool(const Chunk&)>& consume);

}  // namespace ibwhy::text
