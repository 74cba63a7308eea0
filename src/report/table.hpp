// The rows of a list, and the formats in which `ibwhy list` prints them.
#pragma once

#include <cstdint>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "report/render.hpp"

namespace ibwhy::report {

struct Cell {
  enum class Kind : std::uint8_t { Text, Count, Real };

  std::string text;  // empty: not known
  Kind kind = Kind::Text;
};

using Row = std::vector<Cell>;

struct Table {
  std::vector<std::string> columns;
  std::vector<Row> rows;
  std::string left_out;  // a line for people on what has no row
};

Cell number(std::int64_t value);
Cell number_if_known(std::int64_t value);
Cell real_if_known(std::optional<double> value);
Cell cell(Guid guid);
Cell cell(Rate rate);

void sort_naturally(Table& table);
// No table has ibnetdiscover's format.
void write_table(const Table& table, InventoryFormat format, std::ostream& out);

}  // namespace ibwhy::report
