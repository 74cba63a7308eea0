#include "text/clean/message_starts.hpp"

#include <algorithm>

#include "text/clean/library_prefixes.hpp"
#include "text/clean/log_prefixes.hpp"

namespace ibwhy::text {
namespace {

constexpr std::size_t kLongestMessageStart = 240;  // a date with its zone, a full host name and a tag, twice over

bool starts_word_or_bracket(std::string_view text, std::size_t at) {
  return (is_blank(text[at - 1]) && is_alphanumeric(text[at])) || text[at] == '[';
}

// tqdm ends its bar with "[01:02<07:40,  1.91it/s]", or "[01:02, 1.91it/s]" where it knows no total.
bool take_end_of_progress_bar(Cursor& at) {
  if (!at.take('[') || !at.take_digits() || !at.take(':') || !at.take_number(2, 2)) return false;
  if (at.take(':')) at.take_digits();
  return (at.take('<') || at.take(", ")) && at.take_through(']', kLongestMessageStart);
}

// Other meters end with a rate or a count, which would pass for the start of a host's name.
bool take_end_of_rate(std::string_view before, Cursor& at) {
  if (!at.take('/')) return false;
  if (before.ends_with("it") || before.ends_with('B')) return at.take('s');
  if (before.ends_with('s')) return at.take("it") || at.take("step");
  return is_digit(before.back()) && at.take_digits();
}

// Numbers with colons between them, as in an address, are not NCCL's "host:process:thread".
bool starts_touching_message(std::string_view text) {
  text = text.substr(0, kLongestMessageStart);
  if (starts_unmistakable_log_prefix(text)) return true;
  const LibraryPrefix library = read_library_prefix(text);
  return library.is_unmistakable && (library.host.empty() || std::ranges::any_of(library.host, is_letter));
}

// Every prefix and bar has a number before a colon or a point, in a time or as a process's id. None starts after the
// last.
std::size_t end_of_last_number_with_mark(std::string_view text) {
  bool is_before_mark = false;
  for (std::size_t end = text.size(); end > 0; --end) {
    const char letter = text[end - 1];
    if (is_before_mark && is_digit(letter)) return end;
    if (!is_blank(letter)) is_before_mark = letter == ':' || letter == '.';
  }
  return 0;
}

}  // namespace

bool starts_message(std::string_view text) {
  return starts_unmistakable_log_prefix(text) || read_library_prefix(text).is_unmistakable;
}

std::size_t find_message_start(std::string_view text, std::size_t from) {
  const std::size_t end = end_of_last_number_with_mark(text);
  for (std::size_t at = std::max<std::size_t>(from, 1); at < end; ++at) {
    if (starts_word_or_bracket(text, at) && starts_message(text.substr(at, kLongestMessageStart))) return at;
  }
  return std::string_view::npos;
}

std::size_t find_message_behind_front(std::string_view text, std::size_t from) {
  const std::size_t end = end_of_last_number_with_mark(text);
  for (std::size_t at = std::max<std::size_t>(from, 1); at < end; ++at) {
    if (is_name_letter(text[at - 1]) && is_name_letter(text[at])) continue;
    const std::string_view rest = text.substr(at);
    if (Cursor bar(rest); take_end_of_progress_bar(bar)) {
      bar.take_blanks();
      return bar.is_at_end() ? std::string_view::npos : text.size() - bar.rest().size();
    }
    if (Cursor rate(rest); take_end_of_rate(text.substr(0, at), rate) && starts_touching_message(rate.rest()))
      return text.size() - rate.rest().size();
    if (starts_word_or_bracket(text, at) ? starts_message(rest.substr(0, kLongestMessageStart))
                                         : is_alphanumeric(text[at]) && starts_touching_message(rest)) {
      return at;
    }
  }
  return std::string_view::npos;
}

}  // namespace ibwhy::text
