// Hosts with several adapters, against a plan, a baseline or an earlier reading; and the steps of merged findings.
#include <gmock/gmock.h>

#include "support/rail_test.hpp"

namespace ibwhy::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class PlannedHosts : public RailTest {
 protected:
  PlannedHosts() {
    fabric = sound;
    more.baseline.views = {sound.plan()};
  }

  std::string title() const { return report().findings.at(0).title; }

  std::string steps() const {
    const Finding finding = report().findings.at(0);
    std::string text;
    for (const Step& step : finding.next_steps) text += step.text + " " + step.command + "\n";
    return text;
  }

  static std::string adapter(int host, int rail) { return fmt::format("gpu{:03} mlx5_{}", host, rail); }

  // Those behind the card take the names before their own.
  void lose_card_at_boot(int rail, const char* prefix = "mlx5_", int first_number = 0) {
    fabric.unplug({adapter(8, rail)});
    for (int later = rail + 1; later < 8; ++later)
      fabric.identity(adapter(8, later)).description = fmt::format("gpu008 {}{}", prefix, first_number + later - 1);
  }

  void unplug_host(int host, int rails = 8) {
    for (int rail = 0; rail < rails; ++rail) fabric.unplug({adapter(host, rail)});
  }

  const RailShape shape{.devices = {"mlx5_0", "mlx5_1", "mlx5_2", "mlx5_3", "mlx5_4", "mlx5_5", "mlx5_6", "mlx5_7"}};
  const RailFabric sound{shape};
};

TEST_F(PlannedHosts, ACardLostAtBootMovesNoCable) {
  for (const View& baseline : {sound.plan(), sound.scan()}) {
    for (int rail = 0; rail < 7; ++rail) {
      more.baseline.views = {baseline};
      fabric = sound;
      lose_card_at_boot(rail);
      const bool has_guids = baseline.coverage != Coverage::Plan;
      EXPECT_THAT(alarms(), ElementsAre(has_guids ? "link.missing certain gpu008" : "link.missing likely gpu008"));
      EXPECT_EQ(title(), fmt::format("gpu008 lacks rail mlx5_{}", rail));
      EXPECT_THAT(steps(), HasSubstr(fmt::format("leaf{:02} port 2", 9 + rail)));
    }
  }
}

TEST_F(PlannedHosts, BothPortsOfALostCardAreOneFinding) {
  for (const int rail : {2, 3}) fabric.unplug({adapter(8, rail)});
  for (int rail = 4; rail < 8; ++rail) fabric.identity(adapter(8, rail)).description = adapter(8, rail - 2);
  EXPECT_THAT(alarms(), ElementsAre("link.missing likely gpu008"));
  EXPECT_EQ(title(), "gpu008 lacks rails mlx5_2 and mlx5_3");
  more.before.views = {sound.scan()};
  EXPECT_THAT(alarms(), ElementsAre(HasSubstr("link.down")));
}

TEST_F(PlannedHosts, NumberedCardsShiftLikewise) {
  fabric.number_cards(shape.devices);
  lose_card_at_boot(2, "HCA-", 1);
  EXPECT_THAT(alarms(), ElementsAre("link.missing likely gpu008"));
  EXPECT_THAT(report().gaps, IsEmpty());
}

TEST_F(PlannedHosts, ACardMoreShiftsNamesAndIsNoFault) {
  for (int rail = 3; rail < 8; ++rail) fabric.identity(adapter(8, rail)).description = adapter(8, rail + 1);
  EXPECT_THAT(alarms(), IsEmpty());
}

TEST_F(PlannedHosts, ASwapIsFoundBesideALostCardOrCable) {
  fabric.swap_cables(adapter(8, 5), adapter(8, 6));
  const RailFabric swapped = fabric;
  lose_card_at_boot(1);
  EXPECT_THAT(alarms(), ElementsAre(HasSubstr("cabling.moved certain"), "link.missing likely gpu008"));
  EXPECT_THAT(title(), HasSubstr("are swapped"));
  fabric = swapped;
  fabric.unplug({adapter(8, 7)});
  EXPECT_THAT(alarms(), ElementsAre(HasSubstr("cabling.moved certain"), HasSubstr("link.missing certain")));
  EXPECT_THAT(title(), HasSubstr("are swapped"));
}

