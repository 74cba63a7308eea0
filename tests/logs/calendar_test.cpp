#include "logs/calendar.hpp"

#include <gmock/gmock.h>

namespace ibwhy::logs {
namespace {

struct Days {
  int month;
  int first;
  int last;
};

// The year that each stretch of days ends in, as seen on the last day of 2026.
std::vector<int> years_of(const std::vector<Days>& stretches) {
  Calendar calendar({Clock::Utc, civil_seconds(2026, 12, 31, 12, 0, 0)});
  std::vector<std::pair<Moment, Calendar::Place>> ends;
  for (const Days& days : stretches) {
    ends.emplace_back();
    for (int day = days.first; day <= days.last; ++day) {
      const Moment time{Clock::Yearless, civil_seconds(kYearOfYearless, days.month, day, 0, 0, 0)};
      ends.back() = {time, calendar.place(time).value_or(Calendar::Place{})};
    }
  }
  std::vector<int> years;
  years.reserve(ends.size());
  for (const auto& [time, place] : ends)
    years.push_back(std::stoi(to_string(with_year(time, place.at - calendar.excess_of(place.run)))));
  return years;
}

TEST(Calendar, EndsALogWithinTheLastTwelveMonths) {
  EXPECT_THAT(years_of({{12, 1, 31}, {1, 1, 31}}), testing::ElementsAre(2025, 2026));
  EXPECT_THAT(years_of({{11, 5, 5}, {3, 5, 5}, {7, 5, 5}, {11, 20, 20}}), testing::ElementsAre(2025, 2026, 2026, 2026));
}

TEST(Calendar, KeepsTheNewestRecentAfterAQuietHalfYearAWrongClockOrPiecesOutOfOrder) {
  EXPECT_THAT(years_of({{2, 5, 5}, {12, 29, 29}}), testing::Each(2026));
  EXPECT_THAT(years_of({{11, 1, 20}, {2, 14, 14}, {11, 21, 30}, {12, 1, 29}}), testing::Each(2026));
  EXPECT_THAT(years_of({{12, 1, 30}, {3, 1, 31}, {2, 1, 28}, {11, 1, 30}}), testing::Each(2026));
}

TEST(Calendar, NeedsYearsAfterAQuietHalfYearButNotOverNewYear) {
  const auto needs_years = [](int first_month, int second_month) {
    Calendar calendar({Clock::Utc, civil_seconds(2026, 12, 31, 12, 0, 0)});
    for (const int month : {first_month, second_month})
      calendar.place({Clock::Yearless, civil_seconds(kYearOfYearless, month, 20, 0, 0, 0)});
    return need_years(calendar.months_without_year());
  };
  EXPECT_TRUE(needs_years(2, 12));
  EXPECT_FALSE(needs_years(12, 2));
  EXPECT_FALSE(needs_years(4, 3));
}

}  // namespace
}  // namespace ibwhy::logs
