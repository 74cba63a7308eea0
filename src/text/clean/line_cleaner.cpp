#include "text/clean/line_cleaner.hpp"

#include <algorithm>
#include <utility>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "text/clean/journal.hpp"
#include "text/clean/library_prefixes.hpp"
#include "text/clean/log_prefixes.hpp"
#include "text/clean/scrub.hpp"
#include "text/clean/stamps.hpp"
#include "text/wraps/unwrap.hpp"

namespace ibwhy::text {
namespace {

constexpr std::size_t kLongestPrefix = 120;         // a date with its zone, a full host name and a program's tag
constexpr std::size_t kLongestMendedLine = 16384;   // bounds the work where every line seems to go on
constexpr std::size_t kLongestOrdinaryLine = 1000;  // about all that the kernel or syslog puts in one message
constexpr std::size_t kNone = std::string_view::npos;
constexpr std::string_view kOpenSmError = "ERR";

bool starts_message(std::string_view text) {
  return starts_unmistakable_log_prefix(text) || read_library_prefix(text).is_unmistakable;
}

bool holds_json(std::string_view text) {
  return contains(text, "\":\"") || contains(text, "\": \"") || contains(text, "\" : \"");
}

// Where the next message starts in a line that holds several.
std::size_t find_message_start(std::string_view text, std::size_t from) {
  for (std::size_t at = std::max<std::size_t>(from, 1); at < text.size(); ++at) {
    const bool starts_word = is_blank(text[at - 1]) && is_alphanumeric(text[at]);
    if ((starts_word || text[at] == '[') && starts_message(text.substr(at, 2 * kLongestPrefix))) return at;
  }
  return kNone;
}

// Whether one of the last few words could be the first of a time. `is_cut_prefix` decides, given the next line.
bool may_end_inside_prefix(std::string_view text) {
  constexpr int kMostWordsInPrefix = 7;  // weekday, month, day, time, year, host and tag
  if (text.ends_with(kOpenSmError) || text.ends_with('[') || (text.ends_with(']') && text.find('.') != kNone))
    return true;
  for (int words = 0; words < kMostWordsInPrefix && !text.empty(); ++words) {
    const std::size_t blank = text.rfind(' ');
    std::string_view word = text.substr(blank + 1);
    if (word.starts_with('[')) word.remove_prefix(1);
    if (is_month_name(word) || is_weekday_name(word) || (word.size() >= 10 && word[4] == '-' && word[7] == '-'))
      return true;
    text = trim(text.substr(0, blank == kNone ? 0 : blank));
  }
  return false;
}

// OpenSM's "ERR 3113:". At the start of a line, the code would pass for srun's label.
bool is_cut_error_code(std::string_view before, Cursor after) {
  return before.ends_with(kOpenSmError) && after.take_blanks() && after.take_while<is_hex_digit>().size() == 4 &&
         after.take(':');
}

// Whether a log's prefix starts in the first `size` bytes of `joined`, and its message only after them.
bool is_cut_prefix(std::string_view joined, std::size_t size) {
  if (is_cut_error_code(joined.substr(0, size), Cursor(joined.substr(size)))) return true;
  for (std::size_t at = size - std::min(size, kLongestPrefix); at < size; ++at) {
    if (at > 0 && !is_blank(joined[at - 1])) continue;
    const std::string_view text = joined.substr(at);
    if (!starts_message(text)) continue;
    Cursor cursor(text);
    Line line;
    take_log_prefixes(cursor, line);
    if (joined.size() - cursor.rest().size() + read_library_prefix(cursor.rest()).size >= size) return true;
  }
  return false;
}

std::string_view without_blanks_at_end(std::string_view text) {
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// A container's runtime stamps every line of output, whatever it is.
void take_runtime_stamp(Cursor& cursor, Line& line) {
  Cursor at = cursor;
  const auto time = at.peek(10) == 'T' ? take_numeric_stamp(at) : std::nullopt;
  at.take(':');
  if (!time || !at.is_at_word_end()) return;
  at.take_blanks();
  if (at.take("stdout F") || at.take("stderr F")) at.take_blanks();
  line.time = time;
  cursor = at;
}

}  // namespace

LineCleaner::LineCleaner(std::string_view start_of_input, Sink sink)
    : sink_(std::move(sink)),
      launchers_(start_of_input),
      ufm_export_(start_of_input,
                  [this](std::string_view event, std::uint64_t line) {
                    release_held();
                    split_into_messages(scrubbed(event, scrubbed_), {.number = line, .next_starts_alike = true});
                  }),
      is_quoted_printable_(looks_quoted_printable(start_of_input)) {}

std::vector<std::string> LineCleaner::anchors() { return HostBlocks::anchors(); }

void LineCleaner::feed(const RawLine& raw) {
  if (raw.bytes == kVacatedRow) return;
  RawLine line = raw;
  while (line.bytes.ends_with('\r')) line.bytes.remove_suffix(1);
  if (!is_quoted_printable_) return split_at_carriage_returns(line);
  if (!soft_broken_line_.empty() && starts_unmistakable_log_prefix(without_quoting(line.bytes))) flush();
  if (soft_broken_line_.empty()) soft_broken_number_ = line.number;
  // A reply may have quoted the rest of the line.
  if (!soft_broken_line_.empty() && line.bytes.starts_with('>')) line.bytes = without_quoting(line.bytes);
  soft_broken_line_ += line.bytes;
  if (ends_in_soft_break(line.bytes) && soft_broken_line_.size() < kLongestMendedLine)
    return soft_broken_line_.pop_back();
  release_soft_broken();
}

void LineCleaner::release_soft_broken() {
  split_at_carriage_returns({with_printable_quotes_decoded(std::exchange(soft_broken_line_, {})), soft_broken_number_});
}

void LineCleaner::flush() {
  if (!soft_broken_line_.empty()) release_soft_broken();
  release_held();
}

void LineCleaner::finish() {
  flush();
  ufm_export_.finish();
}

// Progress bars, and old Macs, end their lines so.
void LineCleaner::split_at_carriage_returns(const RawLine& raw) {
  RawLine rest = raw;
  for (std::size_t end = rest.bytes.find('\r'); end != kNone; end = rest.bytes.find('\r')) {
    clean({rest.bytes.substr(0, end), raw.number});
    rest.bytes.remove_prefix(end + 1);
  }
  clean(rest);
}

void LineCleaner::clean(RawLine raw) {
  const std::string_view unquoted = without_quoting(raw.bytes);
  raw.indent = static_cast<std::size_t>(unquoted.data() - raw.bytes.data());
  raw.quote_depth = static_cast<std::size_t>(std::ranges::count(raw.bytes.substr(0, raw.indent), '>'));
  if (ufm_export_.read(unquoted, raw.number)) return;
  if (unquoted.starts_with('{')) {
    release_held();
    if (emit_journal_entry(unquoted, {.number = raw.number})) return;
  }
  const std::string_view text = without_quoting(scrubbed(unquoted, scrubbed_));
  if (blocks_.read(text) || blocks_.is_in_heading()) {
    release_held();
    Line heading{.text = text, .number = raw.number, .quote_depth = raw.quote_depth};
    return sink_(heading);
  }
  if (!raw.next_starts_alike || !held_line_.empty()) return mend_prefix(text, raw);
  split_into_messages(text, raw);
}

void LineCleaner::mend_prefix(std::string_view text, const RawLine& raw) {
  if (!held_line_.empty() && !text.empty() && held_line_.size() < kLongestMendedLine && !starts_message(text)) {
    const std::size_t size = held_line_.size();
    held_line_.append(" ").append(text);
    if (is_cut_prefix(held_line_, size)) {
      if (!may_end_inside_prefix(held_line_)) release_held();
      return;
    }
    held_line_.resize(size);
  }
  release_held();
  if (!may_end_inside_prefix(text)) return split_into_messages(text, raw);
  held_line_ = text;
  held_place_ = {.number = raw.number, .indent = raw.indent, .quote_depth = raw.quote_depth};
}

void LineCleaner::release_held() {
  if (held_line_.empty()) return;
  split_into_messages(held_line_, held_place_);
  held_line_.clear();
}

void LineCleaner::split_into_messages(std::string_view text, const RawLine& raw) {
  // JSON, such as a snapshot, may quote log lines.
  const bool may_be_flattened = (!raw.next_starts_alike || text.size() > kLongestOrdinaryLine) && !holds_json(text);
  Line outer{.number = raw.number, .indent = raw.indent, .quote_depth = raw.quote_depth};
  do {
    Line line = outer;
    const std::size_t message = read_prefixes(text, line);
    if (!may_be_flattened && line.text.starts_with('{') && emit_journal_entry(line.text, line)) return;
    const std::size_t next = may_be_flattened ? find_message_start(line.text, message) : kNone;
    text = next == kNone ? "" : line.text.substr(next);
    line.text = without_blanks_at_end(line.text.substr(0, next));
    line.is_whole = line.has_log_prefix && raw.next_starts_alike && next == kNone;
    outer.task = line.task;
    emit(line);
  } while (!text.empty());
}

// Returns the size of the library's prefix, which stays in the text.
std::size_t LineCleaner::read_prefixes(std::string_view text, Line& line) const {
  Cursor cursor(text);
  if (!take_log_prefixes(cursor, line)) {
    take_runtime_stamp(cursor, line);
    launchers_.take(cursor, line);
    if (Line logged = line; cursor.rest().size() < text.size()) {
      logged.label = {};
      if (take_log_prefixes(cursor, logged)) line = logged;
    }
  }
  line.text = cursor.rest();
  if (line.program == "kernel") return 0;
  const LibraryPrefix library = read_library_prefix(line.text);
  if (!line.time) line.time = library.time;
  if (line.host.empty()) line.host = library.host;
  line.library_host = library.host;
  line.has_log_prefix |= library.size > 0;
  return library.size;
}

bool LineCleaner::emit_journal_entry(std::string_view json, Line outer) {
  const std::optional<JournalEntry> entry = parse_journal_entry(json);
  if (!entry) return false;
  if (!entry->host.empty()) outer.host = entry->host;
  outer.program = entry->program;
  outer.label = entry->program == "kernel" ? "" : outer.program;
  outer.time = entry->time;
  outer.has_log_prefix = true;
  std::string buffer;
  const std::vector<std::string_view> lines = split(entry->message, '\n');
  for (const std::string_view text : lines) {
    Line line = outer;
    line.text = trim(scrubbed(text, buffer));
    line.is_whole = lines.size() == 1;
    emit(line);
    outer.has_log_prefix = false;
  }
  return true;
}

void LineCleaner::emit(Line& line) {
  line.prompt = blocks_.prompt();
  if (blocks_.hosts().empty() || !line.host.empty()) return sink_(line);
  for (const std::string& host : blocks_.hosts()) {
    if (&host != &blocks_.hosts().front() && ++copies_ > limits::kCopiedLines) {
      has_dropped_copies_ = true;
      return;
    }
    line.host = host;
    sink_(line);
  }
}

}  // namespace ibwhy::text
