// What one sheet or CSV file plans, before the labels of its ports are settled.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/limits.hpp"
#include "base/utf8.hpp"
#include "formats/plans/plan_end.hpp"

namespace ibwhy::formats {

// Why a row gave no cable.
enum class RowFlaw : std::uint8_t { Port, Date, Decimal, Name, Repeat, Panel, NoHeadings, Formula, NoTitle, Comment };

struct PlannedCable {
  std::array<PlanEnd, 2> ends;
  std::array<bool, 2> is_name_assumed{};  // its cell was blank
  std::uint64_t line = 0;
  bool is_in_use = true;
  bool is_repeat_doubtful = false;
  std::string loose_device;                             // "mlx5_2", in a column that belongs to neither end
  std::optional<std::pair<RowFlaw, std::string>> flaw;  // that only the whole table showed, and its cell
};

struct FlawedRows {
  std::uint64_t count = 0;
  std::uint64_t line = 0;  // of the first
  std::string cell;
};

// The names in a row that no table has read. It is taken for a cable if the plan has others like them.
struct StrayRow {
  std::uint64_t line = 0;
  std::vector<std::string> names;
  std::size_t names_needed = 2;
  bool has_two_ends = false;  // each a name with a port right after it, or under a heading
  RowFlaw flaw = RowFlaw::NoHeadings;
};

struct SheetPlan {
  std::string source;
  bool is_hidden = false;
  std::vector<PlannedCable> cables;
  std::map<RowFlaw, FlawedRows> flaws;
  std::vector<StrayRow> strays;
  std::uint64_t cables_of_other_kinds = 0;
  bool has_unread_cables = false;
  bool lacks_devices = false;
  bool has_too_many_cables = false;

  bool is_plan() const { return !cables.empty() || cables_of_other_kinds > 0 || lacks_devices || has_unread_cables; }

  void add_stray(StrayRow row) {
    if (strays.size() < limits::kNodes) strays.push_back(std::move(row));
  }

  void leave_out(RowFlaw flaw, std::uint64_t line, std::string_view cell) {
    constexpr std::size_t kLongestQuote = 60;
    FlawedRows& rows = flaws[cell == "=" ? RowFlaw::Formula : flaw];
    if (rows.count++ > 0 && rows.line <= line) return;
    rows.line = line;
    rows.cell = shortened(cell, kLongestQuote);
  }
};

template <typename Visit>
void for_each_end(const std::vector<SheetPlan>& sheets, const Visit& visit) {
  for (const SheetPlan& sheet : sheets) {
    for (const PlannedCable& cable : sheet.cables) std::ranges::for_each(cable.ends, visit);
  }
}

// `keeps` sees the cables in order, and may change them.
template <typename Keeps>
std::size_t keep_cables(SheetPlan& sheet, const Keeps& keeps) {
  std::vector<PlannedCable> all = std::exchange(sheet.cables, {});
  for (PlannedCable& cable : all) {
    if (keeps(cable)) sheet.cables.push_back(std::move(cable));
  }
  return all.size() - sheet.cables.size();
}

}  // namespace ibwhy::formats
