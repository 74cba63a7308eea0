#include "base/moment.hpp"

#include <gtest/gtest.h>

#include "support/in_zone.hpp"

namespace ibwhy::test {
namespace {

constexpr double kOneHour = 3600;

Moment at(Clock clock, int month, int hour, std::optional<double> zone = {}) {
  return {clock, civil_seconds(clock == Clock::Yearless ? kYearOfYearless : 2025, month, 4, hour, 0, 0), zone};
}

TEST(Moments, WithARecordedZoneCompareAndPrintAlikeEverywhere) {
  for (const char* zone : {"UTC0", kBerlin, kLosAngeles, kAdelaide}) {
    const InZone in_zone(zone);
    const Moment noon_in_berlin = at(Clock::Utc, 7, 10, 2 * kOneHour);
    EXPECT_EQ(seconds_between(noon_in_berlin, at(Clock::Local, 7, 13)), kOneHour) << zone;
    EXPECT_EQ(seconds_between(at(Clock::Yearless, 7, 13), noon_in_berlin), -kOneHour) << zone;
    EXPECT_EQ(seconds_between(at(Clock::Utc, 7, 10), at(Clock::Local, 7, 13, 2 * kOneHour)), kOneHour) << zone;
    EXPECT_EQ(to_string(noon_in_berlin), "2025-07-04 12:00:00") << zone;
  }
}

TEST(Moments, WithNoRecordedZoneAreInThisMachines) {
  const InZone in_zone(kLosAngeles);
  EXPECT_EQ(seconds_between(at(Clock::Utc, 1, 10), at(Clock::Local, 1, 2)), 0);
  EXPECT_EQ(seconds_between(at(Clock::Utc, 7, 10), at(Clock::Local, 7, 3)), 0);
  EXPECT_EQ(to_string(at(Clock::Utc, 7, 10)), "2025-07-04 03:00:00");
}

TEST(Moments, TakeThisMachinesZoneWithTheDaylightSavingOfTheirOwnDay) {
  const InZone in_zone(kBerlin);
  for (const Clock clock : {Clock::Utc, Clock::Local, Clock::Yearless}) {
    EXPECT_EQ(this_zone_at(at(clock, 1, 12)), kOneHour);
    EXPECT_EQ(this_zone_at(at(clock, 7, 12)), 2 * kOneHour);
  }
}

TEST(Windows, HoldTheirEdgesAndWhatCannotBeComparedWithThem) {
  const Window window{.from = at(Clock::Local, 3, 2), .until = at(Clock::Local, 3, 4)};
  EXPECT_FALSE(window.holds(at(Clock::Local, 3, 1)));
  EXPECT_TRUE(window.holds(at(Clock::Local, 3, 2)));
  EXPECT_TRUE(window.holds(at(Clock::Yearless, 3, 4)));
  EXPECT_FALSE(window.holds(at(Clock::Utc, 3, 4, kOneHour)));
  EXPECT_TRUE(window.holds(Moment{Clock::Uptime, 81}));
  EXPECT_TRUE(window.holds(std::nullopt));
}

TEST(Windows, OfMoreThanHalfAYearHoldATimeWithNoYearThatAnyYearPutsInside) {
  const auto day = [](int year, int month, int date) {
    return Moment{Clock::Local, civil_seconds(year, month, date, 0, 0, 0)};
  };
  const auto holds = [](const Window& window, int month) {
    return window.holds(Moment{Clock::Yearless, civil_seconds(kYearOfYearless, month, 15, 0, 0, 0)});
  };
  const Moment now = day(2025, 11, 1);
  for (int month = 1; month <= 12; ++month) {
    EXPECT_EQ(holds({day(2025, 2, 1), day(2025, 10, 1), now}, month), month >= 2 && month < 10) << month;
    EXPECT_EQ(holds({day(2025, 2, 1), std::nullopt, now}, month), month >= 2 && month < 11) << month;
    EXPECT_EQ(holds({std::nullopt, day(2025, 9, 1), now}, month), month != 9 && month != 10) << month;
    EXPECT_TRUE(holds({day(2024, 2, 1), day(2025, 10, 1), now}, month)) << month;
  }
}

}  // namespace
}  // namespace ibwhy::test
