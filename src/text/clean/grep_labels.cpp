#include "text/clean/grep_labels.hpp"

#include <algorithm>
#include <array>

#include "base/strings.hpp"
#include "text/clean/launcher_prefixes.hpp"
#include "text/clean/library_prefixes.hpp"
#include "text/clean/log_prefixes.hpp"
#include "text/clean/scrub.hpp"
#include "text/clean/stamps.hpp"

namespace ibwhy::text {
namespace {

constexpr std::size_t kLongestPath = 512;
constexpr int kConvincingLabels = 3;

constexpr bool is_path_letter(char letter) {
  return is_name_letter(letter) || letter == '/' || letter == '\\' || letter == '~' || letter == '+' || letter == '@' ||
         letter == '=' || static_cast<unsigned char>(letter) >= 0x80;
}

template <std::size_t kCount>
bool ends_with_any(std::string_view text, const std::array<std::string_view, kCount>& ends) {
  return std::ranges::any_of(ends, [&](std::string_view end) { return text.ends_with(end); });
}

// Also once logrotate has numbered, dated or packed it.
bool is_named_like_log(std::string_view path) {
  constexpr std::array<std::string_view, 4> kPacked{".gz", ".xz", ".zst", ".bz2"};
  constexpr std::array<std::string_view, 13> kEnds{".csv",  ".tsv",    ".log",   ".out",   ".err",
                                                   ".txt",  ".json",   ".jsonl", "syslog", "messages",
                                                   "dmesg", ".stdout", ".stderr"};
  if (ends_with_any(path, kPacked)) path = path.substr(0, path.rfind('.'));
  const std::string_view stem = path.substr(0, path.find_last_not_of("0123456789") + 1);
  if (stem.size() + 3 <= path.size() && (stem.ends_with(".o") || stem.ends_with(".e"))) return true;  // as PBS has it
  if (stem.size() < path.size() && (stem.ends_with('.') || stem.ends_with('-'))) path = stem.substr(0, stem.size() - 1);
  return ends_with_any(path, kEnds);
}

// The number in "12:" or "12-". Not the start of a date or of a PCI address.
std::optional<std::int64_t> take_number_label(Cursor& cursor, char mark) {
  Cursor at = cursor;
  if (Cursor date = at; at.peek() == '0' || take_numeric_stamp(date)) return std::nullopt;
  const auto number = at.take_number(1, 12);
  if (!number || !at.take(mark)) return std::nullopt;
  cursor = at;
  return number;
}

// A host's name may hold dashes, so behind one only a prefix that starts otherwise is proof.
bool proves_context_label(std::string_view rest) {
  if (starts_unmistakable_log_prefix(rest) || rest.starts_with("{\"")) return true;
  const LibraryPrefix library = read_library_prefix(rest);
  return library.time ? library.is_unmistakable : rest.starts_with('[') && !library.host.empty();
}

bool proves_label(Cursor at) {
  if (Cursor task = at; (task.take_blanks() || is_digit(task.peek())) && task.take_digits() && task.take(": "))
    at = task;
  at.take("kernel: ");
  if (Cursor rank = at; rank.take("[rank") && rank.take_digits() && rank.take("]:")) return true;
  return proves_context_label(at.rest()) || starts_with_pci_device(at.rest()) ||
         !read_library_prefix(at.rest()).host.empty();
}

struct MatchLabel {
  std::string_view file;
  std::optional<std::int64_t> number;
  std::string_view rest;
};

// What a line would be made of, if it started with a file's name.
std::optional<MatchLabel> as_match_label(std::string_view text) {
  Cursor at(text);
  MatchLabel label{.file = at.take_while<is_path_letter>(kLongestPath)};
  if (!at.take(':') || !may_be_searched_file(label.file)) return std::nullopt;
  label.number = take_number_label(at, ':');
  label.rest = at.rest();
  return label;
}

// "-12-".
bool is_context_mark(std::string_view text) {
  Cursor at(text);
  return at.take('-') && take_number_label(at, '-');
}

bool is_all_digits(std::string_view text) { return std::ranges::all_of(text, is_digit); }
bool starts_blank(std::string_view text) { return text.empty() || is_blank(text.front()); }

// Follows the lines that have one label. No program labels its indented lines too, or numbers them.
class LabelRun {
 public:
  bool is_convincing_with(const MatchLabel& label) {
    if (label.file.starts_with(file_) && is_context_mark(label.file.substr(file_.size()))) return false;
    if (label.file != file_) *this = {};
    file_ = label.file;
    has_indented_ |= !label.rest.empty() && starts_blank(label.rest);
    has_flush_ |= !starts_blank(label.rest);
    is_numbered_ = is_numbered_ && label.number > number_;
    number_ = label.number;
    return ++lines_ >= kConvincingLabels && has_flush_ && (has_indented_ || (is_numbered_ && contains(file_, "/")));
  }

