// A cabling plan as a spreadsheet saves it, with a row for each cable. UFM's NDT files are of this kind.

#include <algorithm>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "formats/fabric/fabric_reader.hpp"
#include "formats/plans/formats.hpp"
#include "formats/plans/plan_columns.hpp"
#include "formats/plans/plan_end.hpp"
#include "model/gap_kinds.hpp"
#include "text/csv_line.hpp"

namespace ibwhy::formats {
namespace {

constexpr std::size_t kLongestRow = 4096;  // a longer line is no row, and not worth splitting

struct PlannedCable {
  std::array<PlanEnd, 2> ends;
  std::uint64_t line = 0;
};

bool means_no_cable(const std::string& name) {
  constexpr std::array<std::string_view, 9> kWords{"", "-", "n/a", "none", "empty", "spare", "unused", "free", "tbd"};
  return std::ranges::count(kWords, to_lower(name)) > 0;
}

class TableReader final : public FabricReader {
 public:
  TableReader() : FabricReader("cabling plan") {}

 private:
  bool read_line(const text::Line& line) override {
    if (line.text.size() > kLongestRow || !line.program.empty()) return false;
    // Headings alone prove nothing: only a row that fits them makes this a plan.
    if (read_headings(line.text) || !columns_ || line.text.starts_with('#')) return false;
    cells_ = text::split_csv_line(line.text, separator_);
    const auto& [first, second] = *columns_;
    if (means_no_cable(cell(first.name)) || means_no_cable(cell(second.name))) {
      // A spreadsheet writes every cell, so a row that stops short was cut. Empty ones after a tab get trimmed.
      if (has_rows() && separator_ != '\t' && cells_.size() > 1 && cells_.size() <= std::max(first.name, second.name)) {
        short_row_ = line.number;
      }
      return has_rows() && cells_.size() > 1;
    }
    short_row_ = 0;
    return read_cable(line.number);
  }

  // "leaf1,3,spine2,4" is made of the same words as "Node 1,Port 1,Node 2,Port 2".
  bool read_headings(std::string_view line) {
    if (has_rows() && line.find_first_of("0123456789") != std::string_view::npos) return line == headings_;
    const auto is_number = [](const std::string& cell) { return !cell.empty() && cell[0] >= '0' && cell[0] <= '9'; };
    for (const char separator : {',', ';', '\t', '|'}) {
      if (line.find(separator) == std::string_view::npos) continue;
      const std::vector<std::string> cells = text::split_csv_line(line, separator);
      if (std::ranges::any_of(cells, is_number)) continue;
      if (const auto found = find_plan_columns(cells)) {
        columns_ = found;
        headings_ = line;
        separator_ = separator;
        return true;
      }
    }
    return false;
  }

  std::string cell(std::optional<std::size_t> column) const {
    return column && *column < cells_.size() ? std::string(trim(cells_[*column])) : "";
  }

  std::optional<PlanEnd> read_end(const EndColumns& columns) const {
    auto end =
        columns.port ? parse_plan_end(cell(columns.name), cell(columns.port)) : parse_plan_end(cell(columns.name));
    if (end && end->device.empty()) end->device = cell(columns.adapter);
    return end;
  }

  bool read_cable(std::uint64_t line) {
    const auto first = read_end((*columns_)[0]);
    const auto second = read_end((*columns_)[1]);
    if (first && second && (first->says_where() || second->says_where())) {
      if (cables_.size() <= limits::kNodes) cables_.push_back({.ends = {*first, *second}, .line = line});
      return true;
    }
    const EndColumns& bad = (*columns_)[first && !second ? 1 : 0];
    if (unread_rows_++ == 0) {
      first_unread_line_ = line;
      first_unread_cell_ = cell(bad.port.value_or(bad.name));
    }
    return has_rows();
  }

  bool has_rows() const { return !cables_.empty(); }

  void end_input() override {
    if (!has_rows()) return;
    const bool counts_cages = std::ranges::any_of(cables_, [](const PlannedCable& cable) {
      return cable.ends[0].is_in_later_cage || cable.ends[1].is_in_later_cage;
    });
    for (PlannedCable& cable : cables_) {
      for (PlanEnd& end : cable.ends) end.port = counts_cages ? end.port_in_cage.value_or(end.port) : end.port;
      views_.set_line(cable.line);
      add_planned_cable(views_, cable.ends[0], cable.ends[1]);
    }
    if (short_row_ != 0) report_damaged(short_row_);
    if (cables_.size() > limits::kNodes) {
      report_gap(make_gap<GapKind::PlanTooManyCables>({}, limits::kNodes));
    }
    if (unread_rows_ > 0) {
      report_gap(make_gap<GapKind::PlanRowsUnreadable>({}, unread_rows_, limits::kPorts, first_unread_line_,
                                                       first_unread_cell_));
    }
  }

  std::optional<std::array<EndColumns, 2>> columns_;
  std::string headings_;
  char separator_ = ',';
  std::vector<std::string> cells_;
  std::vector<PlannedCable> cables_;
  std::uint64_t short_row_ = 0;  // if it is the last
  std::uint64_t unread_rows_ = 0;
  std::uint64_t first_unread_line_ = 0;
  std::string first_unread_cell_;
};

}  // namespace

Format plan_table_format() {
  return {.name = "cabling plan",
          .anchors = {"Source", "From", "StartDevice"},
          .make_reader = make_reader<TableReader>,
          .reads_top_of_input = true};
}

}  // namespace ibwhy::formats
