#include "text/wraps/seams.hpp"

#include <algorithm>

#include "text/clean/cursor.hpp"

namespace ibwhy::text {
namespace {

std::string_view last_word_of(std::string_view text) {
  const auto start = std::find_if_not(text.rbegin(), text.rend(), is_alphanumeric);
  return text.substr(static_cast<std::size_t>(text.rend() - start));
}

bool is_plain_word(std::string_view word) { return word.size() >= 2 && std::ranges::all_of(word, is_letter); }

}  // namespace

Look look_of(std::string_view before, std::string_view after) {
  const auto is_among = [](char letter, std::string_view letters) { return letters.find(letter) != std::string::npos; };
  const char last = before.back();
  const char first = after.front();
  const char second = after.size() > 1 ? after[1] : ' ';
  if (last == '=') return Look::Anything;  // a mail's encoding breaks its lines so
  if (after.find_first_not_of(")]},;") == std::string_view::npos && after != ",") return Look::Anything;  // of code
  if (first == ' ') return last == ' ' || !is_blank(second) ? Look::InsideWord : Look::Anything;
  if (is_among(first, ")],:;") || last == '_' || (last == '(' && !before.ends_with(" (")) ||
      (after.size() == 1 && is_alphanumeric(first)))
    return Look::InsideLine;
  const bool is_one_word = (is_letter(last) && is_lower(first)) || (is_hex_digit(last) && is_hex_digit(first)) ||
                           (is_upper(last) && is_upper(first)) || (is_alphanumeric(last) && is_digit(first));
  const bool is_capitalised = is_upper(first) && is_lower(second);
  const bool is_at_punctuation = is_among(first, "._/=") || last == ' ' || (is_among(last, "[/-:") && !is_upper(first));
  return (is_one_word && !is_capitalised) || is_at_punctuation ? Look::InsideWord : Look::Anything;
}

Sign SeamJudge::sign_at(const Seam& seam) {
  const Sign reading = sign_by_reading(seam);
  if (reading == Sign::ReadsBetter || reading <= Sign::ReadsWorseNearby) return reading;
  const Sign words = sign_by_words(seam.before, seam.after);
  return words != Sign::None ? words : reading;
}

// To hide the start of a line may also uncover a message that it only quotes, as a command does.
bool SeamJudge::is_real_gain(const Seam& seam, const Fit& joined, const Fit& apart) const {
  const bool mends_word = joined.parts > fit_of_(seam.before + ' ' + seam.after).parts;
  return mends_word || (apart.parts == 0 && fit_of_(seam.before + "\nand so on and so on " + seam.after).parts == 0);
}

Sign SeamJudge::compare_readings(const Seam& seam) const {
  const Fit joined = fit_of_(seam.before + seam.after);
  const Fit apart = fit_of_(seam.before + '\n' + seam.after);
  if (joined.parts < apart.parts) return Sign::ReadsWorse;
  if (seam.given_before != seam.before || seam.given_after != seam.after) {
    const std::size_t none_joined = fit_of_(seam.given_before + '\n' + seam.given_after).parts;
    if (fit_of_(seam.given_before + seam.given_after).parts > std::max(none_joined, joined.parts))
      return Sign::ReadsBetter;
    if (none_joined > joined.parts) return Sign::ReadsWorseNearby;
  }
  if (joined.parts > apart.parts) return is_real_gain(seam, joined, apart) ? Sign::ReadsBetter : Sign::None;
  if (joined.parts > 0 && fit_of_(seam.after.substr(0, seam.after.find('\n'))).parts > 0) return Sign::StartsMessage;
  return joined.letters > apart.letters ? Sign::ReadsFurther : Sign::None;
}

Sign SeamJudge::sign_by_reading(const Seam& seam) {
  constexpr std::size_t kMostReadings = 200;  // bounds the work; the number of full rows decides in a longer text
  constexpr std::size_t kCompared = 40;
  if (!fit_of_) return Sign::None;
  std::string key = shape_of(seam.before.substr(seam.before.size() - std::min(seam.before.size(), kCompared)) + '\n' +
                             seam.after.substr(0, kCompared));
  if (const auto known = readings_.find(key); known != readings_.end()) return known->second;
  return readings_.size() < kMostReadings ? readings_[std::move(key)] = compare_readings(seam) : Sign::None;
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
