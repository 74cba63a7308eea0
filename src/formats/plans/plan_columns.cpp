#include "formats/plans/plan_columns.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <span>
#include <utility>

#include "formats/plans/plan_headings.hpp"
#include "formats/plans/plan_words.hpp"

namespace ibwhy::formats {
namespace {

using Headings = std::vector<Heading>;

constexpr std::size_t kMostHeadings = 40;  // that are known, in one table

bool is_name(const Heading& heading) { return heading.holds == ColumnHolds::Name; }

// NetBox has "Device A" or "Side A" beside "Termination A", and "side_a_device" beside "side_a_name".
void find_ports_by_other_names(Headings& headings) {
  for (Heading& heading : headings) {
    const bool is_bare_name = is_name(heading) && heading.says_name && !heading.has_noun();
    if (!heading.has_side() || (!is_bare_name && heading.holds != ColumnHolds::Termination)) continue;
    const auto has_beside = [&](ColumnHolds holds) {
      return std::ranges::any_of(headings, [&](const Heading& other) {
        return other.owner == heading.owner && other.holds == holds &&
               (other.has_noun() || !is_bare_name || holds != ColumnHolds::Name);
      });
    };
    if (!has_beside(ColumnHolds::Name)) {
      heading.holds = ColumnHolds::Name;
    } else if (!has_beside(ColumnHolds::Port)) {
      heading.holds = ColumnHolds::Port;
    }
  }
}

// In "Host,Device,Switch,Port" the device is the host's adapter.
void find_adapter_called_device(Headings& headings) {
  if (std::ranges::count_if(headings, is_name) != 3 || std::ranges::any_of(headings, &Heading::has_side)) return;
  const auto host = std::ranges::adjacent_find(headings, [](const Heading& left, const Heading& right) {
    return is_name(left) && left.names_host() && is_name(right) && right.owner.starts_with("dev");
  });
  if (host == headings.end()) return;
  host[1] = {.column = host[1].column, .owner = host->owner, .holds = ColumnHolds::Adapter, .is_second_choice = true};
}

std::optional<std::array<Heading, 2>> find_names(const Headings& headings) {
  Headings names;
  std::ranges::copy_if(headings, std::back_inserter(names), is_name);
  if (std::ranges::count(names, false, &Heading::is_second_choice) >= 2)
    std::erase_if(names, [](const Heading& name) { return name.is_second_choice; });
  const auto near = std::ranges::find(names, "near", &Heading::owner);
  const auto far = std::ranges::find(names, "far", &Heading::owner);
  if (near != names.end() && far != names.end()) {
    // "Host,Switch 1,Port 1,Switch 2,Port 2" has two cables in a row, and none between the switches.
    const auto is_host = [](const Heading& name) {
      return name.owner == "host" || name.owner == "node" || name.owner == "server";
    };
    const bool are_switches = near->noun == far->noun && (near->noun == "switch" || near->noun == "leaf");
    return are_switches && std::ranges::any_of(names, is_host) ? std::nullopt : std::optional(std::array{*near, *far});
  }
  // A bare "Name" may be the cable's.
  if (names.size() > 2) std::erase_if(names, [](const Heading& name) { return name.owner.empty(); });
  if (names.size() != 2 || (names[0].has_side() && names[0].owner == names[1].owner)) return std::nullopt;
  if (names[0].owner.empty() != names[1].owner.empty()) return std::nullopt;
  return std::array{names[0], names[1]};
}

// The column that says it is this end's, or else one that says nothing and follows this end's name.
std::optional<std::size_t> find_owned(const Headings& headings, const Heading& name, const Heading& other,
                                      ColumnHolds wanted) {
  const auto follows = [&](const Heading& heading) {
    return heading.column > name.column && (other.column < name.column || heading.column < other.column);
  };
  std::optional<std::size_t> unowned;
  for (const Heading& heading : headings) {
    if (heading.holds != wanted) continue;
    if (heading.owner == name.owner && (name.owner != other.owner || follows(heading))) return heading.column;
    if ((heading.owner.empty() || heading.owner != other.owner) && follows(heading) && !unowned)
      unowned = heading.column;
  }
  return unowned;
}

std::optional<std::size_t> find_detail(const Headings& headings, const Heading& name, const Heading& other,
                                       ColumnHolds wanted) {
  Headings plain = headings;
  std::erase_if(plain, [](const Heading& heading) { return heading.is_second_choice; });
  const std::optional<std::size_t> column = find_owned(plain, name, other, wanted);
  return column ? column : find_owned(headings, name, other, wanted);
}

EndColumns columns_of(const Headings& headings, const Heading& name, const Heading& other) {
  return {.name = name.column,
          .port = find_detail(headings, name, other, ColumnHolds::Port),
          .adapter = find_detail(headings, name, other, ColumnHolds::Adapter),
          .cage = find_detail(headings, name, other, ColumnHolds::Cage),
          .is_switch = name.names_switch()};
}

// "Port,Switch,Port,Host" has each port before its name.
void find_ports_before_names(const Headings& headings, PlanColumns& table) {
  const bool is_in_order = table.ends[0].name < table.ends[1].name;
  EndColumns& left = table.ends[is_in_order ? 0 : 1];
  EndColumns& right = table.ends[is_in_order ? 1 : 0];
  const auto is_bare_port_before = [&](const EndColumns& end) {
    return std::ranges::any_of(headings, [&](const Heading& heading) {
      return heading.column + 1 == end.name && heading.holds == ColumnHolds::Port && heading.owner.empty();
    });
  };
  table.has_bare_port_between = is_bare_port_before(right);
  if (!is_bare_port_before(left)) return;
  if (!right.port && table.has_bare_port_between && left.port == right.name - 1)
    right.port = std::exchange(left.port, {});
  if (!left.port && (right.port || left.is_switch)) left.port = left.name - 1;
}

void add_other_columns(std::span<const Heading> headings, PlanColumns& table) {
  for (const Heading& heading : headings) {
    if (heading.holds == ColumnHolds::Status) table.statuses.push_back(heading.column);
    if (heading.holds == ColumnHolds::Type) table.types.push_back(heading.column);
    table.has_other_port |= heading.holds == ColumnHolds::Port && !heading.is_second_choice &&
                            heading.column != table.ends[0].port && heading.column != table.ends[1].port;
  }
}

// "ID,Termination A,Termination B" or "termination_a_type,termination_a_id,termination_b_type,termination_b_id"
std::optional<PlanColumns> export_without_devices(std::span<const Heading> headings) {
  const auto count = [&](ColumnHolds holds, bool has_side) {
    return std::ranges::count_if(
        headings, [&](const Heading& heading) { return heading.holds == holds && heading.has_side() == has_side; });
  };
  const bool has_ports_alone = count(ColumnHolds::Id, false) == 1 && count(ColumnHolds::Termination, true) == 2;
  const bool has_ids_alone = count(ColumnHolds::Id, true) == 2 && count(ColumnHolds::Type, true) == 2;
  if (count(ColumnHolds::Name, true) > 0 || (!has_ports_alone && !has_ids_alone)) return std::nullopt;
  const std::size_t first = headings.front().column;
  const std::size_t last = headings.back().column;
  return PlanColumns{.ends = {{{.name = first}, {.name = last}}}, .first = first, .last = last, .lacks_devices = true};
}

std::optional<PlanColumns> table_of(std::span<const Heading> group) {
  if (auto refused = export_without_devices(group)) return refused;
  Headings headings(group.begin(), group.end());
  find_ports_by_other_names(headings);
  find_adapter_called_device(headings);
  const auto names = find_names(headings);
  if (!names) return std::nullopt;
  const auto& [near, far] = *names;
  PlanColumns table{.ends = {columns_of(headings, near, far), columns_of(headings, far, near)},
                    .first = headings.front().column,
                    .last = headings.back().column};
  find_ports_before_names(headings, table);
  add_other_columns(headings, table);
  return table;
}

// Of a table with one name: the port that is not that name's, as in "Port,Host,HCA" or "Host,HCA,Switch Port".
std::optional<std::size_t> find_port_of_title(const Headings& headings, const Heading& name) {
  const auto is_port = [](const Heading& heading) { return heading.holds == ColumnHolds::Port; };
  const bool follows_adapter = name.names_host() && std::ranges::count_if(headings, is_port) == 1 &&
                               std::ranges::count(headings, ColumnHolds::Adapter, &Heading::holds) == 1;
  std::vector<std::size_t> columns;
  for (const Heading& heading : headings) {
    const bool is_apart = heading.owner.empty()
                              ? heading.column < name.column || follows_adapter
                              : heading.owner != name.owner && (heading.names_switch() || heading.owner == "near");
    if (is_port(heading) && is_apart) columns.push_back(heading.column);
  }
  return columns.size() == 1 ? std::optional(columns.front()) : std::nullopt;
}

std::optional<PlanColumns> titled_table_of(Headings headings) {
  if (headings.size() > kMostHeadings || std::ranges::count_if(headings, is_name) != 1) return std::nullopt;
  const Heading name = *std::ranges::find_if(headings, is_name);
  const std::optional<std::size_t> port = find_port_of_title(headings, name);
  if (!port || name.owner.empty() || name.owner == "near") return std::nullopt;
  std::erase_if(headings, [&](const Heading& heading) { return heading.column == port; });
  PlanColumns table{.ends = {EndColumns{.name = *port, .port = port}, columns_of(headings, name, {.owner = "title"})},
                    .is_titled = true};
  add_other_columns(headings, table);
  return table;
}

// The headings of one row.
class HeadingRow {
 public:
  explicit HeadingRow(const Cells& row) : row_(row) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      std::optional<Heading> heading = read_heading(row[column]);
      if (heading) headings_.emplace_back(*heading).column = column;
    }
  }

