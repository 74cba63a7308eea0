#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "input/workbooks/workbook.hpp"
#include "model/gap.hpp"

namespace ibwhy::input {

Gap workbook_too_large(const std::string& name);

// A number as a spreadsheet shows it by default: "1.1000000000000001" is 1.1, and "7.0" is 7.
std::string plain_number(std::string_view stored);

// Fills the sheets of one workbook, and throws a WorkbookRefusal at its limits. Columns count from 0.
class SheetBuilder {
 public:
  void put(std::uint64_t row, std::uint64_t column, const std::string& text);
  void merge_down(std::uint64_t row, std::uint64_t column, std::uint64_t last_row);
  void end_sheet(std::string_view name, bool is_hidden);
  // For whatever else is kept in memory, such as shared strings.
  void spend(std::uint64_t cells, std::size_t text_bytes = 0);

  std::size_t bytes() const { return (cells_ * sizeof(std::string)) + text_bytes_; }
  std::vector<Sheet> take_sheets() { return std::move(sheets_); }

 private:
  struct Merge {
    std::uint64_t row = 0;
    std::uint64_t column = 0;
    std::uint64_t last_row = 0;
  };

  void fill(const Merge& merge);

  std::map<std::uint64_t, std::vector<std::string>> rows_;
  std::vector<Merge> merges_;
  std::vector<Sheet> sheets_;
  std::size_t cells_ = 0;
  std::size_t text_bytes_ = 0;
};

}  // namespace ibwhy::input
