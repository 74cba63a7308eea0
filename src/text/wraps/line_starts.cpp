#include "text/wraps/line_starts.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "text/clean/library_prefixes.hpp"
#include "text/clean/log_prefixes.hpp"
#include "text/clean/prompts.hpp"

namespace ibwhy::text {
namespace {

constexpr std::size_t kOpeningLetters = 7;  // a word or two: fewer would often agree by chance

std::string opening_of(const Row& row) { return shape_of(row.bytes.substr(0, row.margin + kOpeningLetters)); }

// As a launcher gives to every line.
bool have_one_label(const Row& one, const Row& other) {
  const std::string_view label = Cursor(one.words()).take_word();
  return label.ends_with(':') && one.margin == other.margin &&
         shape_of(label) == shape_of(Cursor(other.words()).take_word());
}

// After a blank it may be the second prefix of one line, and to join there does no harm.
bool starts_with_prefix(const Row& above, const Row& row) {
  return !above.bytes.ends_with(' ') &&
         (starts_unmistakable_log_prefix(row.words()) || read_library_prefix(row.words()).is_unmistakable);
}

// Its punctuation, with one mark for each run of equal ones.
std::string skeleton_of(std::string_view text) {
  std::string skeleton;
  char last = ' ';
  for (const char letter : text) {
    const char mark = is_blank(letter) ? ' ' : letter;
    if (!is_alphanumeric(letter) && letter != '_' && mark != last) skeleton += mark;
    last = mark;
  }
  return skeleton;
}

// Where a word starts after several blanks, or ends before them.
bool is_edge_of_column(std::string_view row, std::size_t at) {
  return (row[at] != ' ' && row.substr(0, at).ends_with("  ")) ||
         (row[at - 1] != ' ' && row.substr(at).starts_with("  "));
}

bool are_in_one_table(std::string_view one, std::string_view other) {
  constexpr int kTellingEdges = 2;
  int edges = 0;
  for (std::size_t at = 1; at < std::min(one.size(), other.size()); ++at)
    edges += is_edge_of_column(one, at) && is_edge_of_column(other, at) ? 1 : 0;
  return edges >= kTellingEdges;
}

bool have_as_many_cells(std::string_view one, std::string_view other) {
  constexpr std::ptrdiff_t kFewestSeparators = 3;
  return std::ranges::any_of(std::string_view(",;\t|"), [&](char separator) {
    const std::ptrdiff_t count = std::ranges::count(one, separator);
    const bool is_of_prose_or_json = separator == ',' && (contains(one, ", ") || contains(one, "\":"));
    return count >= kFewestSeparators && count == std::ranges::count(other, separator) && !is_of_prose_or_json;
  });
}

// As two rows of a table are, or two labels with their values.
bool are_laid_out_alike(const Row& one, const Row& other) {
  constexpr std::size_t kShortestLabel = 8;
  constexpr std::size_t kShortestSkeleton = 3;
  // The rest of a wrapped row may have such columns too, but it is shorter.
  const bool have_one_length = one.bytes.size() <= other.bytes.size() + 1;
  if (have_one_length && are_in_one_table(one.bytes.substr(one.quoting), other.bytes.substr(other.quoting)))
    return true;
  if (one.margin != other.margin) return false;
  if (have_as_many_cells(one.words(), other.words())) return true;
  for (const std::string_view mark : {" : ", ":..", " = "}) {
    const std::size_t at = one.words().find(mark);
    if (at != std::string_view::npos && at >= kShortestLabel && at == other.words().find(mark)) return true;
  }
  const std::string skeleton = skeleton_of(one.words());
  return skeleton.size() >= kShortestSkeleton && skeleton.find_first_not_of(' ') != std::string::npos &&
         skeleton == skeleton_of(other.words());
}

}  // namespace

bool LineStarts::starts_line(std::size_t index) {
  const Row& above = rows_[index - 1];
  const Row& row = rows_[index];
  if (above.is_empty() || row.is_empty() || row.words().starts_with("```")) return true;
  if (const auto typed = read_command_line(row.words());
      typed && (!typed->host.empty() || row.words().starts_with("$ ")))
    return true;
  return opening_of(above) == opening_of(row) || have_one_label(above, row) || starts_with_prefix(above, row) ||
         are_laid_out_alike(above, row) || starts_like_known_line(index);
}

// Another row opens in the same way below one that was too short to have been wrapped.
bool LineStarts::starts_like_known_line(std::size_t index) {
  constexpr std::size_t kMostLost = 8;  // trimmed blanks, or bytes that take no column
  if (shortest_above_.empty()) {
    for (std::size_t at = 0; at < rows_.size(); ++at) {
      const std::size_t above = at > 0 ? rows_[at - 1].bytes.size() : 0;
      std::size_t& shortest = shortest_above_.try_emplace(opening_of(rows_[at]), above).first->second;
      shortest = std::min(shortest, above);
    }
  }
  const std::string opening = opening_of(rows_[index]);
  const bool has_word = std::ranges::any_of(opening, [](char letter) { return letter != '0' && letter != ' '; });
  return has_word && shortest_above_.at(opening) + kMostLost < rows_[index - 1].bytes.size();
}

}  // namespace ibwhy::text
