#include "formats/scheduler/table.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "text/clean/cursor.hpp"
#include "text/csv_line.hpp"

namespace ibwhy::formats::scheduler {
namespace {

constexpr std::size_t kLongestHeadings = 4096;  // sacct -o ALL is under half of this
constexpr std::size_t kLongestSeparator = 4;
constexpr std::size_t kMostPieces = 4096;
constexpr int kMostAttempts = 400;  // at the cells of one row, beyond one for each column

constexpr bool is_in_a_heading(char letter) { return text::is_alphanumeric(letter) || letter == '_'; }

// Some hold marks that would pass for separators: "S:C:T", "NODES(A/I/O/T)", squeue's "NODELIST(REASON)".
std::string_view take_heading(text::Cursor& cursor) {
  const std::string_view start = cursor.rest();
  if (!text::is_letter(cursor.peek())) return {};
  if (!cursor.take("S:C:T") && !cursor.take("s:c:t")) cursor.take_while<is_in_a_heading>();
  if (cursor.peek() == '(') cursor.take_through(')', text::Cursor::kLongestWord);
  return start.substr(0, start.size() - cursor.rest().size());
}

// "Job ID" and "node_list", as people retype them.
std::string take_known_heading(text::Cursor& cursor, std::span<const Column> known) {
  const auto is_known = [&](const std::string& heading) {
    return std::ranges::count(known, heading, &Column::heading) > 0;
  };
  std::string first = to_lower(take_heading(cursor));
  std::string joined = first;
  if (std::erase(joined, '_') > 0 || is_known(first)) return is_known(joined) ? joined : first;
  text::Cursor further = cursor;
  if (!further.take(' ')) return first;
  joined += to_lower(take_heading(further));
  if (!is_known(joined)) return first;
  cursor = further;
  return joined;
}

constexpr bool is_between_headings(char letter) { return !is_in_a_heading(letter); }

// Spaces only pad a separator, and a spreadsheet may have put quotes around each heading.
std::string separator_in(std::string_view between) {
  std::string separator(between);
  std::erase_if(separator, [](char letter) { return letter == ' ' || letter == '"'; });
  return trim(separator).empty() ? separator.substr(0, 1) : std::string(trim(separator));
}

}  // namespace

bool is_any_text(std::string_view /*cell*/) { return true; }

// Shares a row's pieces out among the columns. Each takes as few as let the rest fit.
class Table::Alignment {
 public:
  Alignment(const Table& table, std::span<const std::string_view> pieces, bool is_strict)
      : table_(table), pieces_(pieces), is_strict_(is_strict), row_(table.width()) {}

  std::optional<Row> find() { return place(0, 0) ? std::optional(std::move(row_)) : std::nullopt; }

 private:
  bool place(std::size_t column, std::size_t first) {
    const auto rest = pieces_.subspan(first);
    if (column == table_.width()) return std::ranges::all_of(rest, &std::string_view::empty);
    const std::size_t later = table_.width() - column - 1;
    // Between blanks an empty cell leaves no trace. Only sacct, which draws a ruler, prints such cells.
    const bool may_be_empty = !table_.starts_.empty();
    const std::size_t spare = may_be_empty ? rest.size() : rest.size() - std::min(later, rest.size());
    const std::size_t most = table_.columns_[column].tests.fits == nullptr ? std::min<std::size_t>(spare, 1) : spare;
    for (std::size_t count = 1; count <= most && attempts_ > 0; ++count) {
      if (later == 0 && count < most && !rest[count].empty()) continue;
      if (try_cell(column, {rest.front().begin(), rest[count - 1].end()}, first + count)) return true;
      --attempts_;
    }
    return may_be_empty && attempts_-- > 0 && try_cell(column, "", first);
  }

  bool try_cell(std::size_t column, std::string_view cell, std::size_t next) {
    const Column& tests = table_.columns_[column].tests;
    const auto fits = is_strict_ && tests.fits_well != nullptr ? tests.fits_well : tests.fits;
    if ((fits != nullptr && !fits(cell)) || !place(column + 1, next)) return false;
    row_[column] = cell;
    return true;
  }

