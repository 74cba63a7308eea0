#include "history/said.hpp"
#include "support/test_host.hpp"

namespace ibwhy::test {
namespace {

const Said kFlapping{"critical link.flapping"};
const Said kErrors{"warning link.errors"};

// The number of the first run that raises an alarm, or zero.
template <typename Happen>
int first_alarm(Watch& watch, int runs, double hours_between, Happen happen) {
  for (int run = 1; run <= runs; ++run) {
    watch.wait(hours_between);
    watch.scan();
    happen();
    if (!said(watch.scan()).empty()) return run;
  }
  return 0;
}

TEST(Flaps, AddUpWithinADay) {
  for (const Watch::End& cable : {kUplink, kRail}) {
    Watch watch;
    EXPECT_EQ(first_alarm(watch, 5, 7, [&] { watch.flap(cable); }), 3);
    EXPECT_EQ(said(watch.replay()), kFlapping);
    watch.wait(23);
    EXPECT_EQ(said(watch.scan()), kFlapping);
    watch.wait(1);
    EXPECT_THAT(said(watch.scan()), testing::Not(testing::Contains(kFlapping.front())));
  }
}

TEST(Flaps, OfOneCableThatIsReseatedAtBothEndsAreNoAlarm) {
  Watch watch;
  watch.unplug(kUplink);
  watch.scan();
  watch.plug_back(kUplink);
  watch.flap(kUplink, 2);
  watch.scan();
  watch.flap(kUplink);
  EXPECT_EQ(said(watch.scan()), Said{});
}

TEST(Flaps, ThatEachOutlastARunCountToo) {
  Watch watch;
  for (int time = 0; time < 3; ++time) {
    watch.fabric.unplug(kUplink);
    watch.scan();
    watch.plug_back(kUplink);
    EXPECT_EQ(said(watch.scan()), time < 2 ? Said{} : kFlapping);
  }
}

TEST(Flaps, OfOneRailAreNoRestartThoughOnlyTheSwitchCountsThem) {
  Watch watch;
  watch.count(watch.far_end(kRail), Counter::LinkDowned, 3);
  EXPECT_EQ(said(watch.scan()), kFlapping);
}

TEST(Flaps, OfAHostsOnlyLinkAreAllowedOneMore) {
  Watch watch(kOneRail);
  EXPECT_EQ(first_alarm(watch, 5, 1, [&] { watch.flap({"gpu002 mlx5_0"}); }), 4);
}

TEST(Restarts, AreNoAlarmUntilTheyComeTooFast) {
  for (const RailShape& shape : {RailShape{.groups = 2, .hosts_per_group = 4}, kOneRail}) {
    Watch watch(shape);
    EXPECT_EQ(first_alarm(watch, 12, 1, [&] { watch.reboot("gpu002"); }), 0);
    watch.wait(2);
    EXPECT_EQ(first_alarm(watch, 6, 0, [&] { watch.reboot("gpu002"); }), 5);
    EXPECT_EQ(said(watch.scan()), Said{"warning link.flapping"});
  }
}

TEST(Restarts, LeaveErrorsThatAreNoAlarmUnlessTheyGoOn) {
  Watch watch;
  watch.reboot("gpu002");
  watch.count(watch.far_end(kRail), Counter::SymbolErrors, 5000);
  EXPECT_EQ(said(watch.scan()), Said{});
  watch.count(watch.far_end(kRail), Counter::SymbolErrors, 5000);
  EXPECT_EQ(said(watch.scan()), Said{"critical link.errors"});
}

TEST(Restarts, LeaveErrorsThatAreNoAlarmWhileTheHostIsOffEither) {
  Watch watch;
  watch.power_off("gpu002");
  for (const Watch::End& rail : watch.adapters_of("gpu002"))
    watch.count(watch.far_end(rail), Counter::SymbolErrors, 40);
  EXPECT_EQ(said(watch.scan()), Said{"warning link.down"});
  watch.power_on("gpu002");
  EXPECT_EQ(said(watch.scan()), Said{});
}

TEST(Restarts, DoNotExcuseErrorsRunAfterRun) {
  Watch watch(kOneRail);
  const auto drop_with_errors = [&] {
    watch.count({"leaf01", 2}, Counter::LinkDowned, 1);
    watch.count({"leaf01", 2}, Counter::SymbolErrors, 4000);
  };
  EXPECT_EQ(first_alarm(watch, 8, 0, drop_with_errors), 5);
}

TEST(Restarts, AreRuledOutByAdaptersThatKeepCounting) {
  for (const std::size_t rails : {5, 8}) {
    Watch watch;
    const auto drop_together = [&] {
      for (std::size_t rail = 0; rail < rails; ++rail) watch.flap(watch.adapters_of("gpu002")[rail]);
    };
    EXPECT_EQ(first_alarm(watch, 8, 1, drop_together), rails == 5 ? 4 : 5);
  }
  Watch watch(kOneRail);
  const auto outage = [&] {
    watch.unplug({"leaf01", 2});
    watch.scan();
    watch.plug_back({"leaf01", 2});
  };
  EXPECT_EQ(first_alarm(watch, 8, 1, outage), 5);
}

TEST(Restarts, OfASwitchAreTheSwitchs) {
  Watch watch;
  const auto restart = [&] {
    for (const int port : {1, 2, 3, 4, 41, 42, 43, 44})
      watch.count(watch.far_end({"leaf03", port}), Counter::LinkDowned, 1);
  };
  EXPECT_EQ(first_alarm(watch, 5, 0, restart), 4);
  const Report report = watch.scan();
  EXPECT_EQ(said(report), kFlapping);
  EXPECT_EQ(report.findings.at(0).suspects.at(0).name, "leaf03");
}

TEST(Errors, AddUpWithinAnHourAndWithinADay) {
  Watch hourly;
  EXPECT_EQ(first_alarm(hourly, 5, 0, [&] { hourly.count(kUplink, Counter::SymbolErrors, 3); }), 4);
  Watch daily;
  EXPECT_EQ(first_alarm(daily, 20, 1, [&] { daily.count(kUplink, Counter::SymbolErrors, 8); }), 13);
  Watch seldom;
  EXPECT_EQ(first_alarm(seldom, 40, 3, [&] { seldom.count(kUplink, Counter::SymbolErrors, 8); }), 0);
}

TEST(Errors, StayAnAlarmAtTheirWorstForADay) {
  Watch watch;
  watch.count(kUplink, Counter::SymbolErrors, 20'000);
  const Said critical{"critical link.errors"};
  EXPECT_EQ(said(watch.scan(3)), critical);
  watch.wait(12);
  watch.count(kUplink, Counter::SymbolErrors, 20);
  EXPECT_EQ(said(watch.scan()), critical);
  watch.wait(12);
  watch.count(kUplink, Counter::SymbolErrors, 20);
  EXPECT_EQ(said(watch.scan(2)), kErrors);
  watch.wait(24);
  const Report quiet = watch.scan();
  EXPECT_EQ(said(quiet), Said{});
  EXPECT_TRUE(has_note(quiet, "link.errors"));
}

TEST(Errors, ThatStandStillAreNoAlarmEvenAfterTheHostWasOff) {
  Watch watch;
  watch.count(kRail, Counter::SymbolErrors, 5000);
  watch.saved = {};
  EXPECT_EQ(said(watch.scan()), kErrors);
  EXPECT_EQ(said(watch.scan()), Said{});
  watch.fabric.unplug(kRail);
  watch.scan(3);
  watch.plug_back(kRail);
  EXPECT_EQ(said(watch.scan()), Said{});
}

TEST(Errors, OfAHostDrainItOnlyWhileTheyGrow) {
  Timer timer;
  TestHost host("oak1", 8);
  for (const std::uint64_t errors : {0, 20'000}) {
    host.nodes[2].port(1).counters.set(Counter::SymbolErrors, errors);
    EXPECT_EQ(timer.run(host).verdict() == Verdict::Critical, errors > 0);
  }
  EXPECT_EQ(said(timer.run(host)), kErrors);
}

TEST(Errors, OnPcieAddUpToo) {
  Timer timer;
  TestHost host;
  for (std::uint64_t errors = 0; errors <= 12; errors += 4) {
    host.card(1).errors.correctable = {{"BadTLP", errors}, {"TOTAL", errors}};
    EXPECT_EQ(said(timer.run(host)), errors < 12 ? Said{} : Said{"warning pcie.errors"});
  }
  EXPECT_EQ(said(timer.run(host)), Said{"warning pcie.errors"});
}

TEST(OldLinkDowns, StandOutBesideZerosHoweverManyCablesHaveThem) {
  for (const int cables : {1, 4}) {
    Watch watch;
    for (int port = 1; port <= cables; ++port) watch.flap({"leaf03", port}, 254);
    watch.saved = {};
    EXPECT_EQ(said(watch.scan()), Said(cables, "warning link.flapping"));
    EXPECT_EQ(said(watch.scan(3)), Said(cables, "warning link.flapping"));
  }
}

TEST(OldLinkDowns, OfAHostThatWasOftenRestartedAreNoAlarm) {
  Watch watch;
  for (int time = 0; time < 20; ++time) watch.reboot("gpu002");
  watch.saved = {};
  EXPECT_EQ(said(watch.scan()), Said{});
}

TEST(Bounds, NoiseThatNeverStopsKeepsAFewEventsAndOneRecord) {
  Watch watch({.groups = 3, .hosts_per_group = 1, .devices = {"mlx5_0"}});
  watch.settings.thresholds.history_days = 1;
  for (int run = 0; run < 27 * Timer::kRunsInAnHour; ++run) {
    watch.count(kUplink, Counter::SymbolErrors, 2);
    watch.scan();
  }
  EXPECT_LT(watch.saved.history.events.size(), 45U);
  EXPECT_THAT(watch.saved.history.faults, testing::SizeIs(1));
  watch.wait(25);
  watch.scan();
  watch.wait(49);
  watch.scan();
  EXPECT_THAT(watch.saved.history.events, testing::IsEmpty());
  EXPECT_THAT(watch.saved.history.faults, testing::IsEmpty());
}

}  // namespace
}  // namespace ibwhy::test
