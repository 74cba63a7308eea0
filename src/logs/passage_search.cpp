#include "logs/passage_search.hpp"

#include <algorithm>

namespace ibwhy::logs {
namespace {

std::optional<Match> search_after_label(const knowledge::Pattern& pattern, const Passage& passage) {
  const std::size_t label_size = passage.head->label_size;
  std::optional<Match> match = pattern.search(passage.text.substr(label_size));
  if (match) {
    match->begin += label_size;
    match->end += label_size;
  }
  return match;
}

// Prefers a match that leaves the label out.
std::optional<Match> search_from(const knowledge::Pattern& pattern, const Passage& passage, std::size_t from) {
  std::optional<Match> match = pattern.search(passage.text, from);
  const std::size_t label_size = passage.head->label_size;
  if (from >= label_size) return match;
  if (!match) return pattern.may_match_only_at_start() ? search_after_label(pattern, passage) : std::nullopt;
  if (match->begin >= label_size) return match;
  std::optional<Match> without_label = search_after_label(pattern, passage);
  return without_label && without_label->begin < passage.head_size() ? without_label : match;
}

}  // namespace

std::optional<Match> search(const knowledge::Pattern& pattern, const Passage& passage, std::size_t from) {
  for (const QueuedLine::Claim& claim : passage.head->claims) {
    if (claim.pattern == &pattern) from = std::max(from, claim.end);
  }
  if (from >= passage.head_size()) return std::nullopt;
  std::optional<Match> match = search_from(pattern, passage, from);
  if (!match || match->begin >= passage.head_size() || match->end <= passage.head_size()) return match;
  // A wildcard may have run on from a harmless line into the next, which is a whole message by itself.
  std::optional<Match> later = pattern.search(passage.text, passage.head_size());
  if (!later || later->begin >= match->end || later->captures.size() < match->captures.size()) return match;
  // Or from a whole message into its own repeat.
  std::optional<Match> own = pattern.search(passage.text.substr(0, later->begin), match->begin);
  return own ? own : later;
}

}  // namespace ibwhy::logs
