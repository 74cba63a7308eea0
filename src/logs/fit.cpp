#include "logs/fit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/strings.hpp"

namespace ibwhy::logs {
namespace {

bool add_fit(const knowledge::Pattern& pattern, std::string_view text, text::Fit& fit) {
  const std::optional<knowledge::Pattern::Match> match = pattern.search(text);
  if (!match) return false;
  const std::string_view covered = text.substr(match->begin, match->end - match->begin);
  fit.parts += 1 + match->captures.size();
  fit.letters += covered.size() - static_cast<std::size_t>(std::ranges::count(covered, ' '));
  return true;
}

}  // namespace

text::Fit fit_to_signatures(std::string_view line, const SignatureIndex& index) {
  const std::string text = fmt::format("{}", fmt::join(split_words(line), " "));
  std::vector<std::uint32_t> anchors;
  index.anchors().find(text, anchors);
  SignatureIndex::Candidates candidates;
  index.gather(anchors, candidates);
  text::Fit fit;
  for (const knowledge::Signature* signature : candidates.signatures) {
    if (!add_fit(signature->first_line.pattern, text, fit)) continue;
    for (const knowledge::Extractor& follow : signature->follows) add_fit(follow.pattern, text, fit);
  }
  for (const knowledge::Producer* producer : candidates.producers) {
    if (producer->pattern.is_found_in(text) && producer->failure->is_found_in(text)) ++fit.parts;
  }
  return fit;
}

}  // namespace ibwhy::logs
