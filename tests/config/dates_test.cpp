#include "config/dates.hpp"

#include <gmock/gmock.h>

#include "support/complaint.hpp"
#include "support/in_zone.hpp"

namespace ibwhy::config {
namespace {

using test::complaint;
using testing::HasSubstr;

class Dates : public testing::Test {
 protected:
  // It is 14:00 on 10 March 2025, two hours east of Greenwich.
  static Moment when(std::string_view text, DayEdge edge = DayEdge::Start) {
    return parse_when(text, edge, static_cast<std::time_t>(civil_seconds(2025, 3, 10, 12, 0, 0)));
  }

  static Moment march(int day, int hour, int minute, Clock clock = Clock::Local) {
    return {clock, civil_seconds(clock == Clock::Yearless ? kYearOfYearless : 2025, 3, day, hour, minute, 0)};
  }

 private:
  test::InZone zone_{"EAST-2"};
};

TEST_F(Dates, EverySpellingOfOneTimeAgrees) {
  for (const char* text : {"2025-03-14 14:17", "2025-03-14T14:17:00", " 2025/3/14  14:17:00.250", "14.03.2025 14:17",
                           "14 Mar 2025 14:17", "march 14, 2025 2:17 pm", "Fri Mar 14 14:17:00 2025",
                           "Fri, 14 Mar 2025 14:17:00", "14/03/2025 14:17", "3/14/2025 2:17PM", "14-Mar-2025 14:17"}) {
    EXPECT_EQ(when(text), march(14, 14, 17)) << text;
  }
}

TEST_F(Dates, ZonesAndMissingYearsAreKept) {
  EXPECT_EQ(when("2025-03-04T02:17:00+01:00"), march(4, 1, 17, Clock::Utc));
  EXPECT_EQ(when("2025-03-04 02:17 -0100"), march(4, 3, 17, Clock::Utc));
  EXPECT_EQ(when("2025-03-04 02:17 UTC"), march(4, 2, 17, Clock::Utc));
  EXPECT_EQ(when("Mar  4 02:17:00"), march(4, 2, 17, Clock::Yearless));
  EXPECT_EQ(when("4 March 12:17"), march(4, 12, 17, Clock::Yearless));
}

TEST_F(Dates, RelativeTimesFollowTheLocalClock) {
  for (const char* text :
       {"2h ago", "2 Hours ago", "-2h", "120 min ago", "1h60m", "12:00", "today 12:00", "@1741600800"}) {
    EXPECT_EQ(seconds_between(when(text), march(10, 12, 0)), 0) << text;
  }
  EXPECT_EQ(when("yesterday 10pm"), march(9, 22, 0));
  EXPECT_EQ(when("1 week ago"), march(3, 12, 0, Clock::Utc)) << "an age is one moment in every zone";
}

TEST_F(Dates, ADayAloneIncludesAllOfIt) {
  EXPECT_EQ(when("2025-03-04"), march(4, 0, 0));
  EXPECT_NEAR(when("2025-03-04", DayEdge::End).seconds, march(5, 0, 0).seconds, 0.01);
}

TEST_F(Dates, NothingIsGuessed) {
  EXPECT_THAT(complaint([] { when("03/04/2025"); }), HasSubstr("day/month or month/day"));
  for (const char* text :
       {"soon", "2025-02-30", "25-03-04", "2 months ago", "12", " ", "2025-03-04 25:00", "March 2025"}) {
    EXPECT_THAT(complaint([&] { when(text); }), HasSubstr("is not a time")) << text;
  }
}

}  // namespace
}  // namespace ibwhy::config
