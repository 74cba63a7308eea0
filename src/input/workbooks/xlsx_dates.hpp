// An .xlsx file stores a date as a number, and only the cell's style says that it is one.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "input/workbooks/sheet_builder.hpp"
#include "input/workbooks/xml.hpp"

namespace ibwhy::input {

// Reads styles.xml.
class NumberStyles final : public XmlHandler {
 public:
  NumberStyles(SheetBuilder& budget, bool counts_from_1904) : budget_(budget), counts_from_1904_(counts_from_1904) {}

  void open(std::string_view tag, const XmlAttributes& attributes) override;
  void close(std::string_view tag) override;

  std::string shown(std::string_view number, std::uint64_t style) const;

 private:
  enum class Shows : std::uint8_t { Number, Date, MonthAndYear };

  static Shows kind_of_code(std::string_view code);
  Shows kind_of_format(std::uint64_t id) const;

  SheetBuilder& budget_;
  bool counts_from_1904_;
  std::map<std::uint64_t, Shows> own_formats_;
  std::vector<Shows> styles_;
  bool is_in_formats_ = false;
  bool is_in_styles_ = false;
};

}  // namespace ibwhy::input
