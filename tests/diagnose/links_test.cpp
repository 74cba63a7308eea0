#include <gmock/gmock.h>

#include <algorithm>

#include "support/told.hpp"
#include "support/worded.hpp"

namespace ibwhy::test {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

TEST(HealthyFabric, RaisesNothingHoweverBusy) {
  FatTree fabric;
  fabric.port("leaf2", 11).counters.set(Counter::XmitWait, 4'000'000'000);
  fabric.port("leaf2", 11).counters.set(Counter::XmitDiscards, 9000);
  fabric.port("leaf3", 1).counters.set(Counter::LinkDowned, 6);
  fabric.port("leaf3", 1).counters.set(Counter::SymbolErrors, 12);
  const Report report = report_on(case_of(fabric));
  EXPECT_EQ(report.verdict(), Verdict::Healthy);
  EXPECT_EQ(report.fabric.links, 48);
  EXPECT_THAT(worded(report.not_checked), Contains(HasSubstr("bit error rate of 48 links")));
}

TEST(LinkErrors, BlameTheBadUplinkAndSpareTheHostsBehindIt) {
  FatTree fabric;
  fabric.port("leaf2", 11).counters.set(Counter::SymbolErrors, 5400);
  fabric.port("spine1", 2).counters.set(Counter::RcvErrors, 200);
  fabric.port("n21", 1).counters.set(Counter::RcvRemotePhysicalErrors, 310);
  const Report report = report_on(case_of(fabric));
  EXPECT_EQ(alarms_in(report), Told{"link.errors likely leaf2/11"});
  EXPECT_EQ(report.findings[0].explains, Told{"damaged packets on 1 port"});
  EXPECT_THAT(report.findings[0].next_steps[1].command,
              HasSubstr(fmt::format("lid-{},mlx5_0,1 -p ", fabric.lid("leaf2").value)));
}

TEST(LinkErrors, VictimsWithNoSourceAccuseNoCable) {
  FatTree fabric;
  fabric.port("n21", 1).counters.set(Counter::RcvRemotePhysicalErrors, 310);
  EXPECT_EQ(told(fabric), Told{"link.errors possible"});
}

class Growth : public ::testing::Test {
 protected:
  Report after(std::uint64_t was, std::uint64_t is) {
    before_.port("leaf2", 11).counters.set(Counter::SymbolErrors, was);
    now_.port("leaf2", 11).counters.set(Counter::SymbolErrors, is);
    return report_on(case_since(before_, now_));
  }

  FatTree before_;
  FatTree now_;
};

TEST_F(Growth, IsAnAlarmWithARate) {
  now_.port("leaf2", 11).counters.set(Counter::RcvData, 1'000'000'000'000);
  const Report report = after(9000, 9640);
  EXPECT_EQ(alarms_in(report), Told{"link.errors certain leaf2/11"});
  EXPECT_EQ(report.verdict(), Verdict::Critical);
  EXPECT_THAT(report.findings[0].evidence[0].text, HasSubstr("3,840 an hour"));
  EXPECT_THAT(report.findings[0].evidence[0].text, HasSubstr("2.0e-11"));
}

TEST_F(Growth, OldErrorsAreANote) {
  const Report report = after(9000, 9000);
  ASSERT_EQ(report.findings.size(), 1);
  EXPECT_EQ(report.findings[0].severity, Severity::Info);
}

TEST_F(Growth, ACounterThatFellWasCleared) {
  EXPECT_EQ(alarms_in(after(9000, 400)), Told{"link.errors certain leaf2/11"});
}

TEST_F(Growth, AFullCounterStaysAWarningWithTheCommandThatClearsIt) {
  const Report report = after(65535, 65535);
  EXPECT_EQ(report.verdict(), Verdict::Warning);
  EXPECT_EQ(report.findings[0].next_steps[0].command,
            fmt::format("ssh n11 -t sudo perfquery -C mlx5_0 -P 1 -R {} 11 0x0fff", now_.lid("leaf2").value));
}

TEST_F(Growth, ARepairIsNoted) {
  const Report report = after(9000, 0);
  ASSERT_EQ(report.findings.size(), 1);
  EXPECT_EQ(report.findings[0].id, "fault.gone");
}

TEST_F(Growth, ALinkWhoseCountersWereNotReadAgainIsNotRepaired) {
  for (const auto& [node, number] : {std::pair{"leaf2", 11}, std::pair{"spine1", 2}}) {
    FatTree before;
    FatTree now;
    before.port(node, number).counters.set(Counter::SymbolErrors, 9000);
    now.port(node, number).counters = {};
    EXPECT_THAT(report_on(case_since(before, now)).findings,
                testing::ElementsAre(testing::Field(&Finding::title, testing::EndsWith("as last measured"))))
        << node;
  }
}

TEST_F(Growth, APartThatVanishedIsNotRepaired) {
  before_.port("n21", 1).counters.set(Counter::SymbolErrors, 9000);
  now_.lose("n21").state = PortState::Down;
  const Report report = after(0, 0);
  EXPECT_EQ(alarms_in(report), Told{"link.down likely leaf2/1"});
  EXPECT_EQ(report.findings.size(), 1);
}

TEST_F(Growth, TellsFlappingFromRestarts) {
  now_.port("leaf3", 1).counters.set(Counter::LinkDowned, 9);
  now_.port("n31", 1).counters.set(Counter::LinkDowned, 9);
  now_.port("leaf4", 1).counters.set(Counter::LinkDowned, 9);
  now_.port("leaf5", 1).counters.set(Counter::LinkDowned, 2);
  EXPECT_EQ(alarms_in(after(0, 0)), Told{"link.flapping certain n31/1"});
}

TEST(UndatedLinkDowns, CountOnlyFarAboveTheUsual) {
  FatTree fabric;
  for (int port = 1; port <= 4; ++port) fabric.port("leaf2", port).counters.set(Counter::LinkDowned, 40);
  EXPECT_EQ(told(fabric), Told{});
  for (int port = 1; port <= 3; ++port) fabric.port("leaf2", port).counters.set(Counter::LinkDowned, 3);
  EXPECT_EQ(told(fabric), Told{"link.flapping likely n24/1"});
}

TEST(UndatedLinkDowns, OfTheOnlyPortThatWasReadCountFromAHundred) {
  FatTree fabric;
  for (NodeReading& node : fabric.view.nodes) {
    for (PortReading& port : node.ports) port.counters = {};
  }
  fabric.port("leaf2", 4).counters.set(Counter::LinkDowned, 99);
  EXPECT_EQ(told(fabric), Told{});
  fabric.port("leaf2", 4).counters.set(Counter::LinkDowned, 100);
  EXPECT_EQ(told(fabric), Told{"link.flapping likely n24/1"});
}

TEST(DegradedLinks, StandOutAmongTheirLike) {
  FatTree fabric;
  fabric.at_both_ends("n32", 1, [](PortStatus& status) { status.rate.speed = Speed::FDR; });
  EXPECT_EQ(told(fabric), Told{"link.degraded likely n32/1"});
  fabric.node("n32").identity.description = "storage1 mlx5_0";
  EXPECT_EQ(told(fabric), Told{});
}

TEST(DegradedLinks, AreCertainBelowWhatBothEndsEnable) {
  FatTree fabric;
  fabric.port("leaf1", 12).status.best_enabled = {4, Speed::HDR};
  EXPECT_EQ(told(fabric), Told{});
  fabric.port("spine2", 1).status.best_enabled = {4, Speed::HDR};
  EXPECT_EQ(told(fabric), Told{"link.degraded certain leaf1/12"});
}

TEST(DegradedLinks, AreListedAsFactsAtBothEnds) {
  FatTree fabric;
  const auto listed = [&] {
    return std::ranges::count(report_on(case_of(fabric)).observations, "link.degraded", &Observation::kind);
  };
  fabric.port("leaf1", 12).status.best_enabled = {4, Speed::HDR};
  EXPECT_EQ(listed(), 0);
  fabric.port("spine2", 1).status.best_enabled = {4, Speed::HDR};
  EXPECT_EQ(listed(), 2);
}

TEST(DegradedLinks, SplitPortsAndExpectedRatesAreByDesign) {
  FatTree fabric;
  for (const char* host : {"n31", "n32"})
    fabric.at_both_ends(host, 1, [](PortStatus& status) { status.rate.lanes = 2; });
  fabric.at_both_ends("n41", 1, [](PortStatus& status) { status.rate.speed = Speed::QDR; });
  EXPECT_EQ(told(case_of(fabric), {.expected_rates = {{"n41", {4, Speed::QDR}}}}), Told{});
  EXPECT_EQ(told(case_of(fabric), {.expected_rates = {{"n41", {4, Speed::FDR}}}}), Told{"link.degraded certain n41/1"});
}

TEST(DegradedLinks, NeedNoPeerToShowOneLaneOfFour) {
  Case evidence{.now = {.views = {{.source = "paste", .nodes = {{.identity = {.description = "n1 mlx4_0"}}}}}}};
  PortStatus& port = evidence.now.views[0].nodes[0].port(1).status;
  port = {.state = PortState::Active, .rate = {4, Speed::SDR}};
  EXPECT_EQ(told(evidence), Told{});
  port.rate.lanes = 1;
  EXPECT_EQ(told(evidence), Told{"link.degraded likely n1/1"});
}

TEST(LossyLinks, AreBlamedButNotThoseBehindThem) {
  FatTree fabric;
  fabric.node("leaf1").probes = {{.port = 11, .sent = 500, .lost = 50}, {.port = 12, .sent = 500, .lost = 1}};
  fabric.node("spine1").probes = {{.port = 2, .sent = 500, .lost = 58, .approach_sent = 500, .approach_lost = 50}};
  const Report report = report_on(case_of(fabric));
  EXPECT_EQ(alarms_in(report), Told{"link.lossy certain leaf1/11"});
  EXPECT_THAT(report.findings[0].evidence[0].text, HasSubstr("10.0%, between 7.7% and 12.9%"));
}

TEST(SilentLinks, NameWhoUsedToBeThere) {
  FatTree fabric;
  const NodeIdentity lost = fabric.node("n23").identity;
  fabric.lose("n23").is_silent = true;
  EXPECT_EQ(told(fabric), Told{"link.silent possible leaf2/3"});
  fabric.view.former_peers = {{.behind = {fabric.index_of("leaf2"), 3}, .identity = lost, .port = 1}};
  const Report report = report_on(case_of(fabric, {gave_up("n11", "n23")}));
  EXPECT_EQ(alarms_in(report), Told{"link.silent likely leaf2/3"});
  EXPECT_EQ(report.findings[0].hosts, Told{"n23"});
}

TEST(UnusedSwitchPorts, AreNoAlarm) {
  FatTree fabric;
  fabric.port("leaf1", 30).status = {
      .state = PortState::Down, .physical = PhysicalState::Polling, .rate = {1, Speed::SDR}};
  EXPECT_EQ(told(fabric), Told{});
}

TEST(Managers, MustBeExactlyOneMaster) {
  FatTree fabric;
  fabric.view.managers.push_back({.port_guid = fabric.node("n61").identity.guid, .state = ManagerState::Standby});
  EXPECT_EQ(told(fabric), Told{});
  fabric.view.managers.back().state = ManagerState::Master;
  EXPECT_EQ(told(fabric), Told{"sm.duplicate certain n11"});
  fabric.view.managers = {{.lid = fabric.lid("n11")}};
  EXPECT_EQ(told(fabric), Told{"sm.missing likely"});
  fabric.view.managers.clear();
  EXPECT_EQ(told(fabric), Told{"sm.missing certain"});
}

TEST(Managers, LeaveOneLinkWaiting) {
  FatTree fabric;
  fabric.at_both_ends("n52", 1, [](PortStatus& status) { status.state = PortState::Init; });
  EXPECT_EQ(told(fabric), Told{"link.inactive likely n52/1"});
}

TEST(Duplicates, OfLidsIncludeOverlappingRangesButNotUnassignedOnes) {
  FatTree fabric;
  for (NodeReading& node : fabric.view.nodes) node.table = {};
  fabric.port("n21", 1).status.lid = fabric.port("n31", 1).status.lid = Lid{0xffff};
  EXPECT_EQ(told(fabric), Told{});
  fabric.port("n21", 1).status.lid = Lid{400};
  fabric.port("n21", 1).status.lmc = 2;
  fabric.port("n31", 1).status.lid = Lid{403};
  EXPECT_EQ(told(fabric), Told{"lid.duplicate certain n21"});
}

TEST(Duplicates, OfGuidsNeedTwoNodesInOneView) {
  FatTree fabric;
  Case twice = case_of(fabric);
  twice.now.views.push_back(fabric.view);
  twice.now.views.back().source = "another";
  EXPECT_EQ(told(twice), Told{});
  fabric.node("n41").identity.guid = fabric.node("n21").identity.guid;
  EXPECT_EQ(told(fabric), Told{"guid.duplicate certain n21"});
}

TEST(PortSettings, MustAgreeAcrossALinkAndWithTheGroup) {
  FatTree fabric;
  fabric.view.groups = {{.mgid = "ff12:401b:ffff::ffff:ffff", .partition = 0xffff, .mtu = 4096, .gigabits = 100}};
  EXPECT_EQ(told(fabric), Told{});
  fabric.port("leaf1", 11).status.mtu = 2048;
  fabric.port("leaf2", 11).status.virtual_lanes = 4;
  fabric.at_both_ends("n61", 1, [](PortStatus& status) { status.mtu = 2048; });
  EXPECT_THAT(told(fabric),
              ::testing::UnorderedElementsAre("link.mismatch certain leaf1/11", "link.mismatch certain leaf2/11",
                                              "link.mismatch certain n61/1"));
}

TEST(Acknowledgements, LowerAFindingByEitherEndsKeyUntilTheyExpire) {
  FatTree fabric;
  fabric.port("leaf2", 11).counters.set(Counter::SymbolErrors, 5400);
  Moment expiry = *fabric.view.time;
  expiry.seconds += 60;
  Settings settings{.acknowledgements = {
                        {"link.errors:" + to_string(fabric.node("leaf2").identity.guid) + "/11", "on order", expiry}}};
  EXPECT_EQ(told(case_of(fabric), settings), Told{});
  settings.acknowledgements[0].expires.seconds -= 120;
  EXPECT_EQ(told(case_of(fabric), settings), Told{"link.errors likely leaf2/11"});
}

TEST(ChosenHosts, AreJudgedWithThePathsBetweenThemOnly) {
  FatTree fabric;
  fabric.port("leaf2", 11).counters.set(Counter::SymbolErrors, 5400);
  fabric.port("n12", 1).counters.set(Counter::SymbolErrors, 5400);
  EXPECT_EQ(told(case_of(fabric), {.only_hosts = {"n11", "n31"}}), Told{});
  EXPECT_EQ(told(case_of(fabric), {.only_hosts = {"n11", "n21"}}), Told{"link.errors likely leaf2/11"});
}

TEST(Commands, HoldNoTextThatAShellWouldRead) {
  FatTree fabric;
  fabric.node("n21").identity.description = "$(reboot);x mlx5_0";
  fabric.port("n21", 1).counters.set(Counter::SymbolErrors, 5400);
  const Report report = report_on(case_of(fabric));
  for (const Step& step : report.findings.at(0).next_steps) {
    EXPECT_THAT(step.command, testing::Not(testing::AnyOf(HasSubstr("reboot"), HasSubstr("DRAIN"))));
  }
}

}  // namespace
}  // namespace ibwhy::test
