#include "report/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "base/strings.hpp"
#include "report/escape.hpp"
#include "report/json_writer.hpp"
#include "report/natural_order.hpp"
#include "report/terminal.hpp"
#include "report/wording.hpp"

namespace ibwhy::report {
namespace {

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
  if (!table.left_out.empty()) out << table.left_out << '\n';
}

void write_csv(const Table& table, std::ostream& out) {
  out << fmt::format("{}\n", fmt::join(table.columns, ","));
  for (const Row& row : table.rows) {
    for (const Cell& field : row) {
      // A negative number is no formula.
      out << (field.kind == Cell::Kind::Text ? csv_field(field.text) : field.text)
          << (&field == &row.back() ? '\n' : ',');
    }
  }
}

void write_json(const Table& table, std::ostream& out) {
  JsonWriter json(out);
  json.open_array();
  for (const Row& row : table.rows) {
    json.open_object(JsonWriter::Layout::OneLine);
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (row[column].kind == Cell::Kind::Real) {
        json.key(table.columns[column]).real(parse_real(row[column].text).value_or(0));
      } else if (row[column].kind == Cell::Kind::Count) {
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

Cell number(std::int64_t value) { return {std::to_string(value), Cell::Kind::Count}; }
Cell number_if_known(std::int64_t value) { return value > 0 ? number(value) : Cell{}; }
Cell cell(Guid guid) { return {guid ? to_string(guid) : ""}; }
Cell cell(Rate rate) { return {rate == Rate{} ? "" : to_string(rate)}; }

Cell real_if_known(std::optional<double> value) {
  return value && std::isfinite(*value) ? Cell{fmt::to_string(rounded(*value)), Cell::Kind::Real} : Cell{};
}

void sort_naturally(Table& table) {
  std::ranges::sort(table.rows, [](const Row& left, const Row& right) {
    return std::ranges::lexicographical_compare(left, right, naturally_before, &Cell::text, &Cell::text);
  });
}

void write_table(const Table& table, InventoryFormat format, std::ostream& out) {
  if (format == InventoryFormat::Table) write_aligned(table, out);
  if (format == InventoryFormat::Csv) write_csv(table, out);
  if (format == InventoryFormat::Json) write_json(table, out);
}

}  // namespace ibwhy::report
