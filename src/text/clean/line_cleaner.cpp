#include "text/clean/line_cleaner.hpp"

#include <algorithm>
#include <utility>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "text/clean/library_prefixes.hpp"
#include "text/clean/log_prefixes.hpp"
#include "text/clean/message_starts.hpp"
#include "text/clean/scrub.hpp"
#include "text/clean/stamps.hpp"
#include "text/wraps/unwrap.hpp"

namespace ibwhy::text {
namespace {

constexpr std::size_t kLongestPrefix = 120;        // a date with its zone, a full host name and a program's tag
constexpr std::size_t kLongestMendedLine = 16384;  // bounds the work where every line seems to go on
constexpr std::size_t kNone = std::string_view::npos;
constexpr std::string_view kOpenSmError = "ERR";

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

}  // namespace

LineCleaner::LineCleaner(std::string_view start_of_input, Sink sink)
    : LineCleaner(start_of_input, Margins(start_of_input), std::move(sink)) {}

LineCleaner::LineCleaner(std::string_view start_with_margins, const Margins& margins, Sink sink)
    : LineCleaner(margins, margins.taken_from_all(start_with_margins), std::move(sink)) {}

LineCleaner::LineCleaner(const Margins& margins, const std::string& start_of_input, Sink sink)
    : sink_(std::move(sink)),
      margins_(margins),
      unwrapper_(start_of_input, [this](Line& line) { emit(line); }),
      records_(
          start_of_input, unwrapper_.grep(),
          [this](Record&& record) {
            release_held();
            unwrapper_.read(record);
          },
          [this](const SourceLine& line) { clean_text(line); }),
      ufm_export_(start_of_input,
                  [this](std::string_view event, std::uint64_t line) {
                    release_held();
                    unwrapper_.read({.text = scrubbed(event, scrubbed_), .number = line, .next_starts_alike = true});
                  }),
      is_quoted_printable_(looks_quoted_printable(start_of_input)) {}

std::vector<std::string> LineCleaner::anchors() {
  std::vector<std::string> words = HostBlocks::anchors();
  // A record may have many lines between its start and its message.
  words.insert(words.end(), {"__CURSOR=", "__REALTIME_TIMESTAMP=", "{\n ", "{\n\t"});
  return words;
}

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
  records_.flush();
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

void LineCleaner::clean(const RawLine& raw) {
  std::string_view bytes = raw.bytes;
  const std::optional<Moment> time = margins_.take(bytes);
  SourceLine line{.text = without_quoting(bytes), .number = raw.number, .time = time};
  line.indent = static_cast<std::size_t>(line.text.data() - bytes.data());
  line.quote_depth = static_cast<std::size_t>(std::ranges::count(bytes.substr(0, line.indent), '>'));
  line.next_starts_alike = raw.next_starts_alike;
  if (!ufm_export_.read(line.text, line.number)) records_.read(line);
}

void LineCleaner::clean_text(SourceLine line) {
  if (line.text.starts_with('{')) release_held();
  line.text = without_quoting(scrubbed(line.text, scrubbed_));
  if (blocks_.read(line.text) || blocks_.is_in_heading()) {
    release_held();
    Line heading{.text = line.text, .number = line.number, .quote_depth = line.quote_depth};
    return sink_(heading);
  }
  if (!line.next_starts_alike || !held_line_.empty()) return mend_prefix(line);
  unwrapper_.read(line);
}

void LineCleaner::mend_prefix(const SourceLine& line) {
  const std::string_view text = line.text;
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
  if (!may_end_inside_prefix(text)) return unwrapper_.read(line);
  held_line_ = text;
  held_place_ = {.number = line.number, .indent = line.indent, .quote_depth = line.quote_depth, .time = line.time};
}

void LineCleaner::release_held() {
  if (held_line_.empty()) return;
  held_place_.text = held_line_;
  unwrapper_.read(held_place_);
  held_line_.clear();
}

void LineCleaner::emit(Line& line) {
  line.prompt = blocks_.prompt();
  if (line.file.empty()) line.file = blocks_.file();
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
