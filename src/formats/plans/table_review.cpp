#include "formats/plans/table_review.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/strings.hpp"
#include "formats/plans/plan_grid.hpp"
#include "formats/plans/plan_words.hpp"

namespace ibwhy::formats {
namespace {

class TableReview {
 public:
  TableReview(const PlanColumns& columns, std::span<const CableRow> rows, SheetPlan& plan)
      : columns_(columns), rows_(rows), plan_(plan) {}

  void run() {
    for (std::size_t side = 0; side < columns_.ends.size(); ++side) {
      if (counts_cages(side)) join_cages(side);
      if (holds_ports_of_next_name(side)) hand_over_ports(side);
      flag_numbers_among_names(side);
      flag_words_for_repeats(side);
    }
    if (columns_.is_titled) flag_missed_titles();
    flag_possible_comments();
  }

 private:
  static constexpr int kPortsOfCageOrCard = 2;

  PlanEnd& end_of(const CableRow& row, std::size_t side) const { return plan_.cables[row.cable].ends.at(side); }
  void flag(const CableRow& row, RowFlaw flaw, const std::string& cell) { plan_.cables[row.cable].flaw = {flaw, cell}; }

  bool has_high_port(std::size_t side) const {
    return std::ranges::any_of(rows_, [&](const CableRow& row) { return end_of(row, side).port > kPortsOfCageOrCard; });
  }

  // A hall has cages too, but a device stands in only one of those.
  bool counts_cages(std::size_t side) const {
    const EndColumns& columns = columns_.ends.at(side);
    if (!columns.cage || !columns.port || has_high_port(side)) return false;
    std::map<std::string, std::string> cages;
    return columns.is_switch || std::ranges::any_of(rows_, [&](const CableRow& row) {
             return cages.try_emplace(end_of(row, side).name, row.cages.at(side)).first->second != row.cages.at(side);
           });
  }

  void join_cages(std::size_t side) {
    for (const CableRow& row : rows_) {
      PlanEnd& end = end_of(row, side);
      if (end.port == 0) continue;
      const std::optional<PlanEnd> joined =
          parse_plan_end(end.name, fmt::format("1/{}/{}", row.cages.at(side), end.port));
      if (joined && joined->port != 0) {
        end.port = joined->port;
      } else {
        flag(row, RowFlaw::Port, row.cages.at(side));
      }
    }
  }

  // In "Host,HCA,Port,Switch" the port is the adapter's, unless no adapter has so many.
  bool holds_ports_of_next_name(std::size_t side) const {
    const EndColumns& own = columns_.ends.at(side);
    const EndColumns& other = columns_.ends.at(1 - side);
    const auto is_open = [&](const CableRow& row) { return !end_of(row, 1 - side).says_where(); };
    return !own.is_switch && (own.adapter || other.is_switch) && own.port && *own.port + 1 == other.name &&
           !other.port && !columns_.is_titled && has_high_port(side) && std::ranges::all_of(rows_, is_open) &&
           columns_.has_bare_port_between;
  }

  void hand_over_ports(std::size_t side) {
    for (const CableRow& row : rows_) {
      PlanEnd& from = end_of(row, side);
      PlanEnd& to = end_of(row, 1 - side);
      std::swap(from, to);
      std::swap(from.name, to.name);
      std::swap(from.device, to.device);
      std::swap(from.is_called_switch, to.is_called_switch);
    }
  }

  // They belong to something else below the table, such as a grid of ports.
  void flag_numbers_among_names(std::size_t side) {
    if (std::ranges::none_of(rows_, [&](const CableRow& row) { return has_letter(end_of(row, side).name); })) return;
    for (const CableRow& row : rows_) {
      const std::string& name = end_of(row, side).name;
      const std::optional<std::uint64_t> number = parse_number(name);
      if (number && std::cmp_less_equal(*number, limits::kPorts)) flag(row, RowFlaw::Name, name);
    }
  }

  // Those with several cables in one port.
  std::set<std::string> crowded_names(std::size_t side, int lowest_port) const {
    std::map<std::string, std::string> peers;
    std::set<std::string> names;
    for (const CableRow& row : rows_) {
      const PlanEnd& end = end_of(row, side);
      const std::string peer = key_of(end_of(row, 1 - side));
      if (end.port >= lowest_port && peers.try_emplace(key_of(end), peer).first->second != peer) names.insert(end.name);
    }
    return names;
  }

  // A word for "ditto" that is not known stands for several switches.
  void flag_words_for_repeats(std::size_t side) {
    const std::set<std::string> crowded = crowded_names(side, kPortsOfCageOrCard + 1);
    for (const CableRow& row : rows_) {
      const std::string& name = end_of(row, side).name;
      if (!has_digit(name) && crowded.contains(name)) flag(row, RowFlaw::Name, name);
    }
  }

  void flag_missed_titles() {
    const std::set<std::string> crowded = crowded_names(0, 1);
    for (const CableRow& row : rows_) {
      if (crowded.contains(end_of(row, 0).name)) flag(row, RowFlaw::NoTitle, "");
    }
  }

  // "#C7" is a label where all labels are like it. Beside "C6" it may as well strike a cable out.
  void flag_possible_comments() {
    const auto has_plain_label = [](const CableRow& row) { return !row.first_cell.starts_with('#'); };
    if (std::ranges::none_of(rows_, has_plain_label)) return;
    for (const CableRow& row : rows_) {
      if (may_start_comment(row.first_cell)) flag(row, RowFlaw::Comment, row.first_cell);
    }
  }

  const PlanColumns& columns_;
  std::span<const CableRow> rows_;
  SheetPlan& plan_;
};

}  // namespace

void review_table(const PlanColumns& columns, std::span<const CableRow> rows, SheetPlan& plan) {
  TableReview(columns, rows, plan).run();
}

}  // namespace ibwhy::formats
