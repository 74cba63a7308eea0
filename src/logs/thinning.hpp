// Keeps the episodes of a run within the limits, by dropping the oldest of those that are worth least.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>

#include "logs/topic.hpp"

namespace ibwhy::logs {

// What was dropped and is worth a word.
struct Losses {
  std::map<std::uint32_t, std::uint64_t> by_input;  // messages that may have changed the diagnosis
  std::uint64_t routine = 0;                        // notes and changes of links, as restarts bring them
  std::optional<Episode> last_routine;
  std::uint32_t input_of_last_routine = 0;
};

// Topics may be left with no episode. Until `is_final`, later lines may yet show that links came back.
void thin_out(std::span<Topic* const> topics, bool is_final, Losses& losses);

}  // namespace ibwhy::logs
