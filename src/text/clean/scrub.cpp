#include "text/clean/scrub.hpp"

#include <algorithm>
#include <array>

#include "base/byte_vector.hpp"
#include "base/strings.hpp"
#include "text/clean/cursor.hpp"
#include "text/clean/log_prefixes.hpp"

namespace ibwhy::text {
namespace {

// For one signed byte or sixteen. Those past ASCII are negative.
template <typename Bytes>
auto is_suspect(Bytes bytes) {
  return ((bytes < ' ') & (bytes != '\t')) | (bytes == 0x7f) | (bytes == '\\') | (bytes == '#') | (bytes == '^') |
         (bytes == '*') | (bytes == '&');
}

bool is_suspect_letter(char letter) { return is_suspect(static_cast<signed char>(letter)) != 0; }

bool may_need_scrubbing(std::string_view line) {
  constexpr std::size_t kStep = sizeof(SixteenBytes);
  if (line.size() < kStep) return std::ranges::any_of(line, is_suspect_letter);
  SixteenBytes suspects = is_suspect(sixteen_bytes_at(&line[line.size() - kStep]));
  for (std::size_t at = 0; at + kStep < line.size(); at += kStep) suspects |= is_suspect(sixteen_bytes_at(&line[at]));
  return places_of(suspects) != 0;
}

struct Replacement {
  std::string_view from;
  std::string_view to;
};

constexpr std::array<Replacement, 22> kReplacements{{
    {"\xc2\xa0", " "},  // spaces that do not break, and other widths
    {"\xe2\x80\xaf", " "}, {"\xe2\x80\x82", " "},  {"\xe2\x80\x83", " "},
    {"\xe2\x80\x87", " "}, {"\xe3\x80\x80", " "},  {"\xef\xbb\xbf", ""},   // a byte-order mark, and others of no width
    {"\xe2\x80\x8b", ""},  {"\xc2\xad", ""},       {"\xe2\x80\x98", "'"},  // as editors curl quotes
    {"\xe2\x80\x99", "'"}, {"\xe2\x80\x9c", "\""}, {"\xe2\x80\x9d", "\""},
    {"\xe2\x80\x91", "-"}, {"#012", " "},  // as rsyslog writes a line end or a tab
    {"#011", " "},         {"&gt;", ">"},  // left over from a web page
    {"&lt;", "<"},         {"&quot;", "\""},       {"&nbsp;", " "},
    {"&#39;", "'"},        {"&apos;", "'"},
}};

constexpr bool is_sequence_parameter(char letter) { return letter >= ' ' && letter <= '?'; }

// A terminal's escape sequence, also as rsyslog, `less` and JSON spell it.
bool take_escape_sequence(Cursor& cursor) {
  Cursor at = cursor;
  const bool is_raw = at.take('\x1b');
  if (!is_raw && !at.take("#033") && !at.take("^[") && !at.take("\\x1b") && !at.take("\xe2\x90\x9b")) return false;
  if (at.take('[')) {
    at.take_while<is_sequence_parameter>(40);
    if (!is_letter(at.peek())) return false;
    at.skip(1);
  } else if (!is_raw || !(at.take("(B") || (at.take(']') && at.take_through('\a', Cursor::kLongestWord)))) {
    return false;
  }
  cursor = at;
  return true;
}

constexpr bool is_punctuation(char letter) { return letter > ' ' && letter < 0x7f && !is_alphanumeric(letter); }

// JSON has backslashes too, but only before a letter, a slash, or quotes that stand inside other quotes.
bool has_markdown_escapes(std::string_view line) {
  bool has_escaped_quote = false;
  bool has_plain_quote = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    has_plain_quote |= line[at] == '"';
    if (line[at] != '\\' || at + 1 == line.size()) continue;
    ++at;
    has_escaped_quote |= line[at] == '"';
    if (is_punctuation(line[at]) && line[at] != '"' && line[at] != '\\' && line[at] != '/') return true;
  }
  return has_escaped_quote && !has_plain_quote;
}

// "[10.1.3.201](http://10.1.3.201/)" gives the text in brackets.
void remove_links(std::string& line) {
  std::string plain;
  std::size_t copied = 0;
  for (std::size_t middle = line.find("](http"); middle != std::string::npos;
       middle = line.find("](http", middle + 1)) {
    if (middle < copied) continue;
    const std::size_t from = std::max(copied, middle - std::min(middle, Cursor::kLongestWord));
    const std::size_t open = std::string_view(line).substr(from, middle - from).rfind('[');
    const std::size_t close = std::string_view(line).substr(middle, 2 * Cursor::kLongestWord).find(')');
    if (open == std::string_view::npos || close == std::string_view::npos) continue;
    plain.append(line, copied, from + open - copied).append(line, from + open + 1, middle - from - open - 1);
    copied = middle + close + 1;
  }
  line = plain.append(line, copied);
}

// Bold, but not a row of stars.
bool take_emphasis(Cursor& cursor, const std::string& before) {
  const bool is_pair = cursor.peek() == '*' && cursor.peek(1) == '*' && cursor.peek(2) != '*' && !before.ends_with('*');
  const bool touches_word = (!before.empty() && is_visible(before.back())) || cursor.peek(2) > ' ';
  return is_pair && touches_word && cursor.take("**");
}

bool take_replacement(Cursor& cursor, std::string& buffer) {
  for (const auto& [from, to] : kReplacements) {
    if (cursor.peek() != from.front() || !cursor.take(from)) continue;
    buffer += to;
    return true;
  }
  return false;
}

std::optional<char> encoded_byte(std::string_view text) {
  const auto is_code = [](char letter) { return is_hex_digit(letter) && !is_lower(letter); };
  if (text.size() < 3 || text[0] != '=' || !is_code(text[1]) || !is_code(text[2])) return std::nullopt;
  return static_cast<char>(*parse_hex(text.substr(1, 2)));
}

}  // namespace

