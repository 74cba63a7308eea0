#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "formats/plans/plan_columns.hpp"
#include "formats/plans/sheet_plan.hpp"
#include "formats/plans/table_review.hpp"

namespace ibwhy::formats {

// Reads the rows under one set of headings into a plan.
class TableRows {
 public:
  enum class Outcome : std::uint8_t {
    NotItsOwn,  // nothing, a title or a note
    NoCable,    // an unused port, or a row that was left out
    Cable,      // of any kind
  };

  TableRows(PlanColumns columns, const Cells& headings, std::string title, SheetPlan& plan);

  const PlanColumns& columns() const { return columns_; }
  bool holds_data(const Cells& row) const;  // as opposed to headings, or nothing
  bool has_labels_first() const;            // the sheet's first column is one that it does not read
  Outcome read(const Cells& row, std::uint64_t line);
  void finish();

 private:
  struct EndCells {
    std::string name;
    std::string port;
    std::string adapter;
    std::string cage;

    bool is_unused() const;
    bool lacks_name() const;
  };
  using Ends = std::array<EndCells, 2>;

  // How one column shows that a name goes on.
  struct Repeats {
    std::uint64_t written = 0;
    std::vector<std::size_t> left_blank;  // in the plan's cables
  };

  Ends cells_of(const Cells& row) const;
  bool are_other_headings(const Ends& ends) const;
  bool are_headings_of_grid(const Ends& ends) const;
  static std::string shape_of(const Ends& ends);
  std::optional<Outcome> read_outside_table(const Ends& ends);
  bool take_title(const Cells& row);
  std::string loose_device_in(const Cells& row) const;
  bool take_dittos(Ends& ends);
  bool may_be_next_rail(const Ends& ends, const Ends& above) const;
  bool is_of_other_kind(const Cells& row, const Ends& ends) const;
  std::optional<std::string> find_patch_panel(const Cells& row, const Ends& ends) const;
  Outcome read_cable(const Cells& row, Ends ends, const Ends& above);
  Outcome add_cable(const Cells& row, const Ends& ends, PlannedCable cable);
  Outcome leave_out(RowFlaw flaw, std::string_view cell);

  PlanColumns columns_;
  std::vector<std::size_t> used_;
  std::array<std::string, 2> name_headings_;
  std::string title_;
  SheetPlan& plan_;
  std::uint64_t line_ = 0;
  Ends above_;  // the last cell of each column that was not blank
  std::array<Repeats, 2> repeats_;
  std::vector<CableRow> rows_;
  std::set<std::string> shapes_;  // of those rows
  bool is_row_like_cable_ = false;
  // Under headings that are not known the columns may mean anything. A row of other words may be only a note.
  enum class Below : std::uint8_t { OwnHeadings, Words, OtherHeadings, Grid };
  Below below_ = Below::OwnHeadings;
};

}  // namespace ibwhy::formats
