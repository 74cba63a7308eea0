#include "text/csv_line.hpp"

#include <csv.h>

#include <algorithm>
#include <optional>

#include "base/strings.hpp"

namespace ibwhy::text {
namespace {

constexpr std::size_t kMostCells = 1000;  // several times the widest table of ibdiagnet

void add_cell(void* text, std::size_t size, void* context) {
  auto& cells = *static_cast<std::vector<std::string>*>(context);
  if (cells.size() < kMostCells) cells.emplace_back(size == 0 ? "" : static_cast<const char*>(text), size);
}

int is_space(unsigned char letter) { return letter == ' ' ? 1 : 0; }

// The size of the first cell as it is written; none if its quote is not closed.
std::optional<std::size_t> size_of_cell(std::string_view line, std::string_view separators) {
  const std::size_t next = std::min(line.find_first_of(separators), line.size());
  const std::string_view start = trim(line.substr(0, next));
  if (!start.starts_with('"') || start == "\"") return next;
  for (std::size_t quote = line.find('"'); (quote = line.find('"', quote + 1)) != std::string_view::npos; ++quote) {
    if (line.substr(quote + 1, 1) != "\"") return std::min(line.find_first_of(separators, quote), line.size());
  }
  return std::nullopt;
}

}  // namespace

bool ends_inside_quotes(std::string_view line, std::string_view separators) {
  while (contains(line, "\"")) {
    const std::optional<std::size_t> size = size_of_cell(line, separators);
    if (!size) return true;
    line.remove_prefix(std::min(*size + 1, line.size()));
  }
  return false;
}

std::string with_lone_quotes_quoted(std::string_view line, char separator) {
  std::string quoted;
  while (contains(line, "\"")) {
    const std::string_view cell = line.substr(0, size_of_cell(line, {&separator, 1}).value_or(line.size()));
    quoted.append(trim(cell) == "\"" ? R"("""")" : cell).append(line.substr(cell.size(), 1));
    line.remove_prefix(std::min(cell.size() + 1, line.size()));
  }
  return quoted.append(line);
}

std::vector<std::string> split_csv_line(std::string_view line, char separator) {
  std::vector<std::string> cells;
  csv_parser parser{};
  csv_init(&parser, 0);
  csv_set_delim(&parser, static_cast<unsigned char>(separator));
  if (separator == '\t') csv_set_space_func(&parser, is_space);
  csv_parse(&parser, line.data(), line.size(), add_cell, nullptr, &cells);
  csv_fini(&parser, add_cell, nullptr, &cells);
  csv_free(&parser);
  return cells;
}

}  // namespace ibwhy::text
