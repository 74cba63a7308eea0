#include <span>

#include "history/said.hpp"
#include "support/test_host.hpp"

namespace ibwhy::test {
namespace {

const Said kDown{"critical link.down"};

TEST(OpenFaults, ALinkStaysDownUntilItIsBackAndSaysSinceWhen) {
  Watch watch;
  watch.unplug(kUplink);
  EXPECT_EQ(said(watch.scan()), kDown);
  const Moment first = watch.now;
  watch.wait(24 * 45);
  const Report later = watch.scan(3);
  EXPECT_EQ(said(later), kDown);
  EXPECT_EQ(later.findings.at(0).since, first);
  EXPECT_EQ(said(watch.replay()), kDown);

  watch.plug_back(kUplink);
  const Report mended = watch.scan(3);
  EXPECT_EQ(said(mended), Said{});
  EXPECT_TRUE(has_note(mended, "fault.gone"));
  watch.wait(24);
  EXPECT_THAT(watch.scan().findings, testing::IsEmpty());
}

TEST(OpenFaults, ALinkThatIsDownIsOneFaultWithTheErrorsBeforeIt) {
  Watch watch;
  watch.count(kUplink, Counter::SymbolErrors, 50);
  watch.scan(2);
  watch.unplug(kUplink);
  const Report report = watch.scan();
  EXPECT_EQ(said(report), kDown);
  EXPECT_THAT(report.findings.at(0).evidence,
              testing::Contains(testing::Field(&Fact::text, testing::HasSubstr("50 symbol errors"))));
  watch.plug_back(kUplink);
  EXPECT_EQ(said(watch.scan()), Said{"warning link.errors"});
}

TEST(OpenFaults, ErrorsStayAnAlarmWhileTheirHostIsOff) {
  Watch watch;
  watch.count(kRail, Counter::SymbolErrors, 20'000);
  watch.scan();
  watch.power_off("gpu002");
  EXPECT_EQ(said(watch.scan(4)), (Said{"critical link.errors", "warning link.down"}));
}

TEST(OpenFaults, APortThatIsNotActiveIsNotPutDownToItsRestart) {
  Watch watch(kOneRail);
  watch.reboot("gpu002");
  View view = watch.view();
  for (NodeReading& node : view.nodes) {
    if (node.identity.description == "gpu002 mlx5_0") node.port(1).status.state = PortState::Init;
  }
  view.has_sought_managers = true;
  view.managers = {{.port_guid = view.nodes.front().identity.guid, .state = ManagerState::Master}};
  EXPECT_EQ(said(watch.run(view)), Said{"warning link.inactive"});
}

TEST(OpenFaults, ADeadSwitchStaysOneFault) {
  Watch watch;
  const RailFabric whole = watch.fabric;
  watch.fabric.power_off("leaf03");
  EXPECT_EQ(said(watch.scan()), Said{"critical node.missing"});
  EXPECT_EQ(said(watch.scan(5)), Said{"critical node.missing"});
  watch.fabric = whole;
  EXPECT_EQ(said(watch.scan()), Said{});
  EXPECT_EQ(watch.saved.history.faults.size(), 1U);
  EXPECT_THAT(watch.saved.history.unseen, testing::IsEmpty());
}

TEST(OpenFaults, EndWhenTheCableIsMovedOrTheCardReplaced) {
  for (const bool is_moved : {true, false}) {
    Watch watch;
    watch.unplug(kRail);
    EXPECT_EQ(said(watch.scan(2)), kDown);
    if (!is_moved) watch.fabric.identity(kRail.node).guid.value += 1;
    watch.fabric.connect(kRail, is_moved ? Watch::End{watch.far_end(kRail).node, 30} : watch.far_end(kRail));
    EXPECT_EQ(said(watch.scan()), Said{});
    EXPECT_EQ(said(watch.scan()), Said{});
  }
}

TEST(OpenFaults, AnAcknowledgedOneComesBackWithItsFirstTime) {
  Watch watch;
  watch.unplug(kUplink);
  const Finding first = watch.scan().findings.at(0);
  watch.settings.acknowledgements = {{first.keys.at(0), "on order", {Clock::Utc, watch.now.seconds + 3600}}};
  EXPECT_EQ(said(watch.scan(3)), Said{});
  const Report expired = watch.scan(Timer::kRunsInAnHour);
  EXPECT_EQ(said(expired), kDown);
  EXPECT_EQ(expired.findings.at(0).since, first.since);
}

TEST(OpenFaults, OneThatIsNotMeasuredAgainStaysUntilItIs) {
  Watch watch;
  const auto probe = [&](std::uint32_t lost) {
    View view = watch.view();
    std::ranges::find_if(view.nodes, [](const NodeReading& node) {
      return node.identity.description == kUplink.node;
    })->probes = {{.port = kUplink.port, .sent = 100, .lost = lost}};
    return watch.run(view);
  };
  const Said lossy = said(probe(40));
  ASSERT_THAT(lossy, testing::ElementsAre(testing::EndsWith("link.lossy")));
  EXPECT_EQ(said(watch.scan(5)), lossy);
  EXPECT_EQ(said(probe(0)), Said{});
}

TEST(OpenFaults, AHostThatIsOffOrRestartingNeverPages) {
  for (const RailShape& shape : {RailShape{.groups = 2, .hosts_per_group = 4}, kOneRail}) {
    Watch watch(shape);
    watch.power_off("gpu002");
    EXPECT_EQ(said(watch.scan()), Said{"warning link.down"});
    EXPECT_EQ(said(watch.scan(20)), Said{"warning link.down"});
    watch.power_on("gpu002");
    EXPECT_EQ(said(watch.scan()), Said{});
  }
}

TEST(OpenFaults, ARailThatLagsBehindARestartPagesOnlyIfItStaysDown) {
  Watch watch;
  watch.power_off("gpu002");
  watch.scan(6);
  watch.power_on("gpu002");
  watch.fabric.unplug(kRail);
  EXPECT_EQ(said(watch.scan()), Said{"warning link.down"});
  EXPECT_EQ(said(watch.scan(3)), kDown);
}

TEST(OpenFaults, ADeadRailOfAHostOutlastsItsBoot) {
  Timer timer;
  TestHost host("oak1", 8);
  timer.run(host);
  host.take_down(3);
  EXPECT_EQ(said(timer.run(host)), kDown);
  host.never_cable(3);
  host.machine.boot_id = "second";
  for (int run = 0; run < 3; ++run) EXPECT_EQ(said(timer.run(host)), kDown);
  timer.forget("oak1");
  EXPECT_EQ(said(timer.run(host)), Said{});
}

TEST(OpenFaults, ARunBeforeTheDriverHasLoadedLosesNothing) {
  Timer timer;
  TestHost host("oak1", 8);
  timer.run(host);
  host.machine.boot_id = "second";
  TestHost early = host;
  early.nodes.clear();
  early.machine.uptime_seconds = 20;
  EXPECT_EQ(said(timer.run(early)), Said{});
  host.never_cable(3);
  EXPECT_EQ(said(timer.run(host)), kDown);
}

TEST(OpenFaults, ACardThatHasVanishedIsOneUntilAnotherTakesItsPlace) {
  Timer timer;
  TestHost host("oak1", 8);
  timer.run(host);
  TestHost without = host;
  without.remove_card(3);
  for (int run = 0; run < 3; ++run) EXPECT_EQ(said(timer.run(without)), Said{"warning device.missing"});
  host.adapter(3).guid.value += 100;
  for (int run = 0; run < 2; ++run) EXPECT_EQ(said(timer.run(host)), Said{});
}

TEST(OpenFaults, WhatWasNotPluggedIntoANewSwitchIsStillMissed) {
  Watch watch(kOneRail);
  const RailFabric whole = watch.fabric;
  watch.fabric.power_off("leaf03");
  watch.scan(2);
  watch.fabric = whole;
  watch.fabric.identity("leaf03").guid.value += 0x1000;
  watch.fabric.unplug({"leaf03", 2});
  for (int run = 0; run < 3; ++run) EXPECT_EQ(said(watch.scan()), Said{"warning link.down"});
  watch.plug_back({"leaf03", 2});
  EXPECT_EQ(said(watch.scan()), Said{});
}

TEST(OpenFaults, ALinkThatIsDownIsNotHiddenByItsAcknowledgedFlapping) {
  Watch watch;
  watch.flap(kUplink, 5);
  watch.settings.acknowledgements = {{watch.scan().findings.at(0).keys.at(0), "known", {Clock::Utc, 2e9}}};
  watch.count(kUplink, Counter::SymbolErrors, 50);
  watch.unplug(kUplink);
  EXPECT_EQ(said(watch.scan()), kDown);
}

TEST(OpenFaults, AHostThatIsMetHalfWayDownOrUpDoesNotPage) {
  Watch watch;
  const std::vector<Watch::End> rails = watch.adapters_of("gpu002");
  for (const Watch::End& rail : std::span(rails).first(4)) watch.unplug(rail);
  EXPECT_EQ(watch.scan().verdict(), Verdict::Warning);
  watch.power_off("gpu002");
  watch.scan(12);
  for (const Watch::End& rail : std::span(rails).first(3)) watch.plug_back(rail);
  EXPECT_EQ(watch.scan().verdict(), Verdict::Warning);
}

TEST(OpenFaults, ARailThatWasDeadBeforeARestartStaysCritical) {
  Watch watch;
  watch.unplug(kRail);
  watch.scan(2);
  watch.reboot("gpu002");
  watch.fabric.unplug(kRail);
  EXPECT_EQ(said(watch.scan()), kDown);
}

TEST(OpenFaults, AreTakenOverFromAFileThatRolledWithNoHistory) {
  Watch watch;
  watch.unplug(kUplink);
  watch.scan();
  watch.saved.history = diagnose::history_of(watch.saved, {}, Timer::catalog());
  EXPECT_EQ(said(watch.scan(2)), kDown);
}

TEST(OpenFaults, AMistakeInWhatIsExpectedLeavesNoTrace) {
  Timer timer;
  const TestHost host("oak1", 8);
  timer.settings.expected_ports.count = 9;
  timer.run(host);
  EXPECT_THAT(said(timer.run(host)), testing::SizeIs(1));
  EXPECT_THAT(said(timer.replay()), testing::SizeIs(1));
  timer.settings.expected_ports.count = 8;
  EXPECT_THAT(timer.run(host).findings, testing::IsEmpty());
  EXPECT_THAT(timer.saved.history.faults, testing::IsEmpty());
}

TEST(OpenFaults, AreTakenOverFromASnapshotWithNoHistory) {
  Timer timer;
  TestHost host;
  host.card(1).link.width = 4;
  timer.run(host);
  const Moment first = timer.now;
  timer.saved.history = {};
  EXPECT_EQ(timer.run(host).findings.at(0).since, first);
}

TEST(Forget, EndsTheNamedPartsAlarmAndNoOther) {
  for (const std::string name : {"key", "leaf03/41", "SPINE1/3", "spine1"}) {
    Watch watch;
    watch.unplug(kUplink);
    const std::string key = watch.scan().findings.at(0).keys.at(0);
    watch.power_off("gpu007");
    watch.scan(2);
    EXPECT_TRUE(watch.forget("leaf03/42").empty());
    EXPECT_THAT(watch.forget(name == "key" ? key : name).faults, testing::SizeIs(1));
    const auto down_links = [](const Report& report) { return std::ranges::count(said(report), kDown.front()); };
    EXPECT_EQ(down_links(watch.replay()), 0);
    const Report next = watch.scan(2);
    EXPECT_EQ(down_links(next), 0);
    EXPECT_THAT(said(next), testing::Contains("warning link.down"));
  }
}

TEST(Forget, TakesAHostOrASwitchWholeByTheKeyThatIsOffered) {
  Watch hosts;
  hosts.power_off("gpu002");
  hosts.forget(hosts.scan(2).findings.at(0).parts.at(0).key);
  EXPECT_EQ(said(hosts.scan(2)), Said{});

  Watch switches(kOneRail);
  switches.fabric.power_off("leaf03");
  switches.forget(switches.scan(2).findings.at(0).parts.at(0).key);
  EXPECT_EQ(said(switches.scan()), Said{});
}

}  // namespace
}  // namespace ibwhy::test
