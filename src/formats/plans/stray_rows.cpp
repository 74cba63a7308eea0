#include "formats/plans/stray_rows.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "formats/plans/plan_words.hpp"
#include "model/description.hpp"

namespace ibwhy::formats {
namespace {

constexpr std::size_t kMostStrayNames = 8;
constexpr std::size_t kLongestStrayCell = 200;

struct Mentions {
  std::vector<std::string> names;
  bool has_port = false;
};

// A cell may hold a whole row, as in "cn1 port 1 -> leaf1:3". One with other words is a note.
Mentions mentions_in(std::string_view cell) {
  if (cell.size() > kLongestStrayCell || !has_digit(cell)) return {};
  std::string plain(cell);
  std::ranges::replace_if(plain, [](char letter) { return contains(",;|:<>[]()", {&letter, 1}); }, ' ');
  Mentions mentions;
  for (const std::string_view word : split_words(plain)) {
    const std::optional<PlanEnd> as_port = parse_plan_end("", word);
    const std::optional<PlanEnd> as_end = parse_plan_end(word);
    if (as_port && (as_port->port != 0 || as_port->date) && as_port->device.empty()) {
      mentions.has_port = true;
    } else if (as_end && is_like_host_name(as_end->name)) {
      mentions.names.push_back(as_end->name);
      mentions.has_port |= as_end->says_where();
    } else if (has_letter(word) && to_lower(word) != "port" && to_lower(word) != "to") {
      return {};
    }
  }
  return mentions;
}

class Families {
 public:
  explicit Families(std::span<const SheetPlan> sheets) {
    for (const SheetPlan& sheet : sheets) {
      for (const PlannedCable& cable : sheet.cables) {
        for (const PlanEnd& end : cable.ends) is_switch_[family_of(end.name)] |= end.is_on_switch();
      }
    }
    knows_switches_ = std::ranges::any_of(is_switch_, [](const auto& family) { return family.second; });
  }

  bool has(const std::string& name) const { return is_switch_.contains(family_of(name)); }
  bool may_be_switch(const std::string& name) const {
    return has(name) && (!knows_switches_ || is_switch_.at(family_of(name)));
  }

 private:
  static std::string family_of(const std::string& name) { return name_family(to_lower(name)); }

  std::map<std::string, bool> is_switch_;
  bool knows_switches_ = false;
};

void judge_strays_of(SheetPlan& sheet, const Families& families) {
  std::vector<const StrayRow*> with_switch;
  std::size_t without_switch = 0;
  for (StrayRow& row : sheet.strays) {
    // On a sheet with cables, the shape of a row is enough.
    if (row.has_two_ends && !sheet.cables.empty()) {
      sheet.leave_out(row.flaw, row.line, row.flaw == RowFlaw::Port ? "" : row.names[0]);
      continue;
    }
    std::erase_if(row.names, [&](const std::string& name) { return !families.has(name); });
    if (row.names.size() < row.names_needed) continue;
    if (std::ranges::any_of(row.names, [&](const std::string& name) { return families.may_be_switch(name); })) {
      with_switch.push_back(&row);
    } else {
      ++without_switch;
    }
  }
  // A drawing of racks has names and numbers too, but mostly of hosts beside hosts.
  if (with_switch.size() < without_switch) return;
  for (const StrayRow* row : with_switch)
    sheet.leave_out(row->flaw, row->line, row->flaw == RowFlaw::Port ? "" : row->names[0]);
}

}  // namespace

void RowRemains::take(const PlanColumns& table) {
  has_other_port_ |= table.has_other_port;
  for (std::size_t column = table.first; column <= table.last && column < cells_.size(); ++column)
    is_in_table_[column] = true;
  for (const std::size_t column : table.of_ends()) {
    if (column >= cells_.size()) continue;
    const std::string_view cell = std::exchange(cells_[column], {});
    names_read_.emplace(cell.substr(0, cell.find_first_of(" :/[(")));
  }
}

std::optional<StrayRow> RowRemains::as_stray(std::uint64_t line) const {
  StrayRow row{.line = line, .names_needed = has_other_port_ ? 1U : 2U};
  bool has_port = false;
  std::size_t ends = 0;
  bool follows_name = false;
  for (std::size_t column = 0; column < cells_.size(); ++column) {
    Mentions mentions = mentions_in(cells_[column]);
    if (mentions.has_port && !is_in_table_[column])
      ends += mentions.names.empty() ? std::size_t{follows_name} : mentions.names.size();
    follows_name = !mentions.names.empty() && !mentions.has_port;
    has_port |= mentions.has_port;
    for (std::string& name : mentions.names) {
      const bool is_new = !names_read_.contains(name) && std::ranges::count(row.names, name) == 0;
      if (is_new && row.names.size() < kMostStrayNames) row.names.push_back(std::move(name));
    }
  }
  row.has_two_ends = ends >= 2;
  if (row.has_two_ends) row.names_needed = 1;
  return has_port && row.names.size() >= row.names_needed ? std::optional(row) : std::nullopt;
}

void judge_stray_rows(std::span<SheetPlan> sheets) {
  if (std::ranges::all_of(sheets, [](const SheetPlan& sheet) { return sheet.strays.empty(); })) return;
  const Families families(sheets);
  for (SheetPlan& sheet : sheets) judge_strays_of(sheet, families);
}

}  // namespace ibwhy::formats
