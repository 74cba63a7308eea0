#include "formats/plans/plan_grid.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "formats/plans/plan_words.hpp"
#include "formats/plans/stray_rows.hpp"

namespace ibwhy::formats {

bool is_commented_out(const Cells& row) {
  if (row.empty() || !row[0].starts_with('#') || parse_number(row[0].substr(1)) || is_formula_error(row[0]))
    return false;
  return find_plan_tables(row, {}).empty() && std::ranges::count_if(row, is_plainly_heading) < 2;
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

void PlanGrid::start_table(const PlanColumns& columns, const Cells& headings) {
  for (auto next = tables_.upper_bound(columns.last); next != tables_.begin();) {
    const auto overlapping = std::prev(next);
    if (overlapping->second.columns().last < columns.first) break;
    overlapping->second.finish();
    tables_.erase(overlapping);
  }
  tables_.try_emplace(columns.first, columns, headings, plan_);
}

bool PlanGrid::add_row(const Cells& row, std::uint64_t line) {
  if (std::ranges::all_of(row, &std::string::empty)) return has_cables_;
  Cells headings = without_data(row);
  const std::vector<PlanColumns> started = find_plan_tables(headings, above_);
  above_ = std::move(headings);
  for (const PlanColumns& columns : started) start_table(columns, row);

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
  return has_cables_ && row.size() > 1;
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
