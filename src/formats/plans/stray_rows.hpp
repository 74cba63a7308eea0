// Cables may also stand where no known headings are. They cannot be read there, and must not go unnoticed.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>

#include "formats/plans/plan_columns.hpp"
#include "formats/plans/sheet_plan.hpp"

namespace ibwhy::formats {

// The cells of a row that no table has read.
class RowRemains {
 public:
  explicit RowRemains(const Cells& row) : cells_(row.begin(), row.end()) {}

  void take(const PlanColumns& table);
  std::optional<StrayRow> as_stray(std::uint64_t line) const;  // if they hold names and a port

 private:
  std::vector<std::string_view> cells_;
  std::set<std::string> names_read_;
  bool has_other_port_ = false;
};

// Leaves out as flawed those stray rows whose names are like those of the cables that were read.
void judge_stray_rows(std::span<SheetPlan> sheets);

}  // namespace ibwhy::formats