  std::vector<PlanColumns> tables() const {
    std::vector<PlanColumns> tables;
    for (std::size_t start = 0, end = 0; start < headings_.size(); start = end) {
      end = end_of_table(start);
      std::optional<PlanColumns> table = table_of(range(start, end));
      if (!table || holds_number(*table)) continue;
      widen(*table, tables.empty() ? 0 : tables.back().last + 1,
            end < headings_.size() ? headings_[end].column : row_.size());
      tables.push_back(std::move(*table));
    }
    return tables;
  }

  // Each stands between empty columns.
  std::vector<PlanColumns> titled_tables() const {
    std::vector<PlanColumns> tables;
    for (std::size_t start = 0, end = 1; start < headings_.size(); start = end++) {
      while (end < headings_.size() && !follows_empty_column(end)) ++end;
      std::optional<PlanColumns> table = titled_table_of({range(start, end).begin(), range(start, end).end()});
      if (!table || holds_number(*table)) continue;
      table->first = headings_[start].column;
      table->last = headings_[end - 1].column;
      widen(*table, 0, row_.size());
      if (!may_name_other_end(*table)) tables.push_back(std::move(*table));
    }
    return tables;
  }

 private:
  // A heading that is not known, as in "Von,Port,To,Port".
  bool may_name_other_end(const PlanColumns& table) const {
    static const RE2 kOfRow(R"((?i)#|no\.?|nr\.?|item|label|cable.*)");
    const std::size_t port = table.ends[0].name;
    return std::ranges::any_of(std::span(row_).first(port).subspan(table.first), [](const std::string& cell) {
      return !read_heading(cell) && !RE2::FullMatch(cell, kOfRow);
    });
  }

