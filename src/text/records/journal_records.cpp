#include "text/records/journal_records.hpp"

#include <utility>

#include "base/strings.hpp"
#include "text/clean/stamps.hpp"

namespace ibwhy::text {
namespace {

constexpr std::string_view kMessageField = "MESSAGE";
constexpr std::size_t kSizeBytes = 8;

constexpr bool is_field_letter(char letter) { return is_upper(letter) || is_digit(letter) || letter == '_'; }

// Of "NAME=value".
std::string_view journal_field_in(std::string_view text) {
  Cursor at(text);
  const std::string_view name = is_digit(at.peek()) ? "" : at.take_while<is_field_letter>();
  return at.peek() == '=' ? name : "";
}

bool is_field_name(std::string_view text) {
  Cursor at(text);
  return !at.take_while<is_field_letter>().empty() && at.is_at_end();
}

// "Mon 2024-03-04 02:17:03.250000 CET [s=4f1c;i=9a;...]".
std::optional<Moment> time_in_verbose_heading(std::string_view text) {
  Cursor at(text);
  const auto time = at.peek(3) == ' ' && at.peek(8) == '-' ? take_numeric_stamp(at) : std::nullopt;
  return time && at.take(" [s=") ? time : std::nullopt;
}

}  // namespace

bool JournalRecords::may_start(std::string_view text) {
  if (time_in_verbose_heading(text)) return true;
  const std::string_view name = journal_field_in(text);
  return name.starts_with('_') || name.starts_with("SYSLOG_") || name == kMessageField || name == "PRIORITY";
}

// Also where grep has left out the blank lines.
bool JournalRecords::starts_next_record(std::string_view name) const {
  return name == first_name_ || name == "__CURSOR" || (name == kMessageField && has_message_);
}

RecordForm::Step JournalRecords::read(const SourceLine& line, const RecordSink& /*sink*/) {
  const bool is_first = !std::exchange(has_started_, true);
  if (const auto time = time_in_verbose_heading(line.text)) {
    if (is_first) fields_.set_time(*time);
    return is_first ? Step::More : Step::NotMine;
  }
  if (extend_field(line)) return Step::More;
  if (line.text.empty()) return Step::Last;
  const bool is_binary = is_field_name(line.text);
  const std::string_view name = is_binary ? line.text : journal_field_in(line.text);
  if (name.empty() || (!is_first && starts_next_record(name))) return Step::NotMine;
  end_field();
  if (is_first) first_name_ = name;
  has_message_ |= name == kMessageField;
  name_ = name;
  value_ = is_binary ? "" : line.text.substr(name.size() + 1);
  place_ = line;
  is_binary_ = awaits_size_ = is_binary;
  return Step::More;
}

// The verbose form indents the later lines of a value. The export gives such a value as its name on a line of its own,
// its size in eight bytes, and its text. Line ends among those eight make the size useless here.
bool JournalRecords::extend_field(const SourceLine& line) {
  if (name_.empty()) return false;
  std::string_view text = line.text;
  if (awaits_size_) {
    const std::size_t last_zero = text.substr(0, kSizeBytes).rfind('\0');
    awaits_size_ = last_zero == std::string_view::npos && text.size() <= 2;
    if (!awaits_size_) value_ = text.substr(last_zero + 1);
    return true;
  }
  const std::size_t margin = is_binary_ ? place_.indent : place_.indent + name_.size() + 1;
  const bool is_next_field = line.indent == place_.indent && (text == kMessageField || !journal_field_in(text).empty());
  if (is_binary_ ? is_next_field : line.indent < margin) return false;
  value_.append("\n").append(line.indent - std::min(margin, line.indent), ' ').append(text);
  return true;
}

void JournalRecords::end_field() {
  if (name_ == "_TRANSPORT" && value_ == "kernel") fields_.add("program", value_, place_);
  if (!name_.empty()) fields_.add(name_, value_, place_);
  name_.clear();
}

void JournalRecords::close(const RecordSink& sink) {
  end_field();
  Record record = fields_.take();
  if (has_message_) sink(std::move(record));
  first_name_.clear();
  has_started_ = has_message_ = is_binary_ = awaits_size_ = false;
}

}  // namespace ibwhy::text
