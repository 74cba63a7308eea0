#include "text/records/pair_records.hpp"

#include "base/strings.hpp"
#include "text/records/json_tokens.hpp"

namespace ibwhy::text {
namespace {

constexpr bool is_key_letter(char letter) { return is_name_letter(letter) || letter == '@'; }

// Nested objects only lengthen the names, so "kubernetes": {"host": ...} counts as any "host".
bool take_labels(Cursor& at, const SourceLine& place, RecordBuilder& fields) {
  using enum JsonToken::Kind;
  std::string buffer;
  std::string name;
  if (!at.take('{')) return false;
  for (int depth = 1; depth > 0;) {
    at.take_blanks();
    if (starts_with_pair(at.rest())) {
      name = at.take_while<is_key_letter>();
      at.skip(1);
    }
    const JsonToken token = take_json_token(at, buffer);
    if (token.kind == End || token.kind == Invalid || token.kind == CutString) return false;
    if (token.kind == Open || token.kind == Close) depth += token.kind == Open ? 1 : -1;
    if (token.kind != String && token.kind != Number) continue;
    at.take_blanks();
    if (at.peek() == ':') {
      name = token.text;
    } else {
      fields.add(name, token.text, place);
    }
  }
  return true;
}

// "2024-03-04T02:17:03Z {host="n17"} text".
std::optional<Record> read_labelled_line(const SourceLine& line) {
  const std::size_t blank = line.text.find(' ');
  if (blank == std::string_view::npos) return std::nullopt;
  Cursor at(line.text.substr(blank + 1));
  if (at.peek() != '{' || at.peek(1) == '"') return std::nullopt;
  const std::optional<Moment> time = parse_record_time(line.text.substr(0, blank));
  RecordBuilder fields;
  if (!time || !take_labels(at, line, fields)) return std::nullopt;
  fields.set_time(*time);
  fields.add("message", trim(at.rest()), line);
  return fields.take();
}

std::optional<Record> read_logfmt(const SourceLine& line) {
  if (contains(line.text, "msg=audit(")) return std::nullopt;  // a serial number, and no message
  RecordBuilder fields;
  std::string buffer;
  bool names_message = false;
  for (Cursor at(line.text); !at.is_at_end(); at.take_blanks()) {
    if (!starts_with_pair(at.rest())) return std::nullopt;
    const FieldMeaning meaning = meaning_of_field(at.take_while<is_key_letter>());
    at.skip(1);
    const bool is_message = meaning.role == FieldRole::Message;
    names_message |= is_message;
    const bool is_quoted = at.peek() == '"';
    const std::string_view rest = at.rest();
    std::string_view value = is_quoted ? take_json_token(at, buffer).text : at.take_while<is_visible>(rest.size());
    if (at.take(',') || !is_quoted) at.take_blanks();
    // A message with no quotes can only be the last field.
    if (is_message && !is_quoted && !at.is_at_end() && !starts_with_pair(at.rest())) {
      value = rest;
      at = Cursor("");
    }
    if (!is_message && !is_quoted && value.ends_with(',')) value.remove_suffix(1);
    fields.add(meaning, value, line);
  }
  return names_message && fields.is_convincing() ? std::optional(fields.take()) : std::nullopt;
}

}  // namespace

bool starts_with_pair(std::string_view text) {
  Cursor at(text);
  return !at.take_while<is_key_letter>().empty() && at.peek() == '=';
}

std::optional<Record> read_pair_record(const SourceLine& line) {
  if (Cursor(line.text).peek(10) == 'T' && is_digit(line.text.front())) return read_labelled_line(line);
  return starts_with_pair(line.text) ? read_logfmt(line) : std::nullopt;
}

bool add_labels(std::string_view text, const SourceLine& place, RecordBuilder& fields) {
  if (!text.starts_with('{') || !text.ends_with('}')) return false;
  RecordBuilder trial;
  Cursor at(text);
  if (!take_labels(at, place, trial) || !at.is_at_end()) return false;
  at = Cursor(text);
  return take_labels(at, place, fields);
}

}  // namespace ibwhy::text
