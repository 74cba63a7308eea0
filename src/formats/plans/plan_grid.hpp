#pragma once

#include <cstdint>
#include <map>

#include "formats/plans/sheet_plan.hpp"
#include "formats/plans/table_rows.hpp"

namespace ibwhy::formats {

// Reads the rows of a sheet or a CSV file, in which tables may stand side by side and below each other.
class PlanGrid {
 public:
  explicit PlanGrid(std::string_view sheet_name = "");
  PlanGrid(const PlanGrid&) = delete;
  PlanGrid& operator=(const PlanGrid&) = delete;
  ~PlanGrid() = default;

  // Returns whether the row belongs to a plan. Headings alone prove nothing: only a row that fits them does.
  bool add_row(const Cells& row, std::uint64_t line);
  void leave_out(RowFlaw flaw, std::uint64_t line, std::string_view cell) { plan_.leave_out(flaw, line, cell); }

  // A row that starts with "#", unless that is of a heading, a number, a formula's error or a cable's label.
  bool is_commented_out(const Cells& row) const;
  bool has_cables() const { return has_cables_; }
  bool ends_inside_table(const Cells& row) const;  // before the second name
  SheetPlan finish();

 private:
  Cells without_data(Cells row) const;
  std::vector<PlanColumns> find_tables(const Cells& headings) const;
  void start_table(const PlanColumns& columns, const Cells& headings);

  SheetPlan plan_;
  std::map<std::size_t, TableRows> tables_;  // by their first columns; they do not overlap
  Cells above_;                              // without the tables' data
  Cells last_row_;
  std::string sheet_title_;  // until a table has started
  bool has_cables_ = false;
};

}  // namespace ibwhy::formats
