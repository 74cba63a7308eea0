// What `ibwhy list` prints.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "base/strings.hpp"
#include "report/escape.hpp"
#include "report/ibnetdiscover.hpp"
#include "report/json_writer.hpp"
#include "report/natural_order.hpp"
#include "report/render.hpp"
#include "report/terminal.hpp"
#include "report/wording.hpp"

namespace ibwhy::report {
namespace {

struct Cell {
  std::string text;  // empty: not known
  bool is_number = false;
};

using Row = std::vector<Cell>;

struct Table {
  std::vector<std::string> columns;
  std::vector<Row> rows;
};

Cell number(std::int64_t value) { return {std::to_string(value), true}; }
Cell number_if_known(std::int64_t value) { return value > 0 ? number(value) : Cell{}; }
Cell cell(Guid guid) { return {guid ? to_string(guid) : ""}; }
Cell cell(Lid lid) { return lid.is_assigned() ? number(lid.value) : Cell{}; }
Cell cell(Rate rate) { return {rate == Rate{} ? "" : to_string(rate)}; }
Cell cell(PortState state) { return {state == PortState::Unknown ? "" : std::string(to_string(state))}; }

// A row for each cabled port of an adapter, and one for an adapter that has none.
Table hosts_table(const Topology& topology) {
  Table table{{"host", "device", "port", "guid", "lid", "state", "rate", "switch", "switch_port", "firmware", "rack",
               "description", "switch_label", "rail"}};
  std::set<std::uint32_t> listed;
  const auto add = [&](const Topology::End& end, Rate rate, const std::string& peer, const Topology::End& far) {
    const Topology::Node& node = topology.nodes.at(end.node);
    const NodeIdentity& card = node.identity;
    if (card.type != NodeType::Adapter || node.is_aggregation_node) return;
    listed.insert(end.node);
    table.rows.push_back({{card.host},
                          {card.device},
                          number_if_known(end.port),
                          cell(card.guid),
                          cell(end.status.lid.value_or(node.lid)),
                          cell(end.status.state),
                          cell(rate),
                          {peer},
                          number_if_known(far.port),
                          {card.firmware},
                          {node.rack},
                          {card.description},
                          {far.label},
                          {node.rail}});
  };
  for (const Topology::Link& link : topology.links) {
    add(link.lower, link.rate, topology.nodes.at(link.upper.node).name, link.upper);
    add(link.upper, link.rate, topology.nodes.at(link.lower.node).name, link.lower);
  }
  for (std::uint32_t index = 0; index < topology.nodes.size(); ++index) {
    if (!listed.contains(index)) add({.node = index}, {}, "", {});
  }
  return table;
}

Table switches_table(const Topology& topology) {
  Table table{{"name", "guid", "lid", "tier", "ports", "links", "device_id", "firmware", "rack", "rail"}};
  std::vector<int> links(topology.nodes.size());
  for (const Topology::Link& link : topology.links) {
    ++links.at(link.lower.node);
    ++links.at(link.upper.node);
  }
  for (std::size_t index = 0; index < topology.nodes.size(); ++index) {
    const Topology::Node& node = topology.nodes[index];
    const NodeIdentity& chip = node.identity;
    if (chip.type != NodeType::Switch) continue;
    table.rows.push_back({{node.name},
                          cell(chip.guid),
                          cell(node.lid),
                          number_if_known(node.tier),
                          number_if_known(chip.port_count),
                          number(links[index]),
                          {chip.device_id == 0 ? "" : fmt::format("{:#06x}", chip.device_id)},
                          {chip.firmware},
                          {node.rack},
                          {node.rail}});
  }
  return table;
}

Table links_table(const Topology& topology) {
  Table table{
      {"from", "from_port", "to", "to_port", "rate", "state", "from_guid", "to_guid", "from_label", "to_label"}};
  for (const Topology::Link& link : topology.links) {
    const Topology::Node& lower = topology.nodes.at(link.lower.node);
    const Topology::Node& upper = topology.nodes.at(link.upper.node);
    const PortState state = (link.lower.status.state == PortState::Unknown ? link.upper : link.lower).status.state;
    table.rows.push_back({{lower.name},
                          number_if_known(link.lower.port),
                          {upper.name},
                          number_if_known(link.upper.port),
                          cell(link.rate),
                          cell(state),
                          cell(lower.identity.guid),
                          cell(upper.identity.guid),
                          {link.lower.label},
                          {link.upper.label}});
  }
  return table;
}

Table sorted_table(const Topology& topology, Inventory what) {
  Table table = what == Inventory::Hosts      ? hosts_table(topology)
                : what == Inventory::Switches ? switches_table(topology)
                                              : links_table(topology);
  std::ranges::sort(table.rows, [](const Row& left, const Row& right) {
    return std::ranges::lexicographical_compare(left, right, naturally_before, &Cell::text, &Cell::text);
  });
  return table;
}

Row offender_row(const Offender& offender, bool is_for_people) {
  const std::optional<TimeSpan> span = offender.span();
  const auto time = [&](Moment TimeSpan::* end) {
    if (!span) return Cell{};
    return Cell{is_for_people ? to_string((*span).*end) : iso_time((*span).*end)};
  };
  std::set<std::string> findings;
  for (const Incident& incident : offender.incidents) findings.insert(incident.finding);
  const auto used = [&](auto figure) { return offender.usage ? Cell{figure(*offender.usage), true} : Cell{}; };
  return {number(std::ssize(offender.incidents)),
          {offender.stands_out ? "yes" : "no"},
          {offender.host},
          {describe(offender.part)},
          time(&TimeSpan::first),
          time(&TimeSpan::last),
          {fmt::format("{}", fmt::join(findings, " "))},
          number_if_known(std::ssize(offender.jobs)),
          used([](const Usage& usage) { return std::to_string(usage.jobs); }),
          used([](const Usage& usage) { return std::to_string(usage.failed); }),
          used([](const Usage& usage) { return fmt::format("{:.1f}", usage.expected); }),
          {is_for_people ? "" : std::string(to_string(offender.part.type))},
          {is_for_people ? "" : fmt::format("{}", fmt::join(offender.jobs, " "))}};
}

// Columns of which nothing is known are left out.
void write_aligned(const Table& table, std::ostream& out) {
  std::vector<std::vector<std::string>> rows(table.rows.size() + 1);
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    const auto is_unknown = [&](const Row& row) { return row[column].text.empty(); };
    if (!table.rows.empty() && std::ranges::all_of(table.rows, is_unknown)) continue;
    std::string& heading = rows[0].emplace_back(table.columns[column]);
    for (char& letter : heading) letter = static_cast<char>(std::toupper(letter));
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
      rows[row + 1].push_back(is_unknown(table.rows[row]) ? "-" : table.rows[row][column].text);
    }
  }
  for (const std::string& line : aligned(std::move(rows))) out << line << '\n';
}

