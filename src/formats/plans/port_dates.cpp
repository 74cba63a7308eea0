#include "formats/plans/port_dates.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <string>
#include <vector>

#include "base/strings.hpp"

namespace ibwhy::formats {
namespace {

constexpr int kMonths = 12;
constexpr int kMostDays = 31;
constexpr int kFirstYear = 1900;

// In English, German, French, Spanish, Italian, Portuguese, Dutch and the Nordic languages.
int month_called(const std::string& word) {
  constexpr std::array<std::string_view, kMonths> kNames{" jan january januar jän janv ene gen ",
                                                         " feb february februar févr fév fev ",
                                                         " mar march mär märz mrz mars mrt ",
                                                         " apr april avr abr ",
                                                         " may mai mag mei maj ",
                                                         " jun june juni juin giu ",
                                                         " jul july juli juil lug ",
                                                         " aug august août ago ",
                                                         " sep sept september set ",
                                                         " oct october okt oktober ott out ",
                                                         " nov november ",
                                                         " dec december dez dezember déc dic des "};
  const auto* const found =
      std::ranges::find_if(kNames, [&](std::string_view names) { return contains(names, " " + word + " "); });
  return found == kNames.end() ? 0 : static_cast<int>(found - kNames.begin()) + 1;
}

int whole_year(const std::string& digits) {
  constexpr int kFirstOfLastCentury = 30;  // as Excel reads two digits
  const int year = static_cast<int>(parse_number(digits).value_or(0));
  if (digits.size() != 2) return year;
  return year + kFirstYear + (year < kFirstOfLastCentury ? 100 : 0);
}

std::optional<PortDate> with_month_name(const std::string& text) {
  static const RE2 kMonthFirst(R"((\pL+)\.?[-/ ]+(\d{1,4})(?:[-/, ]+(\d\d|\d{4}))?)");
  static const RE2 kDayFirst(R"((\d\d?)[-/. ]*(\pL+)\.?(?:[-/, ]+(\d\d|\d{4}))?)");
  std::string name;
  std::string year;
  int number = 0;
  const bool is_month_first = RE2::FullMatch(text, kMonthFirst, &name, &number, &year);
  if (!is_month_first && !RE2::FullMatch(text, kDayFirst, &number, &name, &year)) return std::nullopt;
  const int month = month_called(name);
  if (month == 0) return std::nullopt;
  // Excel shows "9-Jan" whichever of the two came first.
  return PortDate{month, number < kFirstYear ? number : number % 100, month, whole_year(year), is_month_first};
}

std::optional<PortDate> in_numbers(const std::string& text) {
  static const RE2 kYearFirst(R"((?:(\d{4}) ?(?:[-/.]|年|년) ?)?(\d\d?) ?([-/.]|月|월) ?(\d\d?)(?:日|일|\.)?)");
  static const RE2 kYearLast(R"((\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d))");
  std::string year;
  std::string mark;
  PortDate date;
  if (RE2::FullMatch(text, kYearLast, &date.first, &date.second, &year)) {
    date.is_in_typed_order = true;
    if (date.first > kMonths) date.month = date.second;
    if (date.second > kMonths) date.month = date.first;
  } else if (RE2::FullMatch(text, kYearFirst, &year, &date.first, &mark, &date.second) &&
             (!year.empty() || mark.size() > 1)) {
    date.month = date.first;
  } else {
    return std::nullopt;
  }
  date.year = whole_year(year);
  const bool is_date = date.month <= kMonths && std::max(date.first, date.second) <= kMostDays;
  return is_date ? std::optional(date) : std::nullopt;
}

// What is left when a date is formatted as a number or as text afterwards.
std::optional<PortDate> from_number_of_day(std::string_view text) {
  using namespace std::chrono;
  const sys_days day = sys_days(1899y / December / 30) + days(text.size() == 5 ? parse_number(text).value_or(0) : 0);
  const year_month_day date(day);
  const auto month = static_cast<int>(static_cast<unsigned>(date.month()));
  const auto of_month = static_cast<int>(static_cast<unsigned>(date.day()));
  const bool is_recent = date.year() > 2000y && date.year() < 2040y;
  const bool is_year_alone = month == 1 && of_month == 1 && date.year() >= 1930y && date.year() < 2000y;
  if (!is_recent && !is_year_alone) return std::nullopt;
  return PortDate{month, of_month, month, static_cast<int>(date.year())};
}

}  // namespace

std::optional<PortDate> parse_port_date(std::string_view label) {
  constexpr std::size_t kShortest = 5;  // "1-Jan"
  constexpr std::size_t kLongest = 40;
  if (label.size() < kShortest || label.size() > kLongest) return std::nullopt;
  static const RE2 kMidnight(R"([ t](0?0|12):00(:00(\.0+)?)?( am|z)?$)");
  std::string text = to_lower(label);
  RE2::Replace(&text, kMidnight, "");
  std::optional<PortDate> date = with_month_name(text);
  if (!date) date = in_numbers(text);
  if (!date) date = from_number_of_day(text);
  return date && date->first > 0 && date->second > 0 ? date : std::nullopt;
}

}  // namespace ibwhy::formats
