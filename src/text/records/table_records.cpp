#include "text/records/table_records.hpp"

#include <algorithm>
#include <utility>

#include "base/strings.hpp"
#include "text/clean/launcher_prefixes.hpp"
#include "text/csv_line.hpp"
#include "text/records/pair_records.hpp"

namespace ibwhy::text {
namespace {

constexpr std::string_view kCellSeparators = ",\t;";
constexpr std::size_t kNoPlace = std::string_view::npos;
constexpr std::size_t kLongestTime = 48;

// Where the quotes end that are open at `from`.
std::size_t end_of_quotes(std::string_view text, std::size_t from) {
  std::size_t quote = text.find('"', from);
  while (quote != kNoPlace && text.substr(quote).starts_with("\"\"")) quote = text.find('"', quote + 2);
  return quote;
}

// Takes one cell as it is written, and its separator. Nothing if its quotes do not end.
std::optional<std::string_view> take_cell(std::string_view& row, char separator) {
  const std::size_t first = row.find_first_not_of(' ');
  const std::size_t from = first != kNoPlace && row[first] == '"' ? end_of_quotes(row, first + 1) : 0;
  if (from == kNoPlace) return std::nullopt;
  const std::string_view cell = row.substr(0, row.find(separator, from));
  row.remove_prefix(std::min(row.size(), cell.size() + 1));
  return cell;
}

bool ends_in_quotes(std::string_view line, char separator, bool starts_in_quotes) {
  const std::size_t end = starts_in_quotes ? end_of_quotes(line, 0) : 0;
  if (end == kNoPlace) return true;
  if (starts_in_quotes) line.remove_prefix(end + 1);
  while (!line.empty()) {
    if (!take_cell(line, separator)) return true;
  }
  return false;
}

bool is_quoted(std::string_view cell) { return trim(cell).starts_with('"'); }

std::string value_of(std::string_view cell, char separator) {
  if (!is_quoted(cell)) return std::string(cell);
  std::vector<std::string> values = split_csv_line(cell, separator);
  return values.empty() ? "" : std::move(values.front());
}

std::string_view without_quotes(std::string_view cell) {
  cell = trim(cell);
  return cell.size() >= 2 && cell.front() == '"' && cell.back() == '"' ? cell.substr(1, cell.size() - 2) : cell;
}

// Nothing unless each cell could be a heading.
std::optional<std::vector<FieldMeaning>> meanings_in(std::string_view line, char separator) {
  constexpr std::size_t kLongestHeading = 120;
  constexpr std::size_t kMostHeadings = 1000;
  if (line.substr(0, kLongestHeading).find(separator) == kNoPlace) return std::nullopt;
  std::vector<FieldMeaning> meanings;
  while (!line.empty()) {
    const std::string_view name = without_quotes(take_cell(line, separator).value_or(":"));
    const bool is_heading = name.size() <= kLongestHeading && !contains(name, ":") && !is_digit(Cursor(name).peek());
    if (!is_heading || meanings.size() == kMostHeadings) return std::nullopt;
    // Without a unit or a zone, as in "Time (UTC)".
    meanings.push_back(meaning_of_field(name.substr(0, name.find_first_of("(["))));
  }
  return meanings;
}

std::optional<RecordColumns> columns_named_in(std::string_view line) {
  for (const char separator : kCellSeparators) {
    auto meanings = meanings_in(line, separator);
    const auto has = [&](FieldRole role) { return std::ranges::count(*meanings, role, &FieldMeaning::role) > 0; };
    if (meanings && has(FieldRole::Message) && (has(FieldRole::Time) || has(FieldRole::Host)))
      return RecordColumns{separator, std::move(*meanings)};
  }
  return std::nullopt;
}

// Text that only happens to hold the separator fails here.
bool fits(FieldMeaning column, std::string_view value) {
  value = trim(value);
  if (column.rank < kPlainRank || value.size() <= 1) return true;
  if (column.role == FieldRole::Host) return !is_sentence(value);
  return column.role != FieldRole::Time || parse_record_time(value) ||
         (value.size() <= kLongestTime && is_digit(value.front()) && std::ranges::count_if(value, is_letter) <= 6);
}

std::optional<Record> read_named_cells(const SourceLine& row, const RecordColumns& columns) {
  RecordBuilder fields;
  std::string_view rest = row.text;
  std::size_t filled = 0;
  for (const FieldMeaning& column : columns.meanings) {
    if (!rest.empty()) ++filled;
    // Some programs leave the last column unquoted, whatever it holds. An export may also be cut short.
    const bool is_last = &column == &columns.meanings.back() && !is_quoted(rest);
    const auto cell = is_last ? std::nullopt : take_cell(rest, columns.separator);
    const std::string value = value_of(cell ? *cell : std::exchange(rest, {}), columns.separator);
    if (!fits(column, value)) return std::nullopt;
    if (column.role == FieldRole::Message || !add_labels(value, row, fields)) fields.add(column, value, row);
  }
  const bool is_row = rest.empty() && (fields.has_time() || filled == columns.meanings.size());
  return is_row ? std::optional(fields.take()) : std::nullopt;
}

// A time, perhaps a host and other single words, and then the message.
std::optional<Record> read_unnamed_cells(const SourceLine& row, const RecordColumns& columns) {
  RecordBuilder fields;
  for (std::string_view rest = row.text; !rest.empty();) {
    const std::string_view from_here = rest;
    const auto cell = take_cell(rest, columns.separator);
    if (!cell) rest = {};
    const std::string value = value_of(cell.value_or(from_here), columns.separator);
    const bool is_word = !contains(trim(value), " ") && (!rest.empty() || fields.has_message());
    if (const auto time = parse_record_time(value)) {
      fields.set_time(*time);
    } else if (is_word && looks_like_host(value)) {
      fields.add("host", value, row);
    } else if ((!rest.empty() || fields.has_message()) && add_labels(value, row, fields)) {
      continue;
    } else if (is_word || fields.has_message()) {
      fields.add(FieldMeaning{}, value, row);
    } else if (!fields.has_time() || (!is_quoted(from_here) && columns.needs_quotes)) {
      return std::nullopt;
    } else if (is_quoted(from_here)) {
      fields.add("message", value, row);
    } else {
      fields.add("message", from_here, row);
      break;
    }
  }
  return fields.is_convincing() ? std::optional(fields.take()) : std::nullopt;
}

std::optional<Record> read_row(const SourceLine& row, const RecordColumns& columns) {
  return columns.meanings.empty() ? read_unnamed_cells(row, columns) : read_named_cells(row, columns);
}

bool carries_sentence(std::string_view row, const RecordColumns& columns) {
  const std::optional<Record> record = read_row({row}, columns);
  return record && contains(trim(record->message), " ");
}

// The separator of a row whose first or second cell is a time.
std::optional<char> separator_beside_time(std::string_view line) {
  for (const char separator : kCellSeparators) {
    std::string_view start = line.substr(0, 3 * kLongestTime);
    for (int cells = 0; cells < 2 && start.find(separator) != kNoPlace; ++cells) {
      const std::string_view cell = without_quotes(take_cell(start, separator).value_or(""));
      // The comma of "02:17:03,250" parts nothing.
      const bool is_fraction = separator == ',' && contains(cell, ":") && Cursor(start).take_number(3, 9);
      if (!is_fraction && cell.size() <= kLongestTime && parse_record_time(cell)) return separator;
      if (contains(cell, " ")) break;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<RecordColumns> find_record_columns(std::span<const SourceLine> lines) {
  std::optional<RecordColumns> named;
  std::string_view heading;  // the last line that is no row
  for (const SourceLine& row : lines) {
    const std::string_view line = row.text;
    if (line.empty() || line.starts_with('{')) continue;
    if (named && carries_sentence(line, *named)) return named;
    if (auto columns = columns_named_in(line)) named = std::move(columns);
    const std::optional<char> separator = separator_beside_time(line);
    if (!separator) heading = line;
    if (!separator || named) continue;
    const RecordColumns unnamed{
        *separator, {}, meanings_in(heading, *separator).value_or(std::vector<FieldMeaning>()).size() > 1};
    if (carries_sentence(line, unnamed)) return unnamed;
  }
  return std::nullopt;
}

RecordForm::Step TableRecords::read(const SourceLine& line, const RecordSink& /*sink*/) {
  if (is_in_quotes_) {
    // The rest of the cell was cut off, or left out by grep.
    if (const auto next = read_row(line, *columns_); next && next->time && !next->message.empty()) return Step::NotMine;
    row_.append("\n").append(line.indent - std::min(line.indent, place_.indent), ' ').append(line.text);
  } else if (auto columns = has_headings() ? columns_named_in(line.text) : std::nullopt) {
    columns_ = std::move(columns);  // exports may have been joined
    return Step::NotMine;
  } else {
    row_ = line.text;
    place_ = line;
  }
  const bool was_in_quotes = is_in_quotes_;
  is_in_quotes_ = ends_in_quotes(line.text, columns_->separator, was_in_quotes);
  // A stray quote in other text must not swallow the rows below it.
  const bool may_go_on = was_in_quotes || !is_in_quotes_ || line.text.starts_with('"') || read_row(line, *columns_);
  return is_in_quotes_ && may_go_on ? Step::More : Step::Last;
}

void TableRecords::close(const RecordSink& sink) {
  place_.text = row_;
  if (auto record = row_.empty() ? std::nullopt : read_row(place_, *columns_)) sink(std::move(*record));
  row_.clear();
  is_in_quotes_ = false;
}

}  // namespace ibwhy::text
