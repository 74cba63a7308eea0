#include "text/records/json_records.hpp"

#include <algorithm>
#include <utility>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "text/clean/launcher_prefixes.hpp"
#include "text/clean/message_starts.hpp"

namespace ibwhy::text {
namespace {

constexpr std::size_t kMostWaitingRecords = 20'000;
constexpr std::size_t kLongestKey = 256;

// However their keys are sorted, one of these comes before anything that quotes a log.
bool is_key_of_own_document(std::string_view key) {
  return key == "about" || key == "verdict" || key == "findings" || key == "gap_details";
}

// A launcher may cut a snapshot anywhere. Nothing else spells a space so.
bool is_piece_of_snapshot(std::string_view text) { return !contains(text, " ") && contains(text, "\\u0020"); }

}  // namespace

bool JsonRecords::may_start(std::string_view text) {
  Cursor at(text);
  if (at.peek() != '{' && at.peek() != '[') return false;
  while (at.take('[')) at.take_blanks();
  // Fluent Bit writes a record as [TIME, {FIELDS}].
  if (at.take_digits() && (!at.take('.') || at.take_digits()) && at.take(',')) at.take_blanks();
  if (at.take('{')) at.take_blanks();
  return (at.is_at_end() || at.peek() == '"' || at.peek() == '\n' || at.rest().starts_with("}]")) &&
         !is_piece_of_snapshot(text);
}

RecordForm::Step JsonRecords::read(const SourceLine& line, const RecordSink& sink) {
  place_ = line;
  ++lines_;
  Cursor at(line.text);
  for (JsonToken token = take_json_token(at, buffer_); token.kind != JsonToken::Kind::End;
       token = take_json_token(at, buffer_)) {
    if (!take(token)) {
      if (lines_ == 1) reset();
      return Step::NotMine;
    }
    if (token.kind == JsonToken::Kind::CutString) return Step::Last;
    if (finished_.size() >= kMostWaitingRecords) drain(sink);
  }
  return levels_.empty() ? Step::Last : Step::More;
}

bool JsonRecords::take(const JsonToken& token) {
  using enum JsonToken::Kind;
  const bool is_string = token.kind == String || token.kind == CutString;
  if (token.kind == Invalid) return false;
  if (token.kind == Open) return expected_ == Expected::Value && open_level(token.text == "{");
  // What was copied out of a larger document may end as its part of that did.
  if (levels_.empty()) return token.kind == Comma || token.kind == Close;
  if (token.kind == Close) {
    if (levels_.back().is_object != (token.text == "}")) return false;
    close_level();
  } else if (expected_ == Expected::Comma) {
    expected_ = levels_.back().is_object ? Expected::Key : Expected::Value;
    return token.kind == Comma;
  } else if (expected_ == Expected::Colon) {
    expected_ = Expected::Value;
    return token.kind == Colon;
  } else if (expected_ == Expected::Key) {
    if (is_string) take_key(token.text);
    return is_string;
  } else if (token.kind == Comma || token.kind == Colon) {
    return false;
  } else {
    expected_ = Expected::Comma;
    if (token.kind != Constant && !is_own_) take_value(token);
  }
  return true;
}

bool JsonRecords::open_level(bool is_object) {
  if (levels_.size() >= limits::kMarkupDepth) return false;
  // In [TIME, {FIELDS}], the fields are the pair's own.
  const bool is_in_pair =
      !levels_.empty() && !levels_.back().is_object && levels_.back().is_element && elements_.back().starts_with_time;
  const bool is_element = levels_.empty() || (!levels_.back().is_object && !is_in_pair);
  if (is_element) {
    // util-linux calls its array "dmesg", and gives uptimes in it.
    const bool is_dmesg = !levels_.empty() && path() == ".dmesg";
    elements_.push_back({.first_inner = finished_.size(), .path_start = path_.size(), .is_from_dmesg = is_dmesg});
  }
  levels_.push_back({is_object, is_element, path_.size()});
  expected_ = is_object ? Expected::Key : Expected::Value;
  return true;
}

void JsonRecords::close_level() {
  const Level level = levels_.back();
  levels_.pop_back();
  path_.resize(level.path_size);
  if (!list_.empty()) add_field(std::exchange(list_, {}));
  if (level.is_element) close_element();
  expected_ = levels_.empty() ? Expected::Value : Expected::Comma;
}

void JsonRecords::close_element() {
  Element element = std::move(elements_.back());
  elements_.pop_back();
  for (std::size_t inner = element.first_inner; inner < finished_.size(); ++inner)
    finished_[inner].inherit(element.fields);
  if (element.fields.has_message() || (elements_.empty() && element.fields.has_remarks())) {
    finished_.push_back(std::move(element.fields));
  } else if (!elements_.empty()) {
    elements_.back().fields.absorb(element.fields);
  }
}

void JsonRecords::take_key(std::string_view key) {
  if (levels_.size() == 1 && is_key_of_own_document(key)) is_own_ = true;
  path_.resize(levels_.back().path_size);
  path_.append(".").append(key.substr(0, kLongestKey));
  expected_ = Expected::Colon;
}

void JsonRecords::take_value(const JsonToken& token) {
  const Level& level = levels_.back();
  const bool is_number = token.kind == JsonToken::Kind::Number;
  if (!level.is_object && level.is_element) return take_unnamed_value(token);
  const bool is_message = (is_number || !level.is_object) && meaning_of_field(path()).role == FieldRole::Message;
  if (!is_message) return add_field(token.text);
  if (level.is_object) return;  // as in "line": 12
  // The journal gives a message that holds a control byte as a list of numbers.
  if (is_number) return list_.push_back(static_cast<char>(parse_number(token.text).value_or(' ')));
  list_.append(token.text).append("\n");
}

void JsonRecords::add_field(std::string_view value) {
  Element& element = elements_.back();
  if (path() == ".key" || path() == ".field") element.key = value.substr(0, kLongestKey);
  if (!element.key.empty() && path().starts_with(".value") && elements_.size() > 1)
    return elements_[elements_.size() - 2].fields.add(element.key, value, place_);
  if (element.is_from_dmesg && path() == ".time") {
    if (const auto uptime = parse_real(value)) element.fields.set_time({Clock::Uptime, *uptime});
    element.fields.add("program", "kernel", place_);
  }
  const FieldMeaning meaning = meaning_of_field(path());
  is_log_ |= levels_.size() == 1 && meaning.role == FieldRole::Message && meaning.rank >= kPlainRank;
  element.fields.add(meaning, value, place_);
}

// Loki writes a record as [TIME, LINE], and a database's row may have a host between the two.
void JsonRecords::take_unnamed_value(const JsonToken& token) {
  RecordBuilder& fields = elements_.back().fields;
  if (const auto time = fields.has_time() ? std::nullopt : parse_record_time(token.text)) {
    elements_.back().starts_with_time = true;
    return fields.set_time(*time);
  }
  if (!fields.has_time() && starts_message(token.text))  // one of a list of lines
    return finished_.emplace_back().add("message", token.text, place_);
  if (token.kind == JsonToken::Kind::Number || parse_real(token.text)) return;
  if (fields.has_time() && looks_like_host(token.text)) return fields.add("host", token.text, place_);
  fields.add({fields.has_time() ? FieldRole::Message : FieldRole::Other, is_sentence(token.text) ? kPlainRank : 2},
             token.text, place_);
}

void JsonRecords::drain(const RecordSink& sink) {
  for (auto element = elements_.rbegin(); element != elements_.rend(); ++element) {
    for (std::size_t inner = std::exchange(element->first_inner, 0); inner < finished_.size(); ++inner)
      finished_[inner].inherit(element->fields);
    if (RecordBuilder remarks; element->fields.has_remarks() && !element->fields.has_message()) {
      remarks.absorb(element->fields);
      finished_.push_back(std::move(remarks));
    }
  }
  is_log_ = !is_own_ && (is_log_ || std::ranges::any_of(finished_, &RecordBuilder::is_convincing));
  for (std::size_t index = 0; is_log_ && index < finished_.size(); ++index) {
    Record record = finished_[index].take();
    record.shares_its_line = finished_.size() > lines_;
    if (record.shares_its_line) record.turn = static_cast<std::uint32_t>(index);
    sink(std::move(record));
  }
  finished_.clear();
}

void JsonRecords::close(const RecordSink& sink) {
  while (!levels_.empty()) close_level();
  drain(sink);
  reset();
}

void JsonRecords::reset() {
  levels_.clear();
  elements_.clear();
  finished_.clear();
  path_.clear();
  list_.clear();
  expected_ = Expected::Value;
  lines_ = 0;
  is_log_ = is_own_ = false;
}

}  // namespace ibwhy::text
