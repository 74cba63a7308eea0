#include "text/wraps/seams.hpp"

#include <algorithm>

#include "text/clean/log_prefixes.hpp"
#include "text/clean/scrub.hpp"

namespace ibwhy::text {
namespace {

std::string_view last_word_of(std::string_view text) {
  const auto start = std::find_if_not(text.rbegin(), text.rend(), is_alphanumeric);
  return text.substr(static_cast<std::size_t>(text.rend() - start));
}

bool is_plain_word(std::string_view word) { return word.size() >= 2 && std::ranges::all_of(word, is_letter); }

}  // namespace

bool looks_like_rest(std::string_view before, std::string_view after) {
  const char last = before.back();
  const char first = after.front();
  if (last == '=') return false;  // a mail's encoding breaks its lines so
  if (first == ' ') return last == ' ' || (after.size() > 1 && !is_blank(after[1]));
  if (last == ' ' || std::string_view(")]},:;._/=").find(first) != std::string_view::npos) return true;
  if (is_upper(first)) return is_upper(last) && (after.size() == 1 || !is_lower(after[1]));
  return is_alphanumeric(first) && (is_alphanumeric(last) || std::string_view("([_/-").find(last) != std::string::npos);
}

Sign SeamJudge::sign_at(std::string_view before, std::string_view after) {
  if (is_blank(before.back()) || is_blank(after.front())) return Sign::None;
  const Sign reading = sign_by_reading(before, after);
  if (reading == Sign::ReadsBetter || reading == Sign::ReadsWorse) return reading;
  const Sign words = sign_by_words(before, after);
  return words != Sign::None ? words : reading;
}

Fit SeamJudge::fit_of_line(std::string_view line) const {
  std::string buffer;
  Cursor cursor(without_quoting(scrubbed(line, buffer)));
  Line prefixes;
  take_log_prefixes(cursor, prefixes);
  Fit fit = fit_of_(cursor.rest());
  fit.parts += (prefixes.time ? 1 : 0) + (prefixes.program == "kernel" ? 1 : 0);
  return fit;
}

Sign SeamJudge::sign_by_reading(std::string_view before, std::string_view after) {
  constexpr std::size_t kMostReadings = 400;  // bounds the work; the number of full rows decides in a longer text
  constexpr std::size_t kCompared = 40;
  if (!fit_of_) return Sign::None;
  std::string key = shape_of(before.substr(before.size() - std::min(before.size(), kCompared))) + '\n' +
                    shape_of(after.substr(0, kCompared));
  if (const auto known = readings_.find(key); known != readings_.end()) return known->second;
  if (readings_.size() == kMostReadings) return Sign::None;
  const Fit joined = fit_of_line(std::string(before).append(after));
  const Fit apart = fit_of_line(std::string(before).append(" ").append(after));
  Sign sign = joined.letters > apart.letters ? Sign::ReadsFurther : Sign::None;
  if (joined.parts != apart.parts) sign = joined.parts > apart.parts ? Sign::ReadsBetter : Sign::ReadsWorse;
  return readings_[std::move(key)] = sign;
}

Sign SeamJudge::sign_by_words(std::string_view before, std::string_view after) {
  constexpr std::size_t kShortestTelling = 4;
  const std::string_view left = last_word_of(before);
  const std::string_view right = Cursor(after).take_while<is_alphanumeric>();
  if (left.empty() || right.empty()) return Sign::None;
  if (!has_learned_words_) learn_words();
  const std::string whole = std::string(left).append(right);
  const bool are_both_known = words_.contains(left) && words_.contains(right);
  if (words_.contains(whole)) return whole.size() >= kShortestTelling && !are_both_known ? Sign::MendsWord : Sign::None;
  return are_both_known && is_plain_word(left) && is_plain_word(right) ? Sign::PartsWords : Sign::None;
}

// A word at either edge of a row may be a piece of one.
void SeamJudge::learn_words() {
  has_learned_words_ = true;
  for (const Row& row : rows_) {
    Cursor at(row.words());
    for (at.take_while<is_alphanumeric>(); !at.is_at_end();) {
      const std::string_view word = at.take_while<is_alphanumeric>();
      if (word.empty()) at.skip(1);
      if (!word.empty() && !at.is_at_end()) words_.insert(word);
    }
  }
}

}  // namespace ibwhy::text
