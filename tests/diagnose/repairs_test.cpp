#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "support/host_verdicts.hpp"
#include "support/told.hpp"

namespace ibwhy::test {
namespace {

// What is said of the earlier reading's faults, where nothing else is wrong.
std::string outcome(const Report& report) {
  std::vector<std::string> words;
  for (const Finding& finding : report.findings) {
    if (!finding.is_alarm() && finding.id != "fault.gone") continue;
    words.push_back(finding.title.ends_with(", as last measured") ? "still open" : finding.id);
  }
  return fmt::format("{}", fmt::join(words, " "));
}

constexpr std::string_view kGone = "fault.gone";
constexpr std::string_view kOpen = "still open";

FatTree with_lossy_uplink() {
  FatTree fabric;
  fabric.node("leaf2").probes = {{.port = 11, .sent = 100, .lost = 40}};
  return fabric;
}

TEST(Repairs, LossIsMendedOnlyByProbesOfThatLink) {
  FatTree now;
  EXPECT_EQ(outcome(report_on(case_since(with_lossy_uplink(), now))), kOpen);
  now.node("leaf2").probes = {{.port = 12, .sent = 100}};
  EXPECT_EQ(outcome(report_on(case_since(with_lossy_uplink(), now))), kOpen);
  now.node("spine1").probes = {{.port = 2, .sent = 100}};
  EXPECT_EQ(outcome(report_on(case_since(with_lossy_uplink(), now))), kGone);
}

TEST(Repairs, AnErrorRateIsMendedOnlyAtTheSameEnd) {
  FatTree before;
  before.node("leaf2").signals = {{.port = 11, .symbol_ber = 3e-7}};
  FatTree now;
  now.node("spine1").signals = {{.port = 2, .symbol_ber = 0}};
  EXPECT_EQ(outcome(report_on(case_since(before, now))), kOpen);
  now.node("leaf2").signals = {{.port = 11, .symbol_ber = 0}};
  EXPECT_EQ(outcome(report_on(case_since(before, now))), kGone);
}

TEST(Repairs, AnOpenFaultFollowsTheSitesSettings) {
  const Case evidence = case_since(with_lossy_uplink(), {});
  const std::string key = report_on(case_of(with_lossy_uplink())).findings.at(0).keys.at(0);
  EXPECT_EQ(outcome(report_on(evidence, {.acknowledgements = {{key, "on order", {Clock::Utc, 2e9}}}})), "");
  EXPECT_EQ(outcome(report_on(evidence, {.severities = {{"link.lossy", Severity::Info}}})), "");
  EXPECT_EQ(outcome(report_on(evidence, {.only_hosts = {"n11", "n31"}})), "");
  EXPECT_EQ(outcome(report_on(evidence, {.only_hosts = {"n11", "n21"}})), kOpen);
}

TEST(Repairs, ALinkThatHasGoneDownSinceIsOneFault) {
  FatTree before;
  before.port("leaf2", 1).counters.set(Counter::SymbolErrors, 5000);
  FatTree now;
  now.lose("n21") = {.state = PortState::Down, .physical = PhysicalState::Polling};
  now.port("leaf2", 1).counters = {};
  EXPECT_EQ(outcome(report_on(case_since(before, now))), "link.down");
}

TEST(Repairs, AHostThatStoodOutIsNotMendedByBeingReadAlone) {
  TestHost odd("oak1");
  odd.remove_card(3);
  const std::vector<View> before{odd, TestHost("oak2"), TestHost("oak3"), TestHost("oak4")};
  EXPECT_EQ(outcome(judge_hosts({odd}, {}, before)), kOpen);
  EXPECT_EQ(outcome(judge_hosts({TestHost("oak1")}, {}, before)), kGone);
}

TEST(Repairs, APcieLinkIsMendedOnlyByAReadingOfTheBus) {
  TestHost before;
  before.card(1).link.width = 4;
  TestHost ports_only;
  ports_only.is_live = false;
  ports_only.machine = {};
  EXPECT_EQ(outcome(judge_hosts({ports_only}, {}, {before})), kOpen);
  EXPECT_EQ(outcome(judge_hosts({TestHost()}, {}, {before})), kGone);
}

TEST(Repairs, ASlowRailIsMendedOnlyByGettingFaster) {
  TestHost before;
  before.port(3).rate = {4, Speed::EDR};
  TestHost slower;
  for (int index = 0; index < 4; ++index) slower.port(index).rate = {4, Speed::FDR};
  TestHost without_it;
  without_it.remove_card(3);
  EXPECT_EQ(outcome(judge_hosts({slower}, {}, {before})), kOpen);
  EXPECT_EQ(outcome(judge_hosts({without_it}, {}, {before})), "device.missing");
  EXPECT_EQ(outcome(judge_hosts({TestHost()}, {}, {before})), kGone);
}

TEST(Repairs, AnyPortOfAShortlistMayBeTheOneThatWasMended) {
  TestHost now("oak1", 2);
  now.never_cable(0);
  TestHost before = now;
  before.never_cable(1);
  EXPECT_EQ(outcome(judge_hosts({now}, {}, {before})), kGone);
}

TEST(Repairs, NeitherAnOlderReadingNorAnotherFabricShowsOne) {
  FatTree unmanaged;
  unmanaged.view.managers.clear();
  FatTree older;
  older.view.time->seconds -= 3600;
  FatTree other;
  for (NodeReading& node : other.view.nodes) {
    node.identity.guid.value += 0x10000;
    for (PortReading& port : node.ports) port.status.guid = {};
  }
  EXPECT_EQ(outcome(report_on(case_since(unmanaged, older))), kOpen);
  EXPECT_EQ(outcome(report_on(case_since(unmanaged, other))), kOpen);
  EXPECT_EQ(outcome(report_on(case_since(unmanaged, {}))), kGone);
}

TEST(Repairs, AFaultThatWasNotMeasuredAgainDrainsNoNode) {
  TestHost before;
  before.nodes[0].signals = {{.port = 1, .symbol_ber = 3e-7}};
  EXPECT_EQ(judge_hosts({before}).verdict(), Verdict::Critical);
  EXPECT_EQ(judge_hosts({TestHost()}, {}, {before}).verdict(), Verdict::Warning);
}

TEST(Checked, CountsOnlyWhatWasMeasuredAndChosen) {
  using Counts = std::map<Aspect, std::size_t>;
  const Counts all{{Aspect::PortState, 96}, {Aspect::Rate, 96},    {Aspect::Counters, 96}, {Aspect::LinkSettings, 48},
                   {Aspect::Nodes, 34},     {Aspect::Managers, 1}, {Aspect::Routes, 1}};
  EXPECT_EQ(report_on(case_of(FatTree())).checked, all);
  EXPECT_EQ(report_on(case_of(FatTree()), {.only_hosts = {"n11", "n12"}}).checked.at(Aspect::Counters), 4);
}

TEST(Checked, ClaimsNoComparisonThatWasNotMade) {
  EXPECT_FALSE(judge_hosts({TestHost("oak1", 1)}).checked.contains(Aspect::Firmware));
  TestHost host("oak1", 4);
  host.use_ethernet(3, {4, Speed::HDR});
  const Report report = judge_hosts({host});
  EXPECT_EQ(report.checked.at(Aspect::Firmware), 4);
  EXPECT_EQ(report.checked.at(Aspect::PortState), 3);
  EXPECT_EQ(report.checked.at(Aspect::Rate), 3);
}

}  // namespace
}  // namespace ibwhy::test
