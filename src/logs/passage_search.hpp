// Searches a passage for one pattern. A plain search of its text would go wrong in three ways: it would find again what
// an earlier line's match took, it would take a label that is a host's name for a word of the message, and it would let
// a wildcard run on from one message into the next.
#pragma once

#include <optional>

#include "knowledge/pattern.hpp"
#include "logs/passages.hpp"

namespace ibwhy::logs {

using Match = knowledge::Pattern::Match;

// The first match at or after `from` that belongs to no earlier line. It may start in a later one. It starts in the
// head's label only if the pattern needs that.
std::optional<Match> search(const knowledge::Pattern& pattern, const Passage& passage, std::size_t from);

}  // namespace ibwhy::logs