std::string_view without_quoting(std::string_view line) {
  std::size_t first = 0;
  std::size_t end = line.size();
  while (first < end && (is_blank(line[first]) || line[first] == '>' || line[first] == '`')) ++first;
  const bool is_code = first > 0 && line[first - 1] == '`';
  while (first < end && (is_blank(line[end - 1]) || line[end - 1] == '\r' || (is_code && line[end - 1] == '`'))) --end;
  return line.substr(first, end - first);
}

std::string_view scrubbed(std::string_view line, std::string& buffer) {
  const bool is_linked = contains(line, "](http");
  if (!is_linked && !may_need_scrubbing(line)) return line;
  const bool is_markdown = has_markdown_escapes(line);
  buffer.clear();
  for (Cursor at(line); !at.is_at_end();) {
    const auto byte = static_cast<unsigned char>(at.peek());
    if (is_suspect_letter(at.peek())) {
      if (take_escape_sequence(at) || take_replacement(at, buffer) || take_emphasis(at, buffer)) continue;
      if (is_markdown && byte == '\\' && (is_punctuation(at.peek(1)) || at.rest().size() == 1)) at.skip(1);
      if (at.is_at_end()) break;
    }
    // A lone 0xa0 is the no-break space of Latin-1.
    const bool is_odd_space = byte == 0xa0 && (buffer.empty() || static_cast<unsigned char>(buffer.back()) < 0x80);
    if (is_odd_space || byte == '\f' || byte == '\v' || byte == '\r') {
      buffer += ' ';
    } else if ((byte >= ' ' && byte != 0x7f) || byte == '\t') {
      buffer += at.peek();
    }
    at.skip(1);
  }
  if (is_linked) remove_links(buffer);
  return buffer;
}

bool ends_in_soft_break(std::string_view line) { return line.ends_with('=') && !line.ends_with("=="); }

bool looks_quoted_printable(std::string_view text) {
  if (contains(text, "=C2=A0") || contains(text, " =3D ")) return true;
  // An encoder breaks at 76 columns or a little sooner; replies add their quoting.
  constexpr std::size_t kShortest = 68;
  constexpr std::size_t kLongest = 84;
  bool follows_break = false;
  for (std::string_view line : split(text, '\n')) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    const std::string_view words = without_quoting(line);
    if (follows_break && !words.empty() && !starts_unmistakable_log_prefix(words)) return true;
    follows_break = line.size() >= kShortest && line.size() <= kLongest && ends_in_soft_break(line) &&
                    !line.ends_with(" =") && !line.ends_with(" !=") && contains(words, " ");
  }
  return false;
}

std::string with_printable_quotes_decoded(std::string_view line) {
  std::string decoded;
  bool is_in_character = false;
  while (!line.empty()) {
    const std::optional<char> byte = encoded_byte(line);
    const bool is_high = byte && static_cast<unsigned char>(*byte) >= 0x80;
    is_in_character = is_high && (is_in_character || encoded_byte(line.substr(3)));
    const bool is_space =
        (byte == ' ' || byte == '\t') && (line.size() == 3 || decoded.empty() || !is_letter(decoded.back()));
    const bool is_encoded = byte == '=' || is_in_character || is_space;
    decoded += is_encoded ? *byte : line.front();
    line.remove_prefix(is_encoded ? 3 : 1);
  }
  return decoded;
}

}  // namespace ibwhy::text
