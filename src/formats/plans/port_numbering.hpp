#pragma once

#include <set>
#include <utility>

#include "formats/plans/plan_end.hpp"

namespace ibwhy::formats {

// A label such as "1/2" counts chip and port in one plan, and cage and port in another. This learns which from all of a
// plan's labels, and also how its spreadsheet has turned them into dates.
class PortNumbering {
 public:
  void learn(const PlanEnd& end);
  // Gives the end its port. False if the label may stand for several, or for none.
  bool settle(PlanEnd& end) const;
  bool is_mixed() const { return has_later_cage_ && has_high_port_on_chip_; }

 private:
  enum class Counts : std::uint8_t { Unknown, Chips, Cages };

  Counts dates_count() const;
  std::optional<int> port_of(const PortDate& date) const;
  std::optional<int> port_in_cage(const PortDate& date) const;
  std::optional<int> port_of_new_year(int year) const;
  bool is_day_first() const { return has_day_first_ && !has_month_first_; }

  // What the labels that are still text show.
  bool has_later_cage_ = false;
  bool has_high_port_on_chip_ = false;
  bool keeps_zeros_ = false;

  // What the dates show.
  std::set<int> beside_one_;  // the numbers above 2
  std::set<int> beside_two_;
  std::set<int> years_of_typing_;
  std::set<int> years_alone_;  // of the first of January, which is how "1/20" is kept if it was taken for 2020
  bool has_month_first_ = false;
  bool has_day_first_ = false;
  bool has_year_first_ = false;
};

}  // namespace ibwhy::formats
