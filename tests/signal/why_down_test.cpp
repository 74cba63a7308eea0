#include <gmock/gmock.h>

#include "support/signal_lab.hpp"

namespace ibwhy::test {
namespace {

using testing::HasSubstr;

struct Verdicts {
  int reason;
  Cause for_a_host;
  Cause for_an_uplink;
};

Finding lose_cable(const std::string& node, int port, int reason, bool has_baseline) {
  SignalLab lab;
  if (has_baseline) lab.take_baseline();
  if (!has_baseline) lab.scan();
  lab.phy(node, port).down_reason = reason;
  lab.fabric.unplug(lab.fabric.at(node, port));
  const Report report = has_baseline ? lab.scan() : lab.scan_since_last();
  EXPECT_EQ(std::ranges::count_if(report.findings, &Finding::is_alarm), 1) << reason;
  return report.findings.at(0);
}

// A host that loses its power leaves the switch with a lost lock (4), so that blames the cable only between switches.
TEST(WhyDown, TheReasonDecidesTheFirstCause) {
  using enum Cause;
  for (const Verdicts& expected : std::vector<Verdicts>{{23, Cabling, Cabling},
                                                        {2, Cable, Cable},
                                                        {29, Cable, Cable},
                                                        {4, PeerDown, Cable},
                                                        {25, Thermal, Thermal},
                                                        {35, Thermal, Thermal},
                                                        {24, Cable, Cable},
                                                        {37, PeerDown, Switch},
                                                        {22, Switch, Switch}}) {
    for (const bool has_baseline : {true, false}) {
      EXPECT_EQ(lose_cable("leaf2", 1, expected.reason, has_baseline).causes.front(), expected.for_a_host)
          << expected.reason;
      EXPECT_EQ(lose_cable("leaf2", 5, expected.reason, has_baseline).causes.front(), expected.for_an_uplink)
          << expected.reason;
    }
  }
}

TEST(WhyDown, AReasonThatIsNotKnownIsGivenAndDecidesNothing) {
  const Finding unknown = lose_cable("leaf2", 1, 77, true);
  EXPECT_EQ(unknown.causes, lose_cable("leaf2", 1, 0, true).causes);
  EXPECT_THAT(unknown.evidence.back().text, HasSubstr("reason 77"));
}

TEST(WhyDown, TheEndThatWasUnpluggedKnowsBetterThanTheOneThatLostTheSignal) {
  SignalLab lab;
  lab.take_baseline();
  lab.phy("leaf2", 5).down_reason = 4;
  lab.module("spine1", 2).type = 4;
  lab.fabric.unplug(lab.fabric.at("leaf2", 5));
  const Report report = lab.scan();
  EXPECT_EQ(report.findings.at(0).causes.front(), Cause::Cabling);
  EXPECT_THAT(evidence_in(report), HasSubstr("spine1 port 2 (panel 1/1/2): nothing is plugged in"));
}

TEST(WhyDown, HostsThatWereLostForDifferentReasonsAreToldApart) {
  SignalLab lab;
  lab.take_baseline();
  for (const auto& [leaf, reason] : {std::pair("leaf2", 23), {"leaf3", 37}, {"leaf4", 37}}) {
    lab.phy(leaf, 1).down_reason = reason;
    lab.fabric.unplug(lab.fabric.at(leaf, 1));
  }
  std::map<Cause, std::vector<std::string>> hosts;
  for (const Finding& finding : lab.scan().findings) hosts[finding.causes.front()] = finding.hosts;
  EXPECT_EQ(hosts, (decltype(hosts){{Cause::Cabling, {"cn5"}}, {Cause::PeerDown, {"cn13", "cn9"}}}));
}

TEST(WhyDown, ItDecidesForALinkThatFlaps) {
  for (const auto& [reason, cause] : {std::pair(25, Cause::Thermal), {4, Cause::Cable}, {37, Cause::PeerDown}}) {
    SignalLab lab;
    lab.scan();
    lab.phy("leaf2", 1).down_reason = reason;
    lab.fabric.port("leaf2", 1).counters[Counter::LinkDowned] = 20;
    lab.fabric.port("cn5").counters[Counter::LinkDowned] = 20;
    lab.pass(300);
    const Finding finding = lab.scan_since_last().findings.at(0);
    EXPECT_EQ(std::tuple(finding.id, finding.causes.front()), std::tuple("link.flapping", cause)) << reason;
  }
}

TEST(WhyDown, ItIsGivenForALinkThatCameBack) {
  SignalLab lab;
  lab.scan();
  lab.phy("leaf2", 5).down_reason = 25;
  lab.fabric.port("leaf2", 5).counters[Counter::LinkDowned] = 1;
  lab.fabric.port("spine1", 2).counters[Counter::LinkDowned] = 1;
  lab.pass(300);
  const Finding finding = lab.scan_since_last().findings.at(0);
  EXPECT_EQ(std::tuple(finding.id, finding.causes.front()), std::tuple("link.down", Cause::Thermal));
}

TEST(WhyDown, AnOldReasonSaysNothingOfBitErrorsOrOfAPortThatIsUnused) {
  SignalLab lab;
  lab.options.reads_modules = true;
  lab.phy("leaf2", 1).down_reason = 37;
  lab.phy("leaf2", 40).down_reason = 23;
  fake::set_rates(lab.phy("leaf2", 1), 4e-5, 4e-9, 4e-10);
  const Report report = lab.scan();
  ASSERT_EQ(findings_in(report), Lines{"warning link.signal leaf2/1"});
  EXPECT_EQ(report.findings[0].causes.front(), Cause::Cable);
}

}  // namespace
}  // namespace ibwhy::test
