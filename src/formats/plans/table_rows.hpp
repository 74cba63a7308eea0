#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "formats/plans/plan_columns.hpp"
#include "formats/plans/sheet_plan.hpp"

namespace ibwhy::formats {

// Reads the rows under one set of headings into a plan.
class TableRows {
 public:
  enum class Outcome : std::uint8_t {
    NotItsOwn,  // nothing, a title or a note
    NoCable,    // an unused port, or a row that was left out
    Cable,      // of any kind
  };

  TableRows(PlanColumns columns, const Cells& headings, SheetPlan& plan);

  const PlanColumns& columns() const { return columns_; }
  bool holds_data(const Cells& row) const;  // as opposed to headings, or nothing
  Outcome read(const Cells& row, std::uint64_t line);
  void finish();

 private:
  struct EndCells {
    std::string name;
    std::string port;
    std::string adapter;

    bool is_unused() const;
  };
  using Ends = std::array<EndCells, 2>;

  // How one column shows that a name goes on.
  struct Repeats {
    std::uint64_t written = 0;
    std::vector<std::size_t> left_blank;  // in the plan's cables
  };

  Ends cells_of(const Cells& row) const;
  bool are_other_headings(const Ends& ends) const;
  bool take_dittos(Ends& ends);
  bool may_be_next_rail(const Ends& ends, const Ends& above) const;
  bool is_of_other_kind(const Cells& row, const Ends& ends) const;
  std::optional<std::string> find_patch_panel(const Cells& row, const Ends& ends) const;
  Outcome read_cable(const Cells& row, Ends ends, const Ends& above);
  Outcome add_cable(const Ends& ends, PlannedCable cable);
  Outcome leave_out(RowFlaw flaw, std::string_view cell);

  PlanColumns columns_;
  std::vector<std::size_t> used_;
  std::array<std::string, 2> name_headings_;
  SheetPlan& plan_;
  std::uint64_t line_ = 0;
  Ends above_;  // the last cell of each column that was not blank
  std::array<Repeats, 2> repeats_;
  bool has_ended_ = false;  // at headings that are not known, under which the columns may mean anything
};

}  // namespace ibwhy::formats
