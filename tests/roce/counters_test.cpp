// The growth of a driver's own counters, and of its interface's.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "roce/roce_host.hpp"
#include "support/watch.hpp"

namespace ibwhy::test {
namespace {

class RoceCounters : public testing::Test {
 protected:
  Report report() const { return judge_hosts({now_}, {}, {before_}); }
  Alarms alarms() const { return host_alarms_in(report()); }
  void count_everywhere(Counter counter, std::uint64_t more) {
    for (int rail = 0; rail < 8; ++rail) now_.count(rail, counter, more);
  }

  RoceHost before_;
  RoceHost now_ = before_.later(600);
};

TEST_F(RoceCounters, OnlyGrowthIsJudged) {
  now_.count(2, Counter::AckTimeouts, 90'000);
  const Report alone = judge_hosts({now_});
  EXPECT_EQ(host_alarms_in(alone), Alarms{});
  EXPECT_TRUE(is_noted(alone, GapKind::TransportCountersUndated));
  EXPECT_FALSE(alone.checked.contains(Aspect::Transport));
  EXPECT_EQ(alarms(), Alarms{"warning transport.retransmits oak1/0000:21:00.0"});
  EXPECT_EQ(report().checked.at(Aspect::Transport), 8U);
}

TEST_F(RoceCounters, InfinibandPortsAreJudgedAlike) {
  TestHost before;
  for (NodeReading& node : before.nodes) node.port(1).counters.set(Counter::SequenceErrorsSent, 5);
  TestHost now = before;
  now.nodes[1].port(1).counters.set(Counter::SequenceErrorsSent, 4000);
  const Report told = judge_hosts({now}, {}, {before});
  EXPECT_EQ(host_alarms_in(told), Alarms{"warning transport.retransmits oak1/0000:11:00.0"});
  EXPECT_THAT(steps_in(told.findings.at(0)), testing::HasSubstr("ibwhy scan"));
}

TEST_F(RoceCounters, APeerThatDiedIsANote) {
  count_everywhere(Counter::AckTimeouts, 28);
  count_everywhere(Counter::RetriesExceeded, 4);
  EXPECT_EQ(alarms(), Alarms{});
  EXPECT_EQ(report().findings.at(0).id, "transport.retransmits");
}

TEST_F(RoceCounters, LossOnEveryRailIsWeighedAgainstTheTrafficAndAccusesNoCable) {
  count_everywhere(Counter::SequenceErrorsSent, 500);
  EXPECT_EQ(alarms(), Alarms{});
  count_everywhere(Counter::SequenceErrorsSent, 5000);
  const Finding finding = report().findings.at(0);
  EXPECT_EQ(finding.severity, Severity::Warning);
  EXPECT_EQ(finding.confidence, Confidence::Possible);
  EXPECT_EQ(std::ranges::count(finding.suspects, SuspectType::Link, &Suspect::type), 0);
}

TEST_F(RoceCounters, TheOnlyRailInUseDoesNotStandOut) {
  now_ = before_.later(600, 0);
  now_.count(2, Counter::RdmaPacketsSent, 10'000'000);
  now_.count(2, Counter::SequenceErrorsSent, 500);
  EXPECT_EQ(alarms(), Alarms{});
}

TEST_F(RoceCounters, CongestionNoticesAreAnAlarmOnlyIfTheyAreIgnored) {
  now_.count(2, Counter::CongestionNotices, 500'000);
  now_.count(2, Counter::IgnoredCongestionNotices, 300);
  EXPECT_EQ(alarms(), Alarms{});
  EXPECT_EQ(report().findings.at(0).id, "link.congested");
  now_.count(3, Counter::IgnoredCongestionNotices, 300);
  EXPECT_EQ(alarms(), Alarms{"warning roce.qos oak1/0000:31:00.0"});
}

TEST_F(RoceCounters, DamagedFramesAccuseTheCable) {
  now_.count(2, Counter::DamagedFrames, 40);
  EXPECT_EQ(alarms_of(now_), Alarms{});
  EXPECT_EQ(alarms(), Alarms{"warning link.errors oak1/0000:21:00.0"});
  now_.machine.boot_id = "second";
  EXPECT_EQ(alarms(), Alarms{});
}

TEST_F(RoceCounters, OnlyTheLinkDownsThatOneRailHasAloneAreFlaps) {
  count_everywhere(Counter::CarrierLosses, 6);
  EXPECT_EQ(alarms(), Alarms{});
  now_.count(2, Counter::CarrierLosses, 5);
  EXPECT_EQ(alarms(), Alarms{"critical link.flapping oak1/0000:21:00.0"});
  now_.count(2, Counter::CarrierLosses, 200);
  EXPECT_EQ(alarms_of(now_), Alarms{"warning link.flapping oak1/0000:21:00.0"});
}

TEST_F(RoceCounters, RailsThatAllKeepGoingDownAreNotHealthy) {
  count_everywhere(Counter::CarrierLosses, 500);
  EXPECT_EQ(report().verdict(), Verdict::Warning);
  EXPECT_EQ(judge_hosts({now_}).verdict(), Verdict::Warning);
}

TEST_F(RoceCounters, LossOnOneRailOfManyHostsAccusesNoneOfTheirCables) {
  const std::vector<RoceHost> before = roce_fleet(4);
  std::vector<RoceHost> now;
  for (const RoceHost& host : before) now.emplace_back(host.later(600)).count(1, Counter::AckTimeouts, 900);
  const auto told = [&] { return judge_hosts({now.begin(), now.end()}, {}, {before.begin(), before.end()}); };
  const Finding finding = told().findings.at(0);
  EXPECT_EQ(finding.causes.front(), Cause::Switch);
  EXPECT_EQ(std::ranges::count(finding.suspects, SuspectType::Link, &Suspect::type), 0);
  now[2].pull_cable(1);
  EXPECT_EQ(host_alarms_in(told()), Alarms{"critical link.down oak3/0000:11:00.0"});
}

TEST_F(RoceCounters, AFewTimeoutsInEachRunAddUpAndTheAlarmEndsADayAfterThem) {
  Timer timer;
  const auto run = [&](std::uint64_t timeouts) {
    now_ = now_.later(Timer::kInterval);
    now_.count(2, Counter::AckTimeouts, timeouts);
    return host_alarms_in(timer.run(now_));
  };
  const Alarms alarm{"warning transport.retransmits oak1/0000:21:00.0"};
  for (int index = 0; index < 4; ++index) EXPECT_EQ(run(30), Alarms{});
  EXPECT_EQ(run(30), alarm);
  EXPECT_EQ(run(0), alarm);
  timer.wait(25);
  EXPECT_EQ(run(0), Alarms{});
}

TEST_F(RoceCounters, AnAlarmAboutASettingEndsWhenItIsMended) {
  Timer timer;
  timer.run(now_);
  now_.wire(1).mtu = 1500;
  now_.drop_address(2);
  now_.wire(3).pfc_priorities = 0;
  now_.pull_cable(4);
  EXPECT_EQ(host_alarms_in(timer.run(now_)).size(), 4U);
  EXPECT_EQ(timer.run(before_).verdict(), Verdict::Healthy);
}

}  // namespace
}  // namespace ibwhy::test
