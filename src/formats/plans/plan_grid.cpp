#include "formats/plans/plan_grid.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "formats/plans/plan_titles.hpp"
#include "formats/plans/plan_words.hpp"
#include "formats/plans/stray_rows.hpp"

namespace ibwhy::formats {

PlanGrid::PlanGrid(std::string_view sheet_name) : sheet_title_(device_in_title(sheet_name)) {}

bool PlanGrid::is_commented_out(const Cells& row) const {
  if (row.empty() || !may_start_comment(row[0])) return false;
  const bool may_be_label = row[0].size() > 1 && !contains(row[0], " ") && !tables_.empty() &&
                            tables_.begin()->second.has_labels_first() && tables_.begin()->second.holds_data(row);
  return !may_be_label && find_plan_tables(row, {}).empty() && std::ranges::count_if(row, is_plainly_heading) < 2;
}

Cells PlanGrid::without_data(Cells row) const {
  for (const auto& [first, table] : tables_) {
    if (first >= row.size()) break;
    if (!table.holds_data(row)) continue;
    for (std::size_t column = first; column <= table.columns().last && column < row.size(); ++column)
      row[column].clear();
  }
  return row;
}

// Blocks side by side, as in "Port,Host,,Port,Host", would pass for one table of cables between hosts.
std::vector<PlanColumns> PlanGrid::find_tables(const Cells& headings) const {
  std::vector<PlanColumns> whole = find_plan_tables(headings, above_);
  std::vector<PlanColumns> titled = find_titled_tables(headings);
  const auto has_title = [&](const PlanColumns& table) { return !device_in_title(last_row_, table).empty(); };
  return whole.empty() || std::ranges::count_if(titled, has_title) > 1 ? titled : whole;
}

void PlanGrid::start_table(const PlanColumns& columns, const Cells& headings) {
  for (auto next = tables_.upper_bound(columns.last); next != tables_.begin();) {
    const auto overlapping = std::prev(next);
    if (overlapping->second.columns().last < columns.first) break;
    overlapping->second.finish();
    tables_.erase(overlapping);
  }
  std::string title = columns.is_titled ? device_in_title(last_row_, columns) : "";
  if (title.empty()) title = sheet_title_;
  sheet_title_.clear();
  tables_.try_emplace(columns.first, columns, headings, std::move(title), plan_);
}

bool PlanGrid::add_row(const Cells& row, std::uint64_t line) {
  if (std::ranges::all_of(row, &std::string::empty)) return has_cables_;
  Cells headings = without_data(row);
  const std::vector<PlanColumns> started = find_tables(headings);
  above_ = std::move(headings);
  for (const PlanColumns& columns : started) start_table(columns, row);
  last_row_ = row;

  RowRemains remains(row);
  auto next_started = started.begin();
  for (auto& [first, table] : tables_) {
    if (first >= row.size()) break;
    const bool has_just_started = next_started != started.end() && next_started->first == first;
    if (has_just_started) ++next_started;
    const TableRows::Outcome outcome = has_just_started ? TableRows::Outcome::NoCable : table.read(row, line);
    if (outcome != TableRows::Outcome::NotItsOwn) remains.take(table.columns());
    has_cables_ |= outcome == TableRows::Outcome::Cable;
  }
  if (std::optional<StrayRow> stray = remains.as_stray(line)) plan_.add_stray(std::move(*stray));
  return (has_cables_ || plan_.has_unread_cables) && row.size() > 1;
}

bool PlanGrid::ends_inside_table(const Cells& row) const {
  const auto after = tables_.lower_bound(row.size());
  if (after == tables_.begin() || row.size() < 2 || row.back().empty()) return false;
  const auto& [near, far] = std::prev(after)->second.columns().ends;
  return row.size() <= std::max(near.name, far.name);
}

SheetPlan PlanGrid::finish() {
  for (auto& [first, table] : tables_) table.finish();
  tables_.clear();
  return std::move(plan_);
}

}  // namespace ibwhy::formats
