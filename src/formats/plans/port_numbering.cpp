#include "formats/plans/port_numbering.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/fabric/ibdiagnet_values.hpp"

namespace ibwhy::formats {
namespace {

constexpr int kPortsInCage = 2;
constexpr int kHighestMonth = 12;
constexpr int kHighestDay = 31;
constexpr int kCentury = 2000;

std::optional<int> port_at(int cage, int port) { return parse_panel_port(fmt::format("{}/{}", cage, port)); }

// "1/4/2" has become a date in 2002.
bool has_three_parts(const PortDate& date) { return date.year > kCentury && date.year <= kCentury + kPortsInCage; }

int day_of(const PortDate& date) { return date.first + date.second - date.month; }

}  // namespace

void PortNumbering::learn(const PlanEnd& end) {
  has_later_cage_ |= end.is_in_later_cage;
  has_high_port_on_chip_ |= end.is_on_first_chip && end.port > kPortsInCage;
  keeps_zeros_ |= end.is_decimal && end.is_on_first_chip && end.port % 10 == 0;
  if (!end.date) return;
  const PortDate& date = *end.date;
  const auto [low, high] = std::minmax(date.first, date.second);
  if (has_three_parts(date)) {
    has_year_first_ |= low > 1 && date.second <= kPortsInCage && date.year == kCentury + 1;
    return;
  }
  (high == 1 ? years_alone_ : years_of_typing_).insert(date.year);
  has_high_port_on_chip_ |= low == 1 && (high > kHighestDay || (high == 1 && date.year != 0 && date.year < kCentury));
  if (low > kPortsInCage || high <= kPortsInCage) return;
  (low == 1 ? beside_one_ : beside_two_).insert(high);
  // Excel swaps the two if one can be no month, so only the others tell the order.
  if (low == 1 && high <= kHighestMonth && date.month != 0)
    (date.month == 1 ? has_month_first_ : has_day_first_) = true;
}

// A plan that counts cages would use the second port of some.
PortNumbering::Counts PortNumbering::dates_count() const {
  constexpr std::size_t kEnoughCages = 4;
  if (has_later_cage_ != has_high_port_on_chip_) return has_later_cage_ ? Counts::Cages : Counts::Chips;
  if (is_mixed()) return Counts::Unknown;
  if (beside_two_.size() >= 2) return Counts::Cages;
  return beside_two_.empty() && beside_one_.size() >= kEnoughCages ? Counts::Chips : Counts::Unknown;
}

std::optional<int> PortNumbering::port_in_cage(const PortDate& date) const {
  const auto [low, high] = std::minmax(date.first, date.second);
  if (low == high || high > kPortsInCage) return port_at(high, low);
  if (date.is_in_typed_order) return port_at(date.first, date.second);
  if (has_month_first_ == has_day_first_) return std::nullopt;
  // Where cages are counted, the 1 that was taken for the month came second.
  return has_day_first_ ? port_at(date.month, day_of(date)) : port_at(day_of(date), date.month);
}

// Where days come first, "1/20" can be no day and month, and becomes the first of January 2020.
std::optional<int> PortNumbering::port_of_new_year(int year) const {
  if (year == 0) return 1;
  if (year < kCentury) return year % 100;
  if (year % 100 <= kHighestMonth || has_month_first_ || years_alone_.size() == 1) {
    return is_day_first() && !years_of_typing_.contains(year) && year % 100 > kHighestMonth ? year % 100 : 1;
  }
  return years_of_typing_.empty() || years_of_typing_.contains(year) ? std::nullopt : std::optional(year % 100);
}

std::optional<int> PortNumbering::port_of(const PortDate& date) const {
  const auto [low, high] = std::minmax(date.first, date.second);
  if (has_three_parts(date)) {
    if (has_year_first_) return port_at(date.first, date.second);
    return low == 1 ? port_at(high, date.year - kCentury) : std::nullopt;
  }
  const Counts counts = dates_count();
  if (counts == Counts::Cages) return port_in_cage(date);
  if (high == 1) return port_of_new_year(date.year);
  const bool starts_with_chip = date.is_in_typed_order && date.first == 1 && !has_later_cage_ && beside_two_.empty();
  return low == 1 && (counts == Counts::Chips || starts_with_chip) ? std::optional(high) : std::nullopt;
}

bool PortNumbering::settle(PlanEnd& end) const {
  if (end.date) {
    end.port = port_of(*end.date).value_or(0);
    return end.port != 0;
  }
  if (has_later_cage_ || dates_count() == Counts::Cages) {
    end.port = end.port_in_cage.value_or(end.port);
    return true;
  }
  constexpr int kHighestTen = 6;  // "1.10" and "1.1" are one number, and switches have up to 64 ports
  return !end.is_decimal || !end.is_on_first_chip || end.port > kHighestTen || keeps_zeros_;
}

}  // namespace ibwhy::formats