void write_csv(const Table& table, std::ostream& out) {
  out << fmt::format("{}\n", fmt::join(table.columns, ","));
  for (const Row& row : table.rows) {
    for (const Cell& field : row) out << csv_field(field.text) << (&field == &row.back() ? '\n' : ',');
  }
}

void write_json(const Table& table, std::ostream& out) {
  JsonWriter json(out);
  json.open_array();
  for (const Row& row : table.rows) {
    json.open_object(JsonWriter::Layout::OneLine);
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (row[column].is_number && contains(row[column].text, ".")) {
        json.key(table.columns[column]).real(parse_real(row[column].text).value_or(0));
      } else if (row[column].is_number) {
        json.key(table.columns[column]).number(std::stoull(row[column].text));
      } else {
        json.text_if_known(table.columns[column], row[column].text);
      }
    }
    json.close();
  }
  json.close();
}

}  // namespace

void render_inventory(const Topology& topology, Inventory what, InventoryFormat format, std::ostream& out) {
  switch (format) {
    case InventoryFormat::Table: write_aligned(sorted_table(topology, what), out); break;
    case InventoryFormat::Csv: write_csv(sorted_table(topology, what), out); break;
    case InventoryFormat::Json: write_json(sorted_table(topology, what), out); break;
    case InventoryFormat::Ibnetdiscover: render_ibnetdiscover(topology, out); break;
  }
}

void render_offenders(const std::vector<Offender>& offenders, InventoryFormat format, std::ostream& out) {
  Table table{{"incidents", "repeats", "host", "part", "first_seen", "last_seen", "findings", "jobs_lost", "jobs_run",
               "jobs_failed", "failures_expected", "type", "jobs"}};
  for (const Offender& offender : offenders)
    table.rows.push_back(offender_row(offender, format == InventoryFormat::Table));
  if (format == InventoryFormat::Table) write_aligned(table, out);
  if (format == InventoryFormat::Csv) write_csv(table, out);
  if (format == InventoryFormat::Json) write_json(table, out);
}

}  // namespace ibwhy::report
