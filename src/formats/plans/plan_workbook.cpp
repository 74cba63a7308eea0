// A cabling plan in the sheets of a workbook.

#include <algorithm>

#include "base/strings.hpp"
#include "formats/plans/formats.hpp"
#include "formats/plans/plan_grid.hpp"
#include "formats/plans/plan_views.hpp"
#include "model/gap_kinds.hpp"
#include "text/clean/scrub.hpp"

namespace ibwhy::formats {
namespace {

// As the same cell would come out of a CSV file: on one line, and without odd spaces and quotes.
std::string cleaned(std::string cell) {
  std::ranges::replace(cell, '\n', ' ');
  std::string buffer;
  return std::string(trim(text::scrubbed(cell, buffer)));
}

SheetPlan read_sheet(const input::Sheet& sheet) {
  PlanGrid grid(sheet.name);
  Cells cells;
  for (const input::Sheet::Row& row : sheet.rows) {
    cells.resize(row.cells.size());
    std::ranges::transform(row.cells, cells.begin(), cleaned);
    if (!grid.is_commented_out(cells)) grid.add_row(cells, row.number);
  }
  return grid.finish();
}

}  // namespace

bool read_plan_workbook(const input::Workbook& workbook, Evidence& evidence) {
  constexpr std::size_t kMostNamed = 5;
  std::vector<SheetPlan> plans;
  std::vector<std::string> others;
  std::size_t cables = 0;
  for (const input::Sheet& sheet : workbook.sheets) {
    SheetPlan& plan = plans.emplace_back(read_sheet(sheet));
    plan.source = workbook.name + "/" + (sheet.is_hidden ? "hidden sheet " : "sheet ") + sheet.name;
    plan.is_hidden = sheet.is_hidden;
    if (!plan.is_plan() && plan.flaws.empty()) others.push_back(sheet.name);
    cables += plan.cables.size();
    plan.has_too_many_cables |= cables > limits::kNodes;
    if (plan.has_too_many_cables) break;
  }
  if (!add_plan_views(workbook.name, std::move(plans), evidence)) return false;
  if (others.empty()) return true;
  const std::size_t unnamed = others.size() - std::min(others.size(), kMostNamed);
  others.resize(others.size() - unnamed);
  evidence.not_checked.push_back(make_gap<GapKind::SheetsWithoutPlan>({workbook.name}, GapValue(others, unnamed)));
  return true;
}

}  // namespace ibwhy::formats
