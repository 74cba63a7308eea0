#include "text/csv_line.hpp"

#include <csv.h>

namespace ibwhy::text {
namespace {

constexpr std::size_t kMostCells = 1000;  // several times the widest table of ibdiagnet

void add_cell(void* text, std::size_t size, void* context) {
  auto& cells = *static_cast<std::vector<std::string>*>(context);
  if (cells.size() < kMostCells) cells.emplace_back(size == 0 ? "" : static_cast<const char*>(text), size);
}

int is_space(unsigned char letter) { return letter == ' ' ? 1 : 0; }

}  // namespace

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