 private:
  std::string_view file_;
  std::optional<std::int64_t> number_;
  int lines_ = 0;
  bool has_indented_ = false;
  bool has_flush_ = false;
  bool is_numbered_ = true;
};

}  // namespace

bool may_be_searched_file(std::string_view path) {
  constexpr std::array<std::string_view, 9> kSources{".c", ".cc", ".cpp", ".cu", ".h", ".hpp", ".py", ".go", ".rs"};
  return !path.empty() && !ends_with_any(path, kSources) && !contains(path, "sys/class/") && !contains(path, "/sys/");
}

bool is_path_of_log(std::string_view text) {
  return std::ranges::all_of(text, is_path_letter) && contains(text, ".") && is_named_like_log(text);
}

GrepLabels::GrepLabels(std::string_view start_of_input) {
  std::vector<std::string_view> lines = split(start_of_input, '\n');
  for (std::string_view& line : lines) line = without_quoting(line);
  std::erase_if(lines, [](std::string_view line) { return line.empty() || line == "--"; });
  learn_files(lines);
  learn_numbers(lines);
}

void GrepLabels::learn_files(const std::vector<std::string_view>& lines) {
  LabelRun run;
  for (const std::string_view line : lines) {
    const std::optional<MatchLabel> label = as_match_label(line);
    if (!label || is_all_digits(label->file) || read_library_prefix(line).size > 0) continue;
    // "Error" may stand before a prefix once, and start a message the next time.
    if (label->file.find_first_of("/.0123456789") == std::string_view::npos && !is_named_like_log(label->file))
      continue;
    const bool is_file = run.is_convincing_with(*label) || size_of_matching_file(line) > 0;
    if (!is_file || size_of_file(line) < size_of_matching_file(line)) continue;
    if (!files_.contains(label->file)) files_.emplace(label->file);
    numbers_follow_files_ |= label->number && !starts_blank(label->rest);
  }
}

// srun's labels have a blank after them, and times and addresses go on with a digit.
void GrepLabels::learn_numbers(const std::vector<std::string_view>& lines) {
  std::size_t rising = 0;
  std::size_t telling = 0;
  std::int64_t last = 0;
  for (const std::string_view line : lines) {
    Cursor at(line);
    auto number = take_number_label(at, ':');
    const bool is_match = number.has_value();
    if (!is_match) number = take_number_label(at, '-');
    if (!number) continue;
    rising += *number > last ? 1 : 0;
    telling += is_match && !at.is_at_word_end() && (!is_digit(at.peek()) || proves_label(at)) ? 1 : 0;
    last = *number;
  }
  numbers_every_line_ = telling > 0 && rising >= 2 && 4 * rising >= 3 * lines.size();
}

bool GrepLabels::may_be_in(std::string_view host) const {
  const bool may_have_label = are_present() || host.find('.') != std::string_view::npos;
  return may_have_label && host.find('-') != std::string_view::npos;
}

// With a blank after it, it may be srun's label.
bool GrepLabels::take_line_number(Cursor& cursor, char mark) const {
  Cursor at = cursor;
  if (!take_number_label(at, mark) || (mark == ':' && is_blank(at.peek()) && !numbers_follow_files_)) return false;
  cursor = at;
  return true;
}

std::size_t GrepLabels::size_of_matching_file(std::string_view text) const {
  const std::optional<MatchLabel> label = as_match_label(text);
  if (!label) return 0;
  // Not "a.out: not found", nor "a.out:1204 terminated".
  Cursor date(label->rest);
  const bool starts_text =
      label->number || (!starts_blank(label->rest) && !is_digit(label->rest.front())) || take_numeric_stamp(date);
  const bool is_file = files_.contains(label->file) || (starts_text && is_named_like_log(label->file)) ||
                       proves_label(Cursor(label->rest));
  return is_file ? label->file.size() : 0;
}

std::size_t GrepLabels::size_of_context_file(std::string_view text) const {
  const std::string_view word = Cursor(text).take_while<is_path_letter>(kLongestPath);
  std::size_t known = 0;
  std::size_t proven = 0;
  std::size_t named = 0;
  for (std::size_t dash = word.find('-', 1); dash != std::string_view::npos; dash = word.find('-', dash + 1)) {
    const std::string_view path = word.substr(0, dash);
    Cursor rest(text.substr(dash + 1));
    const bool has_number = take_number_label(rest, '-').has_value();
    if (files_.contains(path)) known = dash;
    if (proven == 0 && proves_context_label(rest.rest())) proven = dash;
    if (named == 0 && has_number && is_named_like_log(path)) named = dash;
  }
  if (known > 0) return known;
  return proven > 0 ? proven : named;
}

// A line of context may go on with a word and a colon.
std::size_t GrepLabels::size_of_file(std::string_view text) const {
  const std::size_t matching = size_of_matching_file(text);
  if (matching > 0 && files_.contains(text.substr(0, matching))) return matching;
  const std::size_t context = size_of_context_file(text);
  const bool is_known_context = context < matching && files_.contains(text.substr(0, context));
  return matching == 0 || (is_known_context && is_context_mark(text.substr(context))) ? context : matching;
}

bool GrepLabels::take(Cursor& cursor, Line& line) const {
  if (numbers_every_line_ && (take_number_label(cursor, ':') || take_number_label(cursor, '-'))) return true;
  const std::size_t size = size_of_file(cursor.rest());
  if (size == 0) return false;
  const std::string_view file = cursor.rest().substr(0, size);
  if (!is_all_digits(file)) line.file = file;
  const char mark = cursor.peek(size);
  cursor.skip(size + 1);
  take_line_number(cursor, mark);
  return true;
}

}  // namespace ibwhy::text
