// The state and rate of RoCE ports, and their bonds.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "roce/roce_host.hpp"
#include "support/watch.hpp"

namespace ibwhy::test {
namespace {

using testing::HasSubstr;

TEST(RoceRails, ASoundHostSaysWhatWasCheckedAndThatSwitchesAreNotSeen) {
  const Report report = judge_hosts({RoceHost()});
  EXPECT_EQ(report.verdict(), Verdict::Healthy);
  EXPECT_TRUE(report.findings.empty());
  for (const Aspect aspect : {Aspect::PortState, Aspect::Rate, Aspect::LinkSettings, Aspect::Gids, Aspect::Priorities})
    EXPECT_EQ(report.checked.at(aspect), 8U);
  EXPECT_TRUE(is_noted(report, GapKind::EthernetSwitches));
  EXPECT_FALSE(is_noted(judge_hosts({TestHost()}), GapKind::EthernetSwitches));
}

TEST(RoceRails, ADownPortIsAsGraveAsItsSignsOfUse) {
  RoceHost host;
  host.pull_cable(2);
  EXPECT_EQ(alarms_of(host), Alarms{"critical link.down oak1/0000:21:00.0"});
  host.counters(2).set(Counter::RdmaPacketsSent, 0);
  EXPECT_EQ(alarms_of(host), Alarms{"warning link.down oak1/0000:21:00.0"});
  host.never_use(2);
  EXPECT_EQ(alarms_of(host), Alarms{});
  EXPECT_EQ(alarms_of(host, {.expected_ports = {.count = 8}}), Alarms{"critical link.down oak1/0000:21:00.0"});
  EXPECT_EQ(host_alarms_in(judge_hosts({host}, {}, {RoceHost()})), Alarms{"critical link.down oak1/0000:21:00.0"});
}

TEST(RoceRails, ADriversOwnDescriptionDoesNotNameTheCable) {
  for (const char* description : {"Broadcom NetXtreme-C/E RoCE Driver HCA", "rxe"}) {
    RoceHost host;
    host.adapter(2).description = description;
    host.pull_cable(2);
    EXPECT_EQ(judge_hosts({host}).findings.at(0).suspects.at(0).ends.at(0).name, "oak1 mlx5_2");
  }
}

TEST(RoceRails, AHostWithNoPortUpIsCritical) {
  RoceHost host("oak1", 2);
  for (const int rail : {0, 1}) {
    host.pull_cable(rail);
    host.never_use(rail);
  }
  const Report report = judge_hosts({host});
  EXPECT_EQ(report.verdict(), Verdict::Critical);
  EXPECT_EQ(report.findings.at(0).title, "No RoCE port of oak1 is up");
}

TEST(RoceRails, AnInterfaceThatIsSetDownAccusesNoCable) {
  RoceHost host;
  host.pull_cable(2);
  host.wire(2).is_enabled = false;
  const Finding finding = judge_hosts({host}).findings.at(0);
  EXPECT_EQ(finding.causes, std::vector{Cause::HostConfig});
  EXPECT_THAT(steps_in(finding), HasSubstr("ip link set eth2 up"));
}

TEST(RoceRails, OnboardPortsAreNoRailsThoughOneGoesDown) {
  RoceHost before("oak1", 4);
  for (const int index : {2, 3}) {
    before.adapter(index).board = "onboard";
    before.port(index).rate = {1, Speed::QDR};
    before.counters(index).set(Counter::RdmaPacketsSent, 0);
    before.wire(index).mtu = 1500;
  }
  RoceHost host = before;
  host.pull_cable(3);
  const Report report = judge_hosts({host}, {}, {before});
  EXPECT_EQ(host_alarms_in(report), Alarms{});
  EXPECT_TRUE(is_noted(report, GapKind::IdleEthernetPorts));
}

TEST(RoceRails, StorageOnInfinibandDoesNotHideDeadRails) {
  RoceHost host("oak1", 9);
  host.nodes[8] = TestHost("oak1", 9).nodes[8];
  host.adapter(8).board = "storage";
  for (int rail = 0; rail < 8; ++rail) host.pull_cable(rail);
  EXPECT_EQ(judge_hosts({host}).verdict(), Verdict::Critical);
  for (int rail = 0; rail < 8; ++rail) host.never_use(rail);
  EXPECT_EQ(judge_hosts({host}).verdict(), Verdict::Warning);
}

TEST(RoceRails, ARailThatIsDeadSinceBootStandsOutInAFleet) {
  std::vector<RoceHost> fleet = roce_fleet(5);
  fleet[3].pull_cable(6);
  fleet[3].never_use(6);
  EXPECT_EQ(host_alarms_in(judge_fleet(fleet)), Alarms{"warning link.down oak4/0000:61:00.0"});
}

TEST(RoceRails, RatesAreComparedByTheirTotal) {
  RoceHost host;
  host.port(1).rate = {2, Speed::NDR};
  EXPECT_EQ(alarms_of(host), Alarms{});
  host.port(1).rate = {1, Speed::NDR};
  EXPECT_EQ(alarms_of(host), Alarms{"critical link.degraded oak1/0000:11:00.0"});
  RoceHost single("oak1", 1);
  single.port(0).rate = {1, Speed::HDR};
  EXPECT_EQ(alarms_of(single), Alarms{});
}

TEST(RoceRails, ARailThatFellToAnOnboardRateBeforeItsFirstJobIsFound) {
  RoceHost host;
  host.port(1).rate = {1, Speed::EDR};
  host.counters(1).set(Counter::RdmaPacketsSent, 0);
  EXPECT_EQ(alarms_of(host), Alarms{"warning link.degraded oak1/0000:11:00.0"});
}

TEST(RoceRails, ACardThatAloneOfItsModelHasNoDeviceIsNamed) {
  RoceHost host;
  host.nodes.pop_back();
  EXPECT_EQ(alarms_of(host), Alarms{"warning device.missing oak1/0000:71:00.0"});
  RoceHost pair("oak1", 2);
  pair.nodes.pop_back();  // it may be the front end
  EXPECT_EQ(alarms_of(pair), Alarms{});
}

TEST(RoceRails, ARailThatIsDeadAfterABootStaysCriticalFromRunToRun) {
  Timer timer;
  RoceHost host;
  timer.run(host);
  for (int rail = 0; rail < 8; ++rail) host.counters(rail).set(Counter::RdmaPacketsSent, 0);
  host.pull_cable(2);
  host.never_use(2);
  for (int run = 0; run < 3; ++run)
    EXPECT_EQ(host_alarms_in(timer.run(host)), Alarms{"critical link.down oak1/0000:21:00.0"});
}

TEST(RoceRails, ARailThatHasLostItsCarrierWasInUse) {
  RoceHost host;
  host.pull_cable(2);
  host.never_use(2);
  host.count(2, Counter::CarrierLosses, 1);
  EXPECT_EQ(alarms_of(host), Alarms{});
  host.count(2, Counter::CarrierLosses, 1);
  EXPECT_EQ(alarms_of(host), Alarms{"critical link.down oak1/0000:21:00.0"});
}

TEST(RoceRails, OneWorkingRailDoesNotHideTheOthers) {
  RoceHost host;
  for (int rail = 1; rail < 8; ++rail) {
    host.pull_cable(rail);
    host.never_use(rail);
    EXPECT_EQ(judge_hosts({host}).verdict(), rail < 4 ? Verdict::Healthy : Verdict::Warning) << rail;
  }
}

TEST(RoceRails, TheFrontEndNeverDrainsAHost) {
  RoceHost before("oak1", 9);
  before.adapter(8).board = "front";
  before.counters(8).set(Counter::RdmaPacketsSent, 0);
  RoceHost host = before;
  host.pull_cable(8);
  EXPECT_EQ(host_alarms_in(judge_hosts({host}, {}, {before})), Alarms{"warning link.down oak1/0000:81:00.0"});
  host = before;
  host.bond(8, BondMode::AllActive);
  host.machine.interfaces.back().has_carrier = false;
  EXPECT_EQ(alarms_of(host), Alarms{"warning roce.bond oak1/0000:81:00.0"});
}

TEST(RoceRails, TheExpectedCountChoosesTheLinkLayer) {
  RoceHost host("oak1", 5);
  host.nodes[4] = TestHost("oak1", 5).nodes[4];
  EXPECT_EQ(alarms_of(host, {.expected_ports = {.count = 4}}), Alarms{});
  TestHost other("oak1", 8);
  for (int index = 2; index < 8; ++index) other.use_ethernet(index, {4, Speed::HDR});
  for (const int rail : {0, 1}) other.never_cable(rail);
  EXPECT_EQ(judge_hosts({other}, {.expected_ports = {.count = 2}}).verdict(), Verdict::Critical);
}

TEST(RoceRails, ASpareInfinibandCardDoesNotDrainABusyRoceHost) {
  TestHost spare("oak1", 3);
  spare.never_cable(2);
  RoceHost host("oak1", 3);
  host.nodes[2] = spare.nodes[2];
  EXPECT_EQ(judge_hosts({host}).verdict(), Verdict::Warning);
  EXPECT_EQ(alarms_of(host, {.expected_ports = {.count = 2}}), Alarms{});
}

TEST(RoceRails, TheInterfaceKnowsTheRateThatAnOlderKernelGivesAs100) {
  RoceHost host;
  for (int rail = 0; rail < 8; ++rail) host.port(rail).rate = {4, Speed::EDR};
  EXPECT_EQ(alarms_of(host, {.expected_ports = {.count = 8, .gigabits = 200}}), Alarms{});
  host.wire(3).megabits = 50'000;
  EXPECT_EQ(alarms_of(host), Alarms{"critical link.degraded oak1/0000:31:00.0"});
}

TEST(RoceBonds, ALostMemberHalvesARailOrTakesItsSpare) {
  for (const auto& [mode, severity] : {std::pair(BondMode::AllActive, "critical"), {BondMode::OneActive, "warning"}}) {
    RoceHost host;
    host.bond(4, mode);
    EXPECT_EQ(alarms_of(host), Alarms{});
    host.machine.interfaces.back().has_carrier = false;
    EXPECT_EQ(alarms_of(host), Alarms{fmt::format("{} roce.bond oak1/0000:41:00.0", severity)});
    EXPECT_THAT(judge_hosts({host}).findings.at(0).title, HasSubstr("eth4b is down"));
  }
}

TEST(RoceBonds, MembersThatAreSlowOrNotBundledAreFound) {
  RoceHost host;
  host.bond(4, BondMode::AllActive);
  host.machine.interfaces.back().megabits = 100'000;
  EXPECT_EQ(alarms_of(host), Alarms{"warning roce.bond oak1/0000:41:00.0"});
  host.machine.interfaces.back().megabits = 200'000;
  host.machine.interfaces.back().aggregator = 2;
  EXPECT_EQ(alarms_of(host), Alarms{"critical roce.bond oak1/0000:41:00.0"});
  host.machine.interfaces.pop_back();
  EXPECT_EQ(alarms_of(host), Alarms{"warning roce.bond oak1/0000:41:00.0"});
}

}  // namespace
}  // namespace ibwhy::test
