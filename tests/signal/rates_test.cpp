#include <gmock/gmock.h>

#include "support/signal_lab.hpp"

namespace ibwhy::test {
namespace {

using fake::set_rates;
using testing::HasSubstr;

class Rates : public testing::Test, protected SignalLab {
 protected:
  fake::Phy& uplink() { return phy("leaf2", kUplink); }

  void set_all(const std::function<void(fake::Phy&)>& change) {
    for (fake::Node& node : fabric.nodes) {
      for (auto& [port, counted] : node.registers.ports) change(counted);
    }
  }

  void run_at_ndr() {
    for (fake::Node& node : fabric.nodes) {
      for (fake::Port& port : node.ports) port.active.extended_speed = port.enabled.extended_speed = 8;
    }
  }

  const Lines bad_uplink{"warning link.signal leaf2/5"};
  const Lines noted_uplink{"info link.signal leaf2/5"};
};

TEST_F(Rates, ASoundFabricIsHealthyAndEveryPortCounts) {
  const Report report = scan();
  EXPECT_EQ(report.verdict(), Verdict::Healthy);
  EXPECT_EQ(findings_in(report), Lines{});
  EXPECT_EQ(report.checked.at(Aspect::Signal), 2 * report.fabric.links);
  EXPECT_FALSE(report.checked.contains(Aspect::Module));
}

TEST_F(Rates, NoRegistersReadsNoneAndSaysWhatThatHides) {
  set_rates(uplink(), 4e-5, 4e-9, 4e-10);
  options.reads_registers = false;
  const Report report = scan();
  EXPECT_FALSE(report.checked.contains(Aspect::Signal));
  EXPECT_EQ(std::ranges::count(report.not_checked, GapKind::ErrorsHiddenByFec, &Gap::kind), 1);
}

TEST_F(Rates, ALinkWithOneEndUnreadIsNotCalledChecked) {
  fabric.node("cn7").registers.are_offered = false;
  const Report report = scan();
  EXPECT_EQ(report.verdict(), Verdict::Healthy);
  EXPECT_EQ(std::ranges::count(report.not_checked, GapKind::ErrorsHiddenByFec, &Gap::kind), 1);
}

TEST_F(Rates, SymbolErrorsNameTheCableWithBothEndsLabelsAndSerials) {
  set_rates(uplink(), 4e-5, 4e-9, 4e-10);
  const Report report = scan();
  ASSERT_EQ(findings_in(report), bad_uplink);
  const Finding& finding = report.findings.front();
  EXPECT_EQ(std::tuple(finding.confidence, finding.causes.front()), std::tuple(Confidence::Certain, Cause::Cable));
  const std::vector<LinkEnd>& ends = finding.suspects.front().ends;
  EXPECT_EQ(std::tuple(ends[0].label, ends[0].serial, ends[0].part), std::tuple("1/3/1", "leaf2-3", "LX-400-SR4"));
  EXPECT_EQ(std::tuple(ends[1].label, ends[1].serial), std::tuple("1/1/2", "spine1-1"));
  EXPECT_EQ(report.worst_rates.front().end, ends[0]);
}

TEST_F(Rates, BothEndsOfOneCableAreOneFault) {
  set_rates(uplink(), 4e-5, 4e-9);
  set_rates(phy("spine1", 2), 4e-5, 4e-9);
  const Report report = scan();
  ASSERT_EQ(report.findings.size(), 1);
  EXPECT_THAT(report.findings.front().title, HasSubstr("The link at"));
}

TEST_F(Rates, ARateThatJobsFeelIsCritical) {
  set_rates(uplink(), 2e-4, 1e-6, 3e-7);
  EXPECT_EQ(findings_in(scan()), Lines{"critical link.signal leaf2/5"});
}

TEST_F(Rates, TheLimitForSymbolErrorsDependsOnRetransmission) {
  set_rates(uplink(), 5e-9, 0, 4e-14);
  const Report report = scan();
  ASSERT_EQ(findings_in(report), bad_uplink);
  EXPECT_EQ(report.findings.front().confidence, Confidence::Likely);
  uplink().fec_mode = 7;
  EXPECT_EQ(findings_in(scan()), Lines{});
}

TEST_F(Rates, TheFewErrorsOfALinkThatHasJustComeUpAreNoRate) {
  uplink() = {.seconds = 20, .raw_errors = 2e4, .effective_errors = 40, .symbol_errors = 40};
  EXPECT_EQ(findings_in(scan()), noted_uplink);
  uplink().symbol_errors = 4000;
  EXPECT_EQ(findings_in(scan()), bad_uplink);
}

TEST_F(Rates, ASitesLimitReplacesTheVendors) {
  set_rates(uplink(), 5e-9, 4e-10, 4e-11);
  settings.thresholds.bit_error_rate = 1e-10;
  EXPECT_EQ(scan().verdict(), Verdict::Healthy);
  settings.thresholds.bit_error_rate = 1e-11;
  EXPECT_EQ(findings_in(scan()), bad_uplink);
}

TEST_F(Rates, ErrorsThatRetransmissionHidesAreAThinMargin) {
  set_rates(uplink(), 5e-9, 4e-11);
  const Report report = scan();
  ASSERT_EQ(findings_in(report), bad_uplink);
  EXPECT_THAT(report.findings.front().title, HasSubstr("little margin"));
  set_rates(uplink(), 5e-9, 3e-13);
  EXPECT_EQ(findings_in(scan()), noted_uplink);
}

TEST_F(Rates, RawErrorsAreAnAlarmOnlyWhereTheyStandOutAndFillTheHistogram) {
  set_rates(uplink(), 4e-6);
  EXPECT_EQ(findings_in(scan()), bad_uplink);
  set_rates(uplink(), 1.2e-7);
  EXPECT_EQ(scan().verdict(), Verdict::Healthy);
  set_all([](fake::Phy& counted) { set_rates(counted, 2e-6); });
  set_rates(uplink(), 4e-6);
  const Report report = scan();
  EXPECT_EQ(report.verdict(), Verdict::Healthy);
  EXPECT_FALSE(report.checked.contains(Aspect::Module)) << "what is usual gets no closer look";
}

TEST_F(Rates, ARawRateNearWhatFecCanMendIsAnAlarmOnEveryLink) {
  set_all([](fake::Phy& counted) { set_rates(counted, 1e-4); });
  EXPECT_EQ(scan().verdict(), Verdict::Warning);
}

TEST_F(Rates, TheChipsThatWereMadeForHdrAreAllowedMoreErrorsAtIt) {
  set_rates(uplink(), 4e-6, 0, 4e-14);
  EXPECT_EQ(findings_in(scan()), bad_uplink);
  fabric.node("leaf2").device_id = 0xd2f0;
  EXPECT_EQ(scan().verdict(), Verdict::Healthy);
}

TEST_F(Rates, AtNdrCopperHasALowerLimitThanFibre) {
  run_at_ndr();
  set_rates(uplink(), 4e-6);
  EXPECT_EQ(findings_in(scan()), noted_uplink);
  module("leaf2", kUplink).type = 3;
  EXPECT_EQ(findings_in(scan()), bad_uplink);
}

TEST_F(Rates, AnEarlierReadingShowsErrorsThatYearsOfAverageHide) {
  pass(400 * fake::kDay);
  scan();
  uplink().symbol_ber = 1e-11;
  pass(60);
  const Report report = scan_since_last();
  ASSERT_EQ(findings_in(report), bad_uplink);
  EXPECT_THAT(evidence_in(report), HasSubstr("is 1e-11, and the limit 1e-14 (127 errors in 60 s)"));
  EXPECT_EQ(findings_in(scan()), Lines{});
}

TEST_F(Rates, AnEarlierReadingShowsThatOldErrorsHaveStopped) {
  set_rates(uplink(), 5e-9, 0, 1e-10);
  scan();
  uplink().symbol_ber = 0;
  pass(60);
  EXPECT_EQ(findings_in(scan_since_last()), noted_uplink);
}

TEST_F(Rates, ATimeTooShortToShowAnErrorDisprovesNothing) {
  set_rates(uplink(), 5e-9, 0, 2e-13);
  scan();
  uplink().symbol_ber = 0;
  pass(10);
  EXPECT_EQ(findings_in(scan_since_last()), bad_uplink);
}

TEST_F(Rates, ButAHistoryDoesInTheEndAndForGood) {
  set_rates(uplink(), 5e-9, 0, 6e-14);
  uplink().symbol_ber = 0;
  EXPECT_EQ(findings_in(watch(3)), bad_uplink);
  watch(8);
  for (int run = 0; run < 3; ++run) EXPECT_EQ(findings_in(watch()), Lines{"info fault.gone leaf2/5"});
  options.reads_registers = false;
  watch();
  options.reads_registers = true;
  EXPECT_EQ(watch().verdict(), Verdict::Healthy) << "a run that read no rates has not brought the old errors back";
}

TEST_F(Rates, ErrorsTooFewForOneRunAddUp) {
  watch();
  uplink().symbol_ber = 6e-14 * 2;
  EXPECT_EQ(watch().verdict(), Verdict::Healthy);
  EXPECT_EQ(findings_in(watch()), bad_uplink);
}

TEST_F(Rates, OneErrorNowAndThenNeverDoes) {
  for (int hour = 0; hour < 14; ++hour) {
    uplink().symbol_errors += 1;
    pass(3300);
    EXPECT_EQ(findings_in(watch()), Lines{});
  }
}

TEST_F(Rates, ABurstStaysAnAlarmForADay) {
  watch();
  uplink().symbol_errors += 5000;
  EXPECT_EQ(findings_in(watch()), bad_uplink);
  EXPECT_EQ(findings_in(watch(2)), bad_uplink);
  pass(fake::kDay);
  EXPECT_EQ(watch().verdict(), Verdict::Healthy);
}

TEST_F(Rates, TheBurstOfAHostThatRestartsIsNone) {
  watch(2);
  phy("leaf2", 1).symbol_errors += 60'000;
  fabric.port("leaf2", 1).counters[Counter::LinkDowned] = 1;
  phy("cn5") = {};
  for (int run = 0; run < 3; ++run) EXPECT_EQ(watch().verdict(), Verdict::Healthy);
}

TEST_F(Rates, OneLinkDownExcusesNeitherAFloodOfErrorsNorThoseThatCausedIt) {
  watch(2);
  uplink().symbol_errors += 5e7;
  phy("leaf3", kUplink).symbol_errors += 60'000;
  phy("leaf3", kUplink).down_reason = 2;
  phy("leaf4", kUplink).symbol_errors += 60'000;
  for (const char* leaf : {"leaf2", "leaf3", "leaf4"}) fabric.port(leaf, kUplink).counters[Counter::LinkDowned] = 1;
  const Report report = watch();
  ASSERT_EQ(report.findings.at(0).id, "link.signal");
  EXPECT_EQ(report.findings[0].keys.size(), 2);
  EXPECT_EQ(std::ranges::count(report.not_checked, GapKind::ErrorsInDoubt, &Gap::kind), 1);
}

TEST_F(Rates, ABadBatchDoesNotExcuseItself) {
  set_all([](fake::Phy& counted) { set_rates(counted, 5e-9, 3e-12); });
  EXPECT_EQ(scan().verdict(), Verdict::Healthy);
  set_all([](fake::Phy& counted) { set_rates(counted, 5e-9, 5e-9); });
  EXPECT_EQ(scan().verdict(), Verdict::Warning);
}

TEST_F(Rates, ATraceShowsTheRateOnItsHop) {
  options.reads_routes = true;
  set_rates(phy("leaf2", 1), 4e-5, 4e-9, 4e-10);
  scan();
  const Report report = diagnose::trace(saved, settings, catalog(), "cn1", "cn5");
  EXPECT_EQ(report.traces.at(0).hops.front().health, "clean");
  EXPECT_EQ(report.traces.at(0).hops.back().health, "symbol bit error rate 4e-10 at leaf2");
}

TEST_F(Rates, ATraceShowsTheRateOnItsHopHoweverManyPortsAreWorse) {
  options.reads_routes = true;
  set_all([](fake::Phy& counted) { set_rates(counted, 4e-5, 4e-8, 4e-9); });
  set_rates(phy("cn1"), 5e-9);
  set_rates(phy("leaf1", 1), 4e-5, 4e-9, 4e-10);
  scan();
  const Report report = diagnose::trace(saved, settings, catalog(), "cn1", "cn5");
  EXPECT_EQ(report.traces.at(0).hops.front().health, "symbol bit error rate 4e-10 at leaf1");
}

TEST_F(Rates, AReplacementDoesNotShowThatTheLinkIsSound) {
  set_rates(uplink(), 4e-5, 4e-9, 4e-10);
  scan();
  module("spine1", 2).serial = "NEW1";
  pass(3600);
  const Report report = scan_since_last();
  ASSERT_EQ(report.findings.size(), 1);
  EXPECT_THAT(report.findings[0].next_steps.front().command, HasSubstr("--interval"));
  EXPECT_EQ(std::ranges::count(report.not_checked, GapKind::ErrorsInDoubt, &Gap::kind), 1);
}

TEST_F(Rates, CountersThatWereClearedGiveTheirOwnRate) {
  watch();
  uplink() = {.symbol_ber = 1e-10};
  EXPECT_EQ(findings_in(watch()), bad_uplink);
}

TEST_F(Rates, ARawRateThatRisesIsAShrinkingMarginUntilItFallsAgain) {
  watch();
  uplink().raw_ber = 9e-8;
  const Report report = watch();
  ASSERT_EQ(findings_in(report), bad_uplink);
  EXPECT_THAT(report.findings.front().title, HasSubstr("replace this cable before it fails"));
  EXPECT_EQ(findings_in(replay()), bad_uplink);
  pass(20 * fake::kDay);
  EXPECT_EQ(findings_in(watch(2)), bad_uplink) << "the average has caught up by now";
  uplink().raw_ber = 6e-9;
  EXPECT_EQ(findings_in(watch()), Lines{"info fault.gone leaf2/5"});
}

TEST_F(Rates, ARiseFarBelowTheLimitIsNone) {
  set_rates(uplink(), 1e-11);
  watch();
  uplink().raw_ber = 3e-9;
  EXPECT_EQ(findings_in(watch()), Lines{});
}

TEST_F(Rates, AnotherSerialNumberEndsTheOldCablesFaults) {
  watch();
  uplink().symbol_ber = 1e-10;
  fabric.port("leaf2", kUplink).counters[Counter::SymbolErrors] = 6000;
  ASSERT_EQ(watch().verdict(), Verdict::Critical);
  pass(100);
  fabric.port("leaf2", kUplink).counters[Counter::SymbolErrors] = 8000;
  uplink().symbol_ber = 0;
  module("spine1", 2).serial = "NEW1";
  const Report report = watch();
  EXPECT_EQ(report.verdict(), Verdict::Healthy);
  EXPECT_THAT(report.findings.at(0).title, HasSubstr("was replaced: spine1-1 is now NEW1"));
  EXPECT_EQ(findings_in(replay()), findings_in(report));
  const Report later = watch(2);
  EXPECT_EQ(later.verdict(), Verdict::Healthy);
  EXPECT_EQ(later.offenders.size(), 0);
}

TEST_F(Rates, ThatHoldsIfTheCableWasOutForSomeRuns) {
  watch();
  uplink().symbol_ber = 1e-10;
  watch();
  fabric.unplug(fabric.at("leaf2", kUplink));
  uplink().symbol_ber = 0;
  module("leaf2", kUplink).type = 4;
  watch(2);
  module("leaf2", kUplink) = {.serial = "NEW1"};
  fabric.connect(fabric.at("leaf2", kUplink), fabric.at("spine1", 2));
  for (int run = 0; run < 3; ++run) EXPECT_EQ(watch().verdict(), Verdict::Healthy) << run;
}

TEST_F(Rates, ANewCableThatIsNoBetterIsFoundInTheNextRun) {
  watch();
  uplink().symbol_ber = 1e-10;
  watch();
  module("leaf2", kUplink).serial = "NEW1";
  watch();
  const Report report = watch();
  ASSERT_EQ(findings_in(report), bad_uplink);
  EXPECT_EQ(report.findings.front().suspects.front().ends.front().serial, "NEW1");
}

}  // namespace
}  // namespace ibwhy::test