  std::span<const Heading> range(std::size_t start, std::size_t end) const {
    return std::span(headings_).subspan(start, end - start);
  }

  // Where the next one starts: after an empty column, at the first heading again, or at a third name. A list of
  // something else may stand beside a table too, but only beyond an empty column.
  std::size_t end_of_table(std::size_t start) const {
    const std::size_t limit = std::min(headings_.size(), start + kMostHeadings);
    std::optional<std::size_t> after_other_list;
    for (std::size_t at = start + 1; at < limit; ++at) {
      const bool is_apart = follows_empty_column(at);
      const bool repeats = row_[headings_[at].column] == row_[headings_[start].column];
      if (!is_apart && !repeats && !is_name(headings_[at])) continue;
      const std::optional<PlanColumns> before = table_of(range(start, at));
      if (is_apart && !before && !after_other_list) after_other_list = at;
      if (!before || before->lacks_devices) continue;
      if ((is_apart && before->ends[0].port && before->ends[1].port) || starts_table(at, repeats)) return at;
      if (is_apart && !table_of(range(start, limit))) return at;
    }
    return after_other_list && !table_of(range(start, limit)) ? *after_other_list : limit;
  }

  bool follows_empty_column(std::size_t at) const {
    const auto between = std::span(row_).first(headings_[at].column).subspan(headings_[at - 1].column);
    return std::ranges::any_of(between, &std::string::empty);
  }

