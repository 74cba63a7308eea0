#include "formats/plans/table_rows.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "formats/plans/plan_titles.hpp"
#include "formats/plans/plan_words.hpp"
#include "model/description.hpp"

namespace ibwhy::formats {
namespace {

std::string cell_at(const Cells& row, std::optional<std::size_t> column) {
  return column && *column < row.size() ? row[*column] : "";
}

bool any_cell(const Cells& row, const std::vector<std::size_t>& columns, bool (*test)(std::string_view)) {
  return std::ranges::any_of(columns, [&](std::size_t column) { return column < row.size() && test(row[column]); });
}

// Not a sentence, a date, a sign, or the several names of a split cable.
bool may_be_name(std::string_view cell) {
  constexpr std::size_t kLongest = 256;
  constexpr std::size_t kMostWords = 6;
  const bool is_date = has_digit(cell.substr(0, 1)) && cell.size() > 1 && !parse_number(cell) && parse_port_date(cell);
  return cell.size() <= kLongest && (has_digit(cell) || has_letter(cell)) && !contains(cell, ",") && !is_date &&
         split_words(cell).size() <= kMostWords && !is_formula_error(cell) && cell != "0";
}

bool is_port_number(std::string_view cell) {
  const std::optional<PlanEnd> end = parse_plan_end("", cell);
  return end && (end->port != 0 || end->date);
}

}  // namespace

// A peer is taken from the row above only if this row gives its port.
bool TableRows::EndCells::is_unused() const {
  const auto is_given = [](const std::string& cell) { return !cell.empty() && !means_no_cable(cell); };
  return name.empty() ? !is_given(port) && !is_given(adapter) : means_no_cable(name);
}

// A form may have "1" for the port of every peer, also where there is none.
bool TableRows::EndCells::lacks_name() const {
  const auto tells_port = [](const std::string& cell) { return has_digit(cell) && cell != "1"; };
  return may_hide_name(name) && (tells_port(port) || tells_port(adapter) || (has_letter(name) && port == "1"));
}

TableRows::TableRows(PlanColumns columns, const Cells& headings, std::string title, SheetPlan& plan)
    : columns_(std::move(columns)),
      used_(columns_.of_ends()),
      name_headings_{cell_at(headings, columns_.ends[0].name), cell_at(headings, columns_.ends[1].name)},
      title_(std::move(title)),
      plan_(plan) {}

bool TableRows::has_labels_first() const { return std::ranges::count(used_, 0U) == 0; }

bool TableRows::holds_data(const Cells& row) const {
  const bool repeats_headings = !name_headings_[0].empty() &&
                                cell_at(row, columns_.ends[0].name) == name_headings_[0] &&
                                cell_at(row, columns_.ends[1].name) == name_headings_[1];
  const auto numbers_an_end = [](std::string_view cell) { return has_digit(cell) && is_plainly_heading(cell); };
  return !repeats_headings && any_cell(row, used_, has_digit) && !any_cell(row, used_, numbers_an_end);
}

TableRows::Ends TableRows::cells_of(const Cells& row) const {
  const auto end_at = [&](const EndColumns& end) {
    return EndCells{cell_at(row, end.name), cell_at(row, end.port), cell_at(row, end.adapter), cell_at(row, end.cage)};
  };
  Ends ends{end_at(columns_.ends[0]), end_at(columns_.ends[1])};
  if (columns_.is_titled) ends[0].name = title_;
  return ends;
}

bool TableRows::are_other_headings(const Ends& ends) const {
  const auto is_word = [](const std::string& cell) {
    return !cell.empty() && !has_digit(cell) && !is_ditto(cell) && !means_no_cable(cell) && !is_formula_error(cell) &&
           !is_other_kind_of_port(cell);
  };
  const auto has_word_for_port = [&](const EndCells& end) { return is_word(end.port); };
  const auto has_heading_for_port = [&](const EndCells& end) {
    return is_word(end.port) && is_plainly_heading(end.port);
  };
  return is_word(ends[0].name) && is_word(ends[1].name) ? std::ranges::any_of(ends, has_word_for_port)
                                                        : std::ranges::all_of(ends, has_heading_for_port);
}

// "Host,leaf01,leaf02,leaf03"
bool TableRows::are_headings_of_grid(const Ends& ends) const {
  const auto is_name = [](const std::string& cell) { return is_like_host_name(cell) && !is_port_number(cell); };
  const auto has_switch_for_port = [&](const EndCells& end, const EndCells& other) {
    return is_name(end.port) && name_family(end.port) == name_family(other.name);
  };
  return !has_digit(ends[0].name) && has_switch_for_port(ends[0], ends[1]) && has_switch_for_port(ends[1], ends[1]);
}

std::string TableRows::shape_of(const Ends& ends) {
  std::string shape;
  for (const EndCells& end : ends) shape += name_family(end.name) + "\n" + name_family(end.port) + "\n";
  return shape;
}

// Nothing if the row is one of the table's.
std::optional<TableRows::Outcome> TableRows::read_outside_table(const Ends& ends) {
  if (are_headings_of_grid(ends)) {
    below_ = Below::Grid;
    return Outcome::NoCable;
  }
  if (are_other_headings(ends)) {
    const auto has_heading = [](const EndCells& end) { return is_heading(end.name) || is_heading(end.port); };
    below_ = std::max(below_, std::ranges::any_of(ends, has_heading) ? Below::OtherHeadings : Below::Words);
  } else if (below_ == Below::Words && shapes_.contains(shape_of(ends))) {
    below_ = Below::OwnHeadings;
  }
  if (below_ == Below::OwnHeadings) return std::nullopt;
  const bool may_be_cable = below_ == Below::Grid
                                ? has_digit(ends[0].name) && has_digit(ends[0].port + ends[1].name + ends[1].port)
                                : is_like_host_name(ends[0].name) && is_like_host_name(ends[1].name);
  return may_be_cable ? leave_out(RowFlaw::NoHeadings, ends[0].name) : Outcome::NotItsOwn;
}

// The next switch's ports may follow with no headings of their own. What may be a title and is not understood ends the
// last one.
bool TableRows::take_title(const Cells& row) {
  const auto [own, peer] = cells_of(row);
  if (is_port_number(own.port) || !peer.port.empty() || !peer.adapter.empty()) return false;
  const std::string title = device_in_title(row, columns_);
  const bool names_peer = !peer.name.empty() && (title.empty() || name_family(title) != name_family(title_));
  if (names_peer || !has_digit(own.port + peer.name)) return false;
  title_ = title;
  above_ = {};
  return true;
}

// An adapter's name needs no heading.
std::string TableRows::loose_device_in(const Cells& row) const {
  std::set<std::string> devices;
  for (std::size_t column = columns_.first; column <= columns_.last && column < row.size(); ++column) {
    if (is_verbs_device(row[column])) devices.insert(row[column]);
  }
  return devices.size() == 1 ? *devices.begin() : "";
}

// Also notes the row's cells for the next. False if a mark has nothing above it.
bool TableRows::take_dittos(Ends& ends) {
  bool are_all_known = true;
  for (std::size_t end = 0; end < ends.size(); ++end) {
    const std::string& name = ends[end].name;
    if (!name.empty() && (name == above_[end].name || is_ditto(name))) ++repeats_[end].written;
    for (const auto column : {&EndCells::name, &EndCells::port, &EndCells::adapter, &EndCells::cage}) {
      std::string& cell = ends[end].*column;
      std::string& above = above_[end].*column;
      if (cell.empty()) continue;
      are_all_known &= !above.empty() || !is_ditto(cell);
      is_ditto(cell) ? cell = above : above = cell;
    }
    if (ends[end].cage.empty()) ends[end].cage = above_[end].cage;
  }
  return are_all_known;
}

// With no column for a host's port, its blank name beside the same port of the next switch may well be a repeat.
bool TableRows::may_be_next_rail(const Ends& ends, const Ends& above) const {
  const std::size_t host = ends[0].name.empty() ? 0 : 1;
  const EndCells& other = ends[1 - host];
  return ends[host].name.empty() && !columns_.ends[host].port && !columns_.ends[host].adapter && !other.name.empty() &&
         other.name != above[1 - host].name && !other.port.empty() && other.port == above[1 - host].port;
}

TableRows::Outcome TableRows::read(const Cells& row, std::uint64_t line) {
  line_ = line;
  const auto filled = std::ranges::count_if(used_, [&](std::size_t column) { return !cell_at(row, column).empty(); });
  if (filled == 0) return Outcome::NotItsOwn;
  if (columns_.lacks_devices) {
    plan_.lacks_devices = true;
    return Outcome::Cable;
  }
  if (columns_.is_titled && take_title(row)) return Outcome::NotItsOwn;
  Ends ends = cells_of(row);
  is_row_like_cable_ = false;
  if (const std::optional<Outcome> outcome = read_outside_table(ends)) return *outcome;
  const Ends above = above_;
  const bool are_dittos_known = take_dittos(ends);
  if (filled == 1) {
    // "leaf01" may head the rows of its ports, and "Rack 2" heads no device's.
    if (contains(ends[0].name + ends[1].name, " ")) above_ = {};
    return Outcome::NotItsOwn;
  }
  if (!are_dittos_known || may_be_next_rail(ends, above)) return leave_out(RowFlaw::Repeat, "");
  for (std::size_t end = 0; end < ends.size(); ++end) {
    if (ends[end].lacks_name() && !ends[1 - end].is_unused()) return leave_out(RowFlaw::Name, ends[end].name);
  }
  if (ends[0].is_unused() || ends[1].is_unused()) return Outcome::NoCable;
  is_row_like_cable_ = columns_.has_ports() && std::ranges::any_of(ends, [&](const EndCells& end) {
                         return columns_.is_titled ? is_verbs_device(end.port) || is_verbs_device(end.adapter)
                                                   : is_like_host_name(end.name) || is_formula_error(end.name);
                       });
  if (columns_.is_titled && title_.empty()) return leave_out(RowFlaw::NoTitle, "");
  return read_cable(row, std::move(ends), above);
}

bool TableRows::is_of_other_kind(const Cells& row, const Ends& ends) const {
  return any_cell(row, columns_.types, is_other_kind) || is_other_kind_of_port(ends[0].port) ||
         is_other_kind_of_port(ends[1].port);
}

std::optional<std::string> TableRows::find_patch_panel(const Cells& row, const Ends& ends) const {
  for (const EndCells& end : ends) {
    if (is_patch_panel(end.port)) return end.name;
  }
  const auto type =
      std::ranges::find_if(columns_.types, [&](std::size_t column) { return is_patch_panel(cell_at(row, column)); });
  return type == columns_.types.end() ? std::nullopt : std::optional(row[*type]);
}

TableRows::Outcome TableRows::read_cable(const Cells& row, Ends ends, const Ends& above) {
  if (is_of_other_kind(row, ends)) {
    ++plan_.cables_of_other_kinds;
    return Outcome::Cable;
  }
  if (const auto panel = find_patch_panel(row, ends)) return leave_out(RowFlaw::Panel, *panel);
  PlannedCable cable{.line = line_,
                     .is_in_use = !any_cell(row, columns_.statuses, means_not_in_use),
                     .loose_device = loose_device_in(row)};
  for (std::size_t end = 0; end < ends.size(); ++end) {
    std::string& name = ends[end].name;
    cable.is_name_assumed[end] = name.empty();
    if (name.empty()) name = above[end].name;
    if (name.empty() || means_no_cable(name)) return leave_out(RowFlaw::Repeat, "");
    if (!may_be_name(name)) return leave_out(RowFlaw::Name, name);
    if (means_no_cable(ends[end].port)) ends[end].port.clear();
  }
  return add_cable(row, ends, std::move(cable));
}

TableRows::Outcome TableRows::add_cable(const Cells& row, const Ends& ends, PlannedCable cable) {
  for (std::size_t end = 0; end < ends.size(); ++end) {
    const auto& [name, port, adapter, cage] = ends[end];
    std::optional<PlanEnd> read = columns_.ends[end].port ? parse_plan_end(name, port) : parse_plan_end(name);
    if (!read) return leave_out(RowFlaw::Port, port.empty() ? name : port);
    if (read->device.empty() && !means_no_cable(adapter)) read->device = adapter;
    read->is_called_switch = columns_.ends[end].is_switch;
    cable.ends[end] = std::move(*read);
  }
  if (!cable.ends[0].says_where() && !cable.ends[1].says_where()) {
    const bool has_two_names = is_like_host_name(ends[0].name) && is_like_host_name(ends[1].name);
    if (columns_.has_ports() && has_two_names) return leave_out(RowFlaw::Port, "");
    plan_.add_stray(
        {.line = line_, .names = {ends[0].name, ends[1].name}, .has_two_ends = has_two_names, .flaw = RowFlaw::Port});
    return Outcome::NoCable;
  }
  // In a row that has slipped by a column, ports stand for names and names for adapters.
  const auto* const numbered =
      std::ranges::find_if(ends, [](const EndCells& end) { return parse_number(end.name).has_value(); });
  const auto has_port = [](const PlanEnd& end) { return end.port != 0 || end.date; };
  if (numbered != ends.end() && std::ranges::none_of(cable.ends, has_port))
    return leave_out(RowFlaw::Name, numbered->name);
  plan_.has_too_many_cables |= plan_.cables.size() >= limits::kNodes;
  if (plan_.has_too_many_cables) return Outcome::Cable;
  for (std::size_t end = 0; end < ends.size(); ++end) {
    if (cable.is_name_assumed[end]) repeats_[end].left_blank.push_back(plan_.cables.size());
  }
  shapes_.insert(shape_of(ends));
  rows_.push_back({plan_.cables.size(), {ends[0].cage, ends[1].cage}, has_labels_first() ? row[0] : ""});
  plan_.cables.push_back(std::move(cable));
  return Outcome::Cable;
}

TableRows::Outcome TableRows::leave_out(RowFlaw flaw, std::string_view cell) {
  plan_.leave_out(flaw, line_, cell);
  // A table of network flows has such headings too, and ports that are too high.
  plan_.has_unread_cables |= is_row_like_cable_ && !parse_number(cell);
  return Outcome::NoCable;
}

// In a column that nearly always writes a name again, a blank is an oversight.
void TableRows::finish() {
  constexpr std::uint64_t kWrittenForEachBlank = 4;
  for (const Repeats& repeats : repeats_) {
    if (repeats.written <= kWrittenForEachBlank * repeats.left_blank.size()) continue;
    for (const std::size_t cable : repeats.left_blank) plan_.cables[cable].is_repeat_doubtful = true;
  }
  review_table(columns_, rows_, plan_);
}

}  // namespace ibwhy::formats
