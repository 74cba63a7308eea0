#include "input/workbooks/sheet_builder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "base/utf8.hpp"
#include "input/workbooks/xml.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::input {

Gap workbook_too_large(const std::string& name) {
  return make_gap<GapKind::WorkbookTooLarge>({name}, limits::kWorkbookBytes / limits::kMebibyte,
                                             limits::kWorkbookCells);
}

std::string plain_number(std::string_view stored) {
  const std::optional<double> value = parse_real(stored);
  return value ? fmt::format("{:.15g}", *value) : std::string(stored);
}

void SheetBuilder::spend(std::uint64_t cells, std::size_t text_bytes) {
  cells_ += std::min<std::uint64_t>(cells, limits::kWorkbookCells + 1);
  text_bytes_ += text_bytes;
  if (cells_ > limits::kWorkbookCells || text_bytes_ > limits::kWorkbookBytes) {
    throw WorkbookRefusal{workbook_too_large("")};
  }
}

void SheetBuilder::put(std::uint64_t row, std::uint64_t column, const std::string& text) {
  if (text.empty()) return;
  constexpr std::uint64_t kCellsForRow = 3;  // what a row itself takes in memory
  std::vector<std::string>& cells = rows_[row];
  spend(cells.empty() ? kCellsForRow : 0, text.size());
  spend(column < cells.size() ? 0 : column - cells.size());
  spend(1);
  if (column >= cells.size()) cells.resize(column + 1);
  cells[column] = text;
}

void SheetBuilder::merge_down(std::uint64_t row, std::uint64_t column, std::uint64_t last_row) {
  if (last_row <= row) return;
  spend(1);
  merges_.push_back({row, column, last_row});
}

// Rows that hold nothing else stay empty.
void SheetBuilder::fill(const Merge& merge) {
  auto row = rows_.find(merge.row);
  if (row == rows_.end() || merge.column >= row->second.size() || row->second[merge.column].empty()) return;
  const std::string text = row->second[merge.column];
  while (++row != rows_.end() && row->first <= merge.last_row) put(row->first, merge.column, text);
}

void SheetBuilder::end_sheet(std::string_view name, bool is_hidden) {
  constexpr std::size_t kLongestName = 128;  // Excel allows 31 characters
  for (const Merge& merge : merges_) fill(merge);
  merges_.clear();
  if (rows_.empty()) return;
  constexpr std::uint64_t kCellsForSheet = 100;  // what it costs to read one, however small
  spend(kCellsForSheet);
  Sheet& sheet =
      sheets_.emplace_back(Sheet{.name = std::string(shortened(name, kLongestName)), .is_hidden = is_hidden});
  for (auto& [number, cells] : rows_) sheet.rows.push_back({number, std::move(cells)});
  rows_.clear();
}

}  // namespace ibwhy::input
