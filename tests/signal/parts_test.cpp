#include <gmock/gmock.h>

#include "support/signal_lab.hpp"

namespace ibwhy::test {
namespace {

using testing::HasSubstr;

class Parts : public testing::Test, protected SignalLab {
 protected:
  Parts() { options.reads_modules = true; }
};

TEST_F(Parts, SoundModulesAndTheDarkHalvesOfCagesAreQuiet) {
  fabric.unplug(fabric.at("leaf3", 4));
  const Report report = scan();
  EXPECT_EQ(findings_in(report), Lines{});
  EXPECT_EQ(report.checked.at(Aspect::Temperature), 6);
}

TEST_F(Parts, LightThatIsSentAndDoesNotArriveIsLostInTheFibre) {
  phy("leaf2", 6).received_dbm[2] = -9;
  const Report report = scan();
  ASSERT_EQ(findings_in(report), Lines{"warning link.signal leaf2/6"}) << "the cage's second port, and not its first";
  EXPECT_THAT(evidence_in(report), HasSubstr("lane 3 loses 11 dB"));
  EXPECT_THAT(first_step_in(report), HasSubstr("replace the fibre"));
}

TEST_F(Parts, LightThatIsHardlySentIsTheTransmitters) {
  phy("leaf2", 6).received_dbm[2] = -6.5;
  phy("spine2", 2).sent_dbm[2] = -3.8;
  const Report report = scan();
  ASSERT_EQ(findings_in(report), Lines{"warning link.signal leaf2/6"});
  EXPECT_THAT(first_step_in(report), HasSubstr("Replace the module at spine2 port 2"));
}

TEST_F(Parts, ATransmitterBelowItsOwnLimitExplainsTheFarEnd) {
  phy("leaf2", 6).received_dbm[2] = -10;
  phy("spine2", 2).sent_dbm[2] = -9;
  fake::set_rates(phy("leaf2", 6), 4e-5, 4e-9);
  EXPECT_EQ(findings_in(scan()), Lines{"warning module.fault spine2/2"});
}

TEST_F(Parts, ErrorsInGoodLightAreTheReceivers) {
  fake::set_rates(phy("leaf2", 6), 4e-5, 4e-9, 4e-10);
  EXPECT_THAT(first_step_in(scan()), HasSubstr("replace the module at leaf2 port 6"));
}

TEST_F(Parts, ErrorsWithOneDimLaneAreTheFibresThoughItIsWithinLimits) {
  phy("leaf2", 6).received_dbm[0] = -5.5;
  EXPECT_EQ(findings_in(scan()), Lines{});
  fake::set_rates(phy("leaf2", 6), 4e-5, 4e-9, 4e-10);
  EXPECT_THAT(first_step_in(scan()), HasSubstr("replace the fibre"));
}

TEST_F(Parts, AndSoAreErrorsWhereEveryLaneLosesMuch) {
  phy("leaf2", 6).received_dbm.fill(-4.8);
  phy("spine2", 2).sent_dbm.fill(2.4);
  fake::set_rates(phy("leaf2", 6), 4e-5, 4e-9, 4e-10);
  EXPECT_THAT(first_step_in(scan()), HasSubstr("replace the fibre"));
}

TEST_F(Parts, NoLightAtAllOnALinkThatIsUpIsNotChecked) {
  phy("leaf2", 6).received_dbm.fill(-40);
  const Report report = scan();
  EXPECT_EQ(findings_in(report), Lines{});
  EXPECT_EQ(std::ranges::count(report.not_checked, GapKind::LightUnmeasured, &Gap::kind), 1);
}

TEST_F(Parts, HeatExplainsTheErrorsOfEveryLinkThatItReaches) {
  for (const int port : {5, 6}) fake::set_rates(phy("leaf2", port), 4e-5, 4e-9, 4e-10);
  module("leaf2", 5).celsius = 84;
  EXPECT_EQ(findings_in(scan()), Lines{"warning module.fault leaf2/5"});
  fabric.node("leaf2").registers.celsius = 108;
  EXPECT_EQ(findings_in(scan()), Lines{"warning switch.hot leaf2"});
}

TEST_F(Parts, ACableWithOneSerialNumberIsReplacedWhole) {
  module("leaf2", 6).serial = module("spine2", 2).serial = "AOC1";
  phy("leaf2", 6).received_dbm[2] = -9;
  EXPECT_THAT(first_step_in(scan()), HasSubstr("one piece"));
}

TEST_F(Parts, AHotModuleIsOneFaultForItsTwoPorts) {
  module("leaf2", 5).celsius = 79;
  EXPECT_EQ(findings_in(scan()), Lines{});
  module("leaf2", 5).celsius = 84;
  const Report report = scan();
  ASSERT_EQ(findings_in(report), Lines{"warning module.fault leaf2/5"});
  EXPECT_EQ(std::tuple(report.findings[0].causes.front(), report.findings[0].suspects.size()),
            std::tuple(Cause::Thermal, 1));
}

TEST_F(Parts, AHotSwitchExplainsItsHotModules) {
  fabric.node("leaf2").registers.celsius = 104;
  EXPECT_EQ(findings_in(scan()), Lines{});
  fabric.node("leaf2").registers.celsius = 108;
  module("leaf2", 1).celsius = module("leaf2", 5).celsius = 84;
  const Report report = scan();
  ASSERT_EQ(findings_in(report), Lines{"warning switch.hot leaf2"});
  EXPECT_THAT(report.findings[0].explains, testing::ElementsAre("2 modules too hot"));
  fabric.node("leaf2").registers.celsius = 116;
  EXPECT_EQ(findings_in(scan()), Lines{"critical switch.hot leaf2"});
}

TEST_F(Parts, AStoppedFanIsTheSwitchsFault) {
  fabric.node("leaf2").registers.fan_rpm = {6000, 5900};
  EXPECT_EQ(findings_in(scan()), Lines{});
  fabric.node("leaf2").registers.fan_rpm = {6000, 0};
  const Report report = scan();
  ASSERT_EQ(findings_in(report), Lines{"warning switch.hot leaf2"});
  EXPECT_EQ(report.findings[0].causes.front(), Cause::Switch);
}

TEST_F(Parts, ScansWithoutModulesFollowUpWhatOneWithThemFound) {
  fabric.node("leaf2").registers.celsius = 108;
  phy("leaf3", 6).received_dbm[2] = -9;
  const Lines found = findings_in(watch());
  ASSERT_EQ(found.size(), 2);
  options.reads_modules = false;
  EXPECT_EQ(findings_in(watch()), found);
  fabric.node("leaf2").registers.celsius = 70;
  phy("leaf3", 6).received_dbm[2] = 0;
  EXPECT_EQ(watch().verdict(), Verdict::Healthy);
}

}  // namespace
}  // namespace ibwhy::test
