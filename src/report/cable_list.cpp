#include "report/cable_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/strings.hpp"
#include "report/ranked_ports.hpp"

namespace ibwhy::report {
namespace {

constexpr std::array kEndColumns{"", "_port", "_label", "_guid"};
constexpr std::array kPlugColumns{"medium", "vendor", "part", "serial", "celsius", "weakest_dbm"};

struct ListedCable {
  const Topology::End* from = nullptr;
  const Topology::End* to = nullptr;  // null for a module with no link
};

bool has_read_cage(const Topology::Link& link) { return link.lower.plug || link.upper.plug; }

std::vector<ListedCable> cables_in(const Topology& topology) {
  std::vector<ListedCable> cables;
  // Two ports may share a cage, and an idle one must not make its module count twice.
  std::set<std::pair<std::uint32_t, std::string_view>> listed_modules;
  const auto note_module = [&](const Topology::End& end) {
    return end.plug && (end.plug->serial.empty() || listed_modules.emplace(end.node, end.plug->serial).second);
  };
  for (const Topology::Link& link : topology.links) {
    if (!has_read_cage(link)) continue;
    cables.push_back({&link.lower, &link.upper});
    note_module(link.lower);
    note_module(link.upper);
  }
  for (const Topology::End& end : topology.loose_ends) {
    if (end.plug && end.plug->medium != Medium::Empty && note_module(end)) cables.push_back({.from = &end});
  }
  return cables;
}

Row end_cells(const Topology& topology, const Topology::End* end) {
  if (end == nullptr) return Row(kEndColumns.size());
  const Topology::Node& node = topology.nodes.at(end->node);
  return {{node.name}, number_if_known(end->port), {end->label}, cell(node.identity.guid)};
}

Row plug_cells(const Topology::End* end) {
  if (end == nullptr || !end->plug) return Row(kPlugColumns.size());
  const Topology::Plug& plug = *end->plug;
  return {{std::string(to_string(plug.medium))}, {plug.vendor}, {plug.part}, {plug.serial}, real_if_known(plug.celsius),
          real_if_known(plug.weakest_dbm)};
}

std::string short_text(const Cell& value) {
  return value.kind == Cell::Kind::Real ? fmt::format("{:.1f}", parse_real(value.text).value_or(0)) : value.text;
}

Cell at_both_ends(const std::string& from, const std::string& to) {
  if (from == to) return {from};
  return {fmt::format("{} / {}", from.empty() ? "-" : from, to.empty() ? "-" : to)};
}

Row cable_row_for_people(const Topology& topology, const ListedCable& cable) {
  Row row{{describe_end(topology, *cable.from)}, {cable.to != nullptr ? describe_end(topology, *cable.to) : ""}};
  const Row from = plug_cells(cable.from);
  const Row to = cable.to != nullptr ? plug_cells(cable.to) : from;
  for (std::size_t column = 0; column < from.size(); ++column)
    row.push_back(at_both_ends(short_text(from[column]), short_text(to[column])));
  return row;
}

std::string describe_unread_links(const Topology& topology) {
  const auto unread = std::ranges::count_if(topology.links, [&](const Topology::Link& link) {
    return !has_read_cage(link) && !is_inside_a_switch(topology, link);
  });
  if (unread == 0) return "";
  return fmt::format("and {} with neither cage read", counted(static_cast<std::size_t>(unread), "link"));
}

}  // namespace

bool has_cables(const Topology& topology) { return !cables_in(topology).empty(); }

Table cables_for_people(const Topology& topology, const Style& style) {
  Table table{{"from", "to"}};
  table.columns.insert(table.columns.end(), kPlugColumns.begin(), kPlugColumns.end());
  for (const ListedCable& cable : cables_in(topology)) table.rows.push_back(cable_row_for_people(topology, cable));
  if (style.is_on_terminal()) table.left_out = describe_unread_links(topology);
  return table;
}

Table cables_for_programs(const Topology& topology) {
  Table table;
  for (const char* side : {"from", "to"}) {
    for (const char* column : kEndColumns) table.columns.push_back(fmt::format("{}{}", side, column));
    for (const char* column : kPlugColumns) table.columns.push_back(fmt::format("{}_{}", side, column));
  }
  for (const ListedCable& cable : cables_in(topology)) {
    Row& row = table.rows.emplace_back();
    for (const Topology::End* end : {cable.from, cable.to}) {
      std::ranges::move(end_cells(topology, end), std::back_inserter(row));
      std::ranges::move(plug_cells(end), std::back_inserter(row));
    }
  }
  return table;
}

}  // namespace ibwhy::report