  bool starts_table(std::size_t start, bool may_lack_ports) const {
    std::size_t end = start;
    for (int names = 0; end < std::min(headings_.size(), start + kMostHeadings); ++end) {
      if (is_name(headings_[end]) && ++names > 2) break;
    }
    const std::optional<PlanColumns> table = table_of(range(start, end));
    return table && (may_lack_ports || table->has_ports());
  }

  // "leaf1,3,spine2,4" is made of the same words as "Node 1,Port 1,Node 2,Port 2".
  bool holds_number(const PlanColumns& table) const {
    const std::vector<std::size_t> used = table.of_ends();
    const auto [first, last] = std::ranges::minmax(used);
    return std::ranges::any_of(std::span(row_).first(last + 1).subspan(first),
                               [](const std::string& cell) { return has_digit(cell.substr(0, 1)); });
  }

  void widen(PlanColumns& table, std::size_t lowest, std::size_t end) const {
    const auto is_heading = [&](std::size_t column) { return !row_[column].empty() && !has_digit(row_[column]); };
    while (table.first > lowest && is_heading(table.first - 1)) --table.first;
    while (table.last + 1 < end && is_heading(table.last + 1)) ++table.last;
  }

  const Cells& row_;
  Headings headings_;
};

// A heading above stands for the columns to its right too, as it does when its cells were merged.
Cells joined_headings(const Cells& row, const Cells& above) {
  Cells joined = row;
  joined.resize(std::max(row.size(), above.size()));
  std::string_view upper;
  for (std::size_t column = 0; column < joined.size(); ++column) {
    const std::string_view own = column < above.size() ? std::string_view(above[column]) : "";
    std::string& lower = joined[column];
    if (!own.empty() || lower.empty()) upper = read_heading(own) ? own : "";
    if (lower.empty()) {
      lower = own;
    } else if (!upper.empty() && lower != upper) {
      lower.insert(0, std::string(upper) + " ");
    }
  }
  return joined;
}

// Columns of ports and adapters first, then tables.
std::pair<std::size_t, std::size_t> how_much_is_known(const std::vector<PlanColumns>& tables) {
  std::size_t details = 0;
  for (const PlanColumns& table : tables) details += table.of_ends().size() - table.ends.size();
  return {details, tables.size()};
}

}  // namespace

std::vector<std::size_t> PlanColumns::of_ends() const {
  std::vector<std::size_t> columns;
  for (const EndColumns& end : ends) {
    for (const std::optional<std::size_t> column : {std::optional(end.name), end.port, end.adapter}) {
      if (column) columns.push_back(*column);
    }
  }
  return columns;
}

bool is_heading(std::string_view cell) { return read_heading(cell).has_value(); }

bool is_plainly_heading(std::string_view cell) {
  static const RE2 kNumberedEnd(R"((?i)(device|node|end|endpoint|side|system)[ _][12])");
  return RE2::FullMatch(cell, kNumberedEnd) || (!has_digit(cell) && read_heading(cell));
}

std::vector<PlanColumns> find_titled_tables(const Cells& row) { return HeadingRow(row).titled_tables(); }

std::vector<PlanColumns> find_plan_tables(const Cells& row, const Cells& above) {
  if (std::ranges::count(row, "GID") > 0) return {};  // show_gids has a device, its port and another device too
  std::vector<PlanColumns> alone = HeadingRow(row).tables();
  if (above.empty() || std::ranges::count_if(row, is_plainly_heading) < 2) return alone;
  const Cells joined = joined_headings(row, above);
  std::vector<PlanColumns> together = HeadingRow(joined).tables();
  std::erase_if(together, [&](const PlanColumns& table) {
    return std::ranges::all_of(table.of_ends(),
                               [&](std::size_t column) { return column >= row.size() || row[column].empty(); });
  });
  // A title such as "Leaf 1" must not take anything from headings that are whole.
  return how_much_is_known(together) > how_much_is_known(alone) ? together : alone;
}

}  // namespace ibwhy::formats