  const Table& table_;
  std::span<const std::string_view> pieces_;
  bool is_strict_;
  Row row_;
  int attempts_ = kMostAttempts;
};

std::optional<Table> Table::from_headings(std::string_view line, std::span<const Column> known) {
  if (line.size() > kLongestHeadings) return std::nullopt;
  Table table;
  text::Cursor cursor(line);
  const std::string lead = separator_in(cursor.take_while<is_between_headings>(line.size()));
  while (!cursor.is_at_end()) {
    const std::string heading = take_known_heading(cursor, known);
    const std::string separator = separator_in(cursor.take_while<is_between_headings>(line.size()));
    if (heading.empty() || (separator.size() > kLongestSeparator && !cursor.is_at_end())) return std::nullopt;
    const auto column = std::ranges::find(known, heading, &Column::heading);
    table.columns_.push_back({heading, column == known.end() ? Column() : *column});
    if (cursor.is_at_end()) break;
    table.is_parted_by_blanks_ |= separator.empty();
    if (!separator.empty() && std::ranges::count(table.separators_, separator) == 0)
      table.separators_.push_back(separator);
  }
  table.is_framed_ = std::ranges::count(table.separators_, lead) > 0;
  std::ranges::stable_sort(table.separators_, std::greater(), &std::string::size);
  const auto is_known = [](const Place& place) { return !place.tests.heading.empty(); };
  return std::ranges::count_if(table.columns_, is_known) >= 2 ? std::optional(std::move(table)) : std::nullopt;
}

bool Table::has(std::string_view heading) const { return std::ranges::count(columns_, heading, &Place::heading) > 0; }

std::string_view Table::cell(const Row& row, std::string_view heading) const {
  const auto column = std::ranges::find(columns_, heading, &Place::heading);
  return column == columns_.end() ? std::string_view() : trim(row[column - columns_.begin()]);
}

bool Table::take_ruler(const text::Line& line) {
  if (!contains(line.text, "--") || line.text.find_first_not_of("-|+: \t") != std::string_view::npos) return false;
  const std::vector<std::string_view> runs = split_words(line.text);
  if (runs.size() != width() || !separators_.empty()) return true;
  starts_.clear();
  for (const std::string_view run : runs) starts_.push_back(line.indent + (run.data() - line.text.data()));
  return true;
}

std::size_t Table::separator_at(std::string_view text) const {
  for (const std::string& separator : separators_) {
    if (text.starts_with(separator)) return separator.size();
  }
  return 0;
}

std::vector<std::string_view> Table::pieces_of(std::string_view line) const {
  if (is_framed_) line.remove_prefix(separator_at(line));
  std::vector<std::string_view> pieces;
  std::size_t start = 0;
  const auto cut = [&](std::size_t end) {
    std::string_view piece = line.substr(start, end - start);
    while (piece.starts_with(' ')) piece.remove_prefix(1);
    while (piece.ends_with(' ')) piece.remove_suffix(1);
    if (!piece.empty() || !is_parted_by_blanks_) pieces.push_back(piece);
  };
  for (std::size_t at = 0; at < line.size() && pieces.size() < kMostPieces;) {
    const std::size_t size = is_parted_by_blanks_ && text::is_blank(line[at]) ? 1 : separator_at(line.substr(at));
    if (size > 0) {
      cut(at);
      start = at += size;
    } else {
      // The commas and hyphens of a hostlist's ranges part nothing.
      at = line[at] == '[' ? std::min(line.find_first_not_of("0123456789,-", at + 1), line.size()) : at + 1;
    }
  }
  cut(line.size());
  return pieces;
}

bool Table::fits(const Row& row) const {
  return std::ranges::equal(columns_, row, [](const Place& column, const std::string& cell) {
    return column.tests.fits == nullptr || column.tests.fits(trim(cell));
  });
}

std::optional<Table::Row> Table::row_under_ruler(const text::Line& line) const {
  const std::string whole = std::string(line.indent, ' ').append(line.text);
  Row row;
  for (std::size_t column = 0; column < starts_.size(); ++column) {
    const std::size_t start = std::min(starts_[column], whole.size());
    const std::size_t end = column + 1 < starts_.size() ? starts_[column + 1] : std::string::npos;
    if (start > 0 && start < whole.size() && whole[start - 1] != ' ') return std::nullopt;
    row.push_back(whole.substr(start, end - start));
  }
  return fits(row) ? std::optional(std::move(row)) : std::nullopt;
}

std::optional<Table::Row> Table::row_of(const text::Line& line) const {
  if (auto row = row_under_ruler(line)) return row;
  const bool has_one_mark = separators_.size() == 1 && separators_.front().size() == 1 && !is_parted_by_blanks_;
  if (has_one_mark && contains(line.text, "\"")) {
    Row row = text::split_csv_line(line.text, separators_.front().front());
    while (row.size() > width() && row.back().empty()) row.pop_back();
    if (fits(row)) return row;
  }
  std::vector<std::string_view> pieces = pieces_of(line.text);
  // Tabs at the end of a line have been trimmed, and with them its empty cells.
  if (has_one_mark && separators_.front() == "\t" && pieces.size() < width())
    pieces.resize(width(), line.text.substr(line.text.size()));
  if (auto row = Alignment(*this, pieces, true).find()) return row;
  return Alignment(*this, pieces, false).find();
}

}  // namespace ibwhy::formats::scheduler
