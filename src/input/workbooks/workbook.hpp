// The cells of a spreadsheet file, as text.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ibwhy::input {

// A formula gives its saved value, or "=" if it has none. A date is "2025-01-09", or "Jan-33" if it shows no day.
// Merged cells have their text in each of their rows, in the first of their columns.
struct Sheet {
  struct Row {
    std::uint64_t number = 0;
    std::vector<std::string> cells;  // from the first column to the last that is not empty
  };

  std::string name;
  bool is_hidden = false;
  std::vector<Row> rows;  // in order, without the empty ones
};

struct Workbook {
  std::string name;
  std::vector<Sheet> sheets;  // without the empty ones
};

}  // namespace ibwhy::input
