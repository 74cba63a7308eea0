#include "input/workbooks/xlsx_dates.hpp"

#include <fmt/format.h>

#include <chrono>

#include "base/strings.hpp"

namespace ibwhy::input {

void NumberStyles::open(std::string_view tag, const XmlAttributes& attributes) {
  is_in_formats_ |= tag == "numFmts";
  is_in_styles_ |= tag == "cellXfs";
  const std::uint64_t format = parse_number(attributes["numFmtId"]).value_or(0);
  if (is_in_formats_ && tag == "numFmt") {
    budget_.spend(1);
    own_formats_[format] = kind_of_code(attributes["formatCode"]);
  } else if (is_in_styles_ && tag == "xf") {
    styles_.push_back(kind_of_format(format));
  }
}

void NumberStyles::close(std::string_view tag) {
  if (tag == "numFmts" || tag == "cellXfs") is_in_formats_ = is_in_styles_ = false;
}

// As "d\-mmm". What is quoted, escaped or in brackets is no part of a date.
NumberStyles::Shows NumberStyles::kind_of_code(std::string_view code) {
  const std::string lower = to_lower(code);
  bool has_day = false;
  bool has_year = false;
  for (std::size_t at = 0; at < lower.size(); ++at) {
    const char letter = lower[at];
    has_day |= letter == 'd';
    has_year |= letter == 'y';
    if (letter == '\\') ++at;
    if (letter == '"' || letter == '[') at = std::min(lower.find(letter == '[' ? ']' : '"', at + 1), lower.size());
  }
  if (has_day) return Shows::Date;
  return has_year ? Shows::MonthAndYear : Shows::Number;
}

// The built-in formats are those of ECMA-376, part 1, 18.8.30. Those from 27 on are East Asian.
NumberStyles::Shows NumberStyles::kind_of_format(std::uint64_t id) const {
  if (const auto own = own_formats_.find(id); own != own_formats_.end()) return own->second;
  if (id == 17) return Shows::MonthAndYear;
  const bool is_date = (id >= 14 && id <= 16) || id == 22 || (id >= 27 && id <= 36) || (id >= 50 && id <= 58);
  return is_date ? Shows::Date : Shows::Number;
}

std::string NumberStyles::shown(std::string_view number, std::uint64_t style) const {
  using namespace std::chrono;
  // A number that is typed over a date keeps the style, so one that may be a port stays a number.
  constexpr double kFirstDay = 367;
  constexpr double kLastDay = 2'900'000;
  const Shows shows = style < styles_.size() ? styles_[style] : Shows::Number;
  const double serial = shows == Shows::Number ? 0 : parse_real(number).value_or(0);
  if (serial < kFirstDay || serial > kLastDay) return plain_number(number);
  const sys_days epoch = counts_from_1904_ ? 1904y / January / 1 : 1899y / December / 30;
  const year_month_day date = epoch + days(static_cast<int>(serial));
  const auto month = static_cast<unsigned>(date.month());
  const auto year = static_cast<int>(date.year());
  if (shows == Shows::Date || date.day() != 1d) {
    return fmt::format("{}-{:02}-{:02}", year, month, static_cast<unsigned>(date.day()));
  }
  constexpr std::string_view kMonths = "JanFebMarAprMayJunJulAugSepOctNovDec";
  return fmt::format("{}-{:02}", kMonths.substr(std::size_t{3} * (month - 1), 3), year % 100);
}

}  // namespace ibwhy::input
