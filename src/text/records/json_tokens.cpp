#include "text/records/json_tokens.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "base/utf8.hpp"

namespace ibwhy::text {
namespace {

using TokenKind = JsonToken::Kind;

constexpr bool is_json_space(char letter) { return is_blank(letter) || letter == '\n' || letter == '\r'; }

constexpr bool is_number_letter(char letter) {
  return is_digit(letter) || letter == '.' || letter == '-' || letter == '+' || letter == 'e' || letter == 'E';
}

std::optional<char32_t> take_code(Cursor& cursor, std::string_view escape, std::size_t digits) {
  Cursor at = cursor;
  const std::string_view hex = at.take(escape) ? at.take_while<is_hex_digit>(digits) : "";
  if (hex.size() != digits) return std::nullopt;
  cursor = at;
  return static_cast<char32_t>(*parse_hex(hex));
}

// A character beyond the first 65,536 is written as two codes.
char32_t with_second_half(char32_t code, Cursor& cursor) {
  constexpr char32_t kFirstHalves = 0xd800;
  constexpr char32_t kSecondHalves = 0xdc00;
  constexpr char32_t kHalves = 0x400;
  if (code - kFirstHalves >= 2 * kHalves) return code;
  Cursor at = cursor;
  const char32_t second = take_code(at, "\\u", 4).value_or(0);
  if (code >= kSecondHalves || second - kSecondHalves >= kHalves) return U'\ufffd';
  cursor = at;
  return 0x10000 + (code - kFirstHalves) * kHalves + (second - kSecondHalves);
}

void take_escape(Cursor& cursor, std::string& buffer) {
  constexpr std::string_view kEscaped = "\"\\/bfnrt";
  constexpr std::string_view kMeant = "\"\\/\b\f\n\r\t";
  if (const auto code = take_code(cursor, "\\u", 4)) return append_character(with_second_half(*code, cursor), buffer);
  if (const auto byte = take_code(cursor, "\\x", 2)) return buffer.push_back(static_cast<char>(*byte));  // as Go quotes
  const std::size_t known = kEscaped.find(cursor.peek(1));
  buffer += known == std::string_view::npos ? '\\' : kMeant[known];
  cursor.skip(known == std::string_view::npos ? 1 : 2);
}

constexpr bool is_plain_in_string(char letter) { return letter != '"' && letter != '\\'; }

JsonToken take_string(Cursor& cursor, std::string& buffer) {
  std::string_view text = cursor.take_while<is_plain_in_string>(cursor.rest().size());
  if (cursor.peek() == '\\') {
    buffer = text;
    while (cursor.peek() == '\\') {
      take_escape(cursor, buffer);
      buffer += cursor.take_while<is_plain_in_string>(cursor.rest().size());
    }
    text = buffer;
  }
  return {cursor.take('"') ? TokenKind::String : TokenKind::CutString, text};
}

}  // namespace

JsonToken take_json_token(Cursor& cursor, std::string& buffer) {
  cursor.take_while<is_json_space>(cursor.rest().size());
  const std::string_view first = cursor.rest().substr(0, 1);
  if (first.empty()) return {};
  if (cursor.take('"')) return take_string(cursor, buffer);
  if (cursor.take(':') || cursor.take("=>")) return {TokenKind::Colon, first};  // Fluent Bit and Logstash print arrows
  if (cursor.take(',')) return {TokenKind::Comma, first};
  if (cursor.take('{') || cursor.take('[')) return {TokenKind::Open, first};
  if (cursor.take('}') || cursor.take(']')) return {TokenKind::Close, first};
  if (is_digit(cursor.peek()) || (cursor.peek() == '-' && is_digit(cursor.peek(1))))
    return {TokenKind::Number, cursor.take_while<is_number_letter>()};
  const bool is_constant = cursor.take("null") || cursor.take("true") || cursor.take("false") || cursor.take("NaN");
  return {is_constant ? TokenKind::Constant : TokenKind::Invalid, {}};
}

}  // namespace ibwhy::text
