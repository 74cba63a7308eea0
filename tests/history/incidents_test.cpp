#include "history/said.hpp"
#include "support/told.hpp"

namespace ibwhy::test {
namespace {

void days_pass(Watch& watch, int days) {
  watch.wait(24 * days);
  watch.scan();
}

TEST(Incidents, OfACableAddUpOverAMonthUntilItIsForgotten) {
  Watch watch;
  for (int time = 1; time <= 4; ++time) {
    if (time % 2 == 0) watch.flap(kRail);
    if (time % 2 == 1) watch.count(kRail, Counter::SymbolErrors, 50);
    watch.scan();
    days_pass(watch, 3);
    EXPECT_EQ(said(watch.scan()).size(), time < 3 ? 0U : 1U);
  }
  const Finding finding = watch.replay().findings.at(0);
  EXPECT_EQ(finding.incidents, 4U);
  EXPECT_EQ(finding.severity, Severity::Warning);
  EXPECT_THAT(finding.next_steps.back().command, testing::HasSubstr("forget"));
  watch.forget(finding.parts.at(0).key);
  EXPECT_THAT(watch.scan().offenders, testing::IsEmpty());
}

TEST(Incidents, AreNotTheRestartsOfAHostOrTheLinksOfADeadSwitch) {
  Watch watch;
  const RailFabric whole = watch.fabric;
  for (int time = 0; time < 4; ++time) {
    watch.power_off("gpu007");
    watch.scan(2);
    watch.power_on("gpu007");
    watch.scan();
    watch.fabric.power_off("leaf03");
    watch.scan(2);
    watch.fabric = whole;
    watch.scan();
    days_pass(watch, 2);
  }
  const Report report = watch.scan();
  EXPECT_EQ(said(report), Said{"warning node.missing"});
  ASSERT_THAT(report.offenders, testing::SizeIs(1));
  EXPECT_EQ(report.offenders[0].part.name, "leaf03");
}

TEST(Incidents, ExplainAJobThatFailedThenAndNoOther) {
  Watch watch(kOneRail);
  watch.flap({"gpu002 mlx5_0"});
  watch.scan();
  const Moment dropped = watch.now;
  days_pass(watch, 5);
  const auto told_of = [&](double seconds_later) {
    Observation failure = gave_up("gpu009", "gpu002");
    const Moment time{Clock::Utc, dropped.seconds + seconds_later};
    failure.when = TimeSpan{time, time};
    return alarms_in(watch.scan(1, {failure}));
  };
  EXPECT_EQ(told_of(-60), Told{"link.down likely gpu002/1"});
  EXPECT_THAT(told_of(2 * 86'400), testing::Not(testing::Contains(testing::StartsWith("link.down"))));
}

TEST(Incidents, AreCountedByNightlyRunsTooAndOnlyWithinTheWindow) {
  Watch watch;
  for (int night = 0; night < 6; ++night) {
    watch.flap(kUplink);
    days_pass(watch, 1);
  }
  EXPECT_EQ(watch.scan().findings.at(0).incidents, 6U);
  watch.settings.window.from = Moment{Clock::Utc, watch.now.seconds - (36 * 3600)};
  EXPECT_EQ(said(watch.scan()), Said{});
  watch.settings.window = {};
  EXPECT_EQ(watch.scan().findings.at(0).incidents, 6U);
}

TEST(Incidents, DoNotIncludeThatTheHostIsOffNow) {
  Watch watch;
  for (int time = 0; time < 2; ++time) {
    watch.flap(kRail);
    watch.scan();
    days_pass(watch, 2);
  }
  watch.power_off("gpu002");
  const Report report = watch.scan();
  EXPECT_EQ(said(report), Said{"warning link.down"});
  ASSERT_THAT(report.offenders, testing::SizeIs(1));
  EXPECT_THAT(report.offenders[0].incidents, testing::SizeIs(2));
}

TEST(Incidents, OfLastWeekAreNotExplainedByTodaysErrors) {
  for (const int days : {0, 7}) {
    Watch watch;
    watch.flap(kUplink);
    watch.scan();
    days_pass(watch, days);
    watch.count(kUplink, Counter::SymbolErrors, 50);
    EXPECT_EQ(watch.scan(2).findings.at(0).explains.size(), days == 0 ? 1U : 0U);
  }
}

TEST(Incidents, OfOneCableAreOneCableInANote) {
  Watch watch;
  for (int time = 0; time < 2; ++time) {
    watch.flap(kUplink);
    watch.scan();
  }
  EXPECT_THAT(watch.scan().findings.at(0).title, testing::StartsWith("The cable between leaf03 port 41"));
}

}  // namespace
}  // namespace ibwhy::test