TEST_F(PlannedHosts, ARotationIsNoShift) {
  for (int rail = 2; rail < 7; ++rail) fabric.swap_cables(adapter(8, rail), adapter(8, rail + 1));
  EXPECT_THAT(alarms(), ElementsAre(HasSubstr("cabling.moved certain")));
}

TEST_F(PlannedHosts, GuidsOrTheHostItselfTellAMovedCableFromAShift) {
  fabric.swap_cables(adapter(8, 6), adapter(8, 7));
  fabric.unplug({adapter(8, 7)});
  more.now.views = {fabric.seen_from("gpu008")};
  EXPECT_THAT(alarms(), testing::Contains(HasSubstr("cabling.moved certain")));
  more = {.baseline = {.views = {sound.scan()}}};
  EXPECT_THAT(alarms(), testing::Contains(HasSubstr("cabling.moved certain")));
}

TEST_F(PlannedHosts, AHostWithFactoryDescriptionsIsThereWhileAnyOfItsPortsIs) {
  fabric.describe_adapters([](const std::string& /*host*/, const std::string& /*device*/) {
    return "MT4129 ConnectX7   Mellanox Technologies";
  });
  settings.expected_hosts = {"gpu007", "gpu008"};
  EXPECT_THAT(alarms(), IsEmpty());
  unplug_host(8, 1);
  EXPECT_THAT(alarms(), ElementsAre(HasSubstr("link.missing certain")));
  unplug_host(8);
  EXPECT_THAT(alarms(), ElementsAre("node.missing certain gpu008"));
}

TEST_F(PlannedHosts, AHostThatLostEveryLinkIsGone) {
  more = {.before = {.views = {sound.scan()}}};
  unplug_host(8, 7);
  EXPECT_EQ(title(), "7 links that were in use are down");
  unplug_host(8);
  EXPECT_THAT(alarms(), ElementsAre(HasSubstr("link.down likely")));
  EXPECT_THAT(title(), HasSubstr("Host gpu008 is gone"));
  EXPECT_THAT(steps(), Not(testing::AnyOf(HasSubstr("mlx5"), HasSubstr("Do the same"))));
  unplug_host(9);
  EXPECT_THAT(title(), HasSubstr("2 hosts are gone"));
  EXPECT_THAT(steps(), HasSubstr("whether gpu009 has power"));
}

TEST_F(PlannedHosts, TheStepsOfAMergedFindingCoverEveryMember) {
  const auto swap_on = [&](int host) { fabric.swap_cables(adapter(host, 0), adapter(host, 1)); };
  for (const int host : {1, 8, 15}) swap_on(host);
  for (const char* port : {"leaf01 port 1", "leaf09 port 2", "leaf17 port 3"}) EXPECT_THAT(steps(), HasSubstr(port));
  EXPECT_THAT(steps(), Not(HasSubstr("Do the same")));
  for (const int host : {2, 9}) swap_on(host);
  EXPECT_THAT(steps(), HasSubstr("The steps above cover only one of the 5. Do the same for the others"));
}

TEST_F(PlannedHosts, ACommandForOneOfSeveralHostsSaysSo) {
  unplug_host(1, 1);
  EXPECT_THAT(steps(), Not(HasSubstr("Do the same")));
  unplug_host(8, 1);
  EXPECT_THAT(steps(), HasSubstr("The commands above cover only one of the 2"));
}

TEST(MeasuredCable, CommandsNameTheHostAtItsEnd) {
  const FatTree before;
  FatTree now;
  now.port("leaf2", 3).counters.set(Counter::LinkDowned, 1);
  Case evidence = case_since(before, now);
  evidence.now.observations = {gave_up("n11", "n23"), gave_up("n23", "n31")};
  const Finding finding = report_on(evidence).findings.at(0);
  EXPECT_THAT(finding.title, HasSubstr("as in a restart of its host"));
  EXPECT_THAT(finding.next_steps.at(0).command, testing::StartsWith("ssh n23 "));
}

}  // namespace
}  // namespace ibwhy::test
