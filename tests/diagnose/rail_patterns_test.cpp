// Faults that leave no majority to go by, each beside the design that looks like it.
#include <gmock/gmock.h>

#include "model/gap_kinds.hpp"
#include "support/rail_test.hpp"

namespace ibwhy::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::UnorderedElementsAre;

class RailPatterns : public RailTest {
 protected:
  static std::string gpu(int host, const std::string& device) { return fmt::format("gpu{:03} {}", host, device); }
  static std::string leaf(int number) { return fmt::format("leaf{:02}", number); }

  void power_off(const std::vector<int>& leaves) {
    for (const int number : leaves) fabric.power_off(leaf(number));
  }

  // The names in the alarms about missing nodes.
  std::vector<std::string> gone() const {
    std::vector<std::string> names;
    for (const Finding& finding : report().findings) {
      if (finding.id != "node.missing" || finding.severity == Severity::Info) continue;
      for (const Suspect& suspect : finding.suspects) names.push_back(suspect.name);
    }
    return names;
  }

  void swap_rails(int first_host, int last_host) {
    for (int host = first_host; host <= last_host; ++host) fabric.swap_cables(gpu(host, "mlx5_4"), gpu(host, "mlx5_5"));
  }

  void add_group(int first_host, std::size_t count_of_rails) {
    for (std::size_t rail = 0; rail < count_of_rails; ++rail) {
      const std::string added = fabric.add_leaf();
      for (int port = 1; port <= 6; ++port) fabric.plug(gpu(first_host + port - 1, rails[rail]), {added, port});
    }
  }

  void name_leaves_by_letters(int count) {
    for (int number = 1; number <= count; ++number)
      fabric.identity(leaf(number)).description = fmt::format("ib-{}", static_cast<char>('a' + number - 1));
  }

  void expect_only_a_note() const {
    EXPECT_THAT(report().findings, ElementsAre(Field(&Finding::severity, Severity::Info)));
  }

  const std::vector<std::string> rails = RailShape().devices;
  const std::vector<std::string> two_rails{"mlx5_0", "mlx5_1"};
};

TEST_F(RailPatterns, ALeafWhoseAdaptersNameNoHostIsNotGone) {
  for (int host = 1; host <= 6; ++host)
    fabric.identity(gpu(host, "mlx5_5")).description = "MT4129 ConnectX7 Mellanox Technologies";
  EXPECT_THAT(alarms(), IsEmpty());
  EXPECT_THAT(report().not_checked, Contains(Field(&Gap::kind, GapKind::RailsNeedHostNames)));
  power_off({4});
  EXPECT_THAT(gone(), ElementsAre("leaf04"));
}

TEST_F(RailPatterns, ExpectedHostsAreAGapWhereNoAdapterNamesItsHost) {
  settings.expected_hosts = {"gpu001", "gpu002"};
  EXPECT_EQ(report().verdict(), Verdict::Healthy);
  fabric.describe_adapters(
      [](const std::string&, const std::string&) { return "MT4129 ConnectX7 Mellanox Technologies"; });
  EXPECT_THAT(alarms(), IsEmpty());
  EXPECT_THAT(report().gaps, ElementsAre(Field(&Gap::kind, GapKind::ExpectedHostsMayBeUnnamed)));
}

TEST_F(RailPatterns, EachGroupMayHaveADeadLeaf) {
  power_off({3, 14, 24});
  EXPECT_THAT(gone(), UnorderedElementsAre("leaf03", "leaf14", "leaf24"));
  EXPECT_EQ(alarms().size(), 1);
}

TEST_F(RailPatterns, ARailThatNoGroupHasIsFoundByItsHoles) {
  power_off({3, 11, 19});
  EXPECT_THAT(gone(), UnorderedElementsAre("leaf03", "leaf11", "leaf19"));
}

TEST_F(RailPatterns, AHoleInTheOnlyGroupMayBeWiderThanALeaf) {
  fabric = RailFabric({.groups = 1});
  power_off({3, 4});
  EXPECT_THAT(gone(), UnorderedElementsAre("leaf03", "leaf04"));
  for (int number = 1; number <= 8; ++number) fabric.identity(leaf(number)).description = "";
  EXPECT_EQ(gone().size(), 2);
}

TEST_F(RailPatterns, LeavesThatAreNumberedInStepsOrPairsAreDesign) {
  for (const std::vector<int>& unused : {std::vector{2, 4, 6, 8}, std::vector{3, 4, 7, 8}}) {
    fabric = RailFabric({.groups = 1});
    power_off(unused);
    EXPECT_THAT(report().findings, IsEmpty());
  }
}

TEST_F(RailPatterns, GroupsWithOtherNamesForTheirRailsAreDesign) {
  for (int host = 7; host <= 12; ++host) fabric.identity(gpu(host, "mlx5_11")).description = gpu(host, "mlx5_12");
  EXPECT_THAT(report().findings, IsEmpty());
  power_off({11});
  EXPECT_THAT(gone(), ElementsAre("leaf11"));
}

TEST_F(RailPatterns, AllTheDeadLeavesOfAGroupAreNamed) {
  power_off({13, 14, 15, 16});
  EXPECT_THAT(gone(), UnorderedElementsAre("leaf13", "leaf14", "leaf15", "leaf16"));
  fabric = RailFabric();
  power_off({18, 19, 23, 24});
  EXPECT_THAT(gone(), UnorderedElementsAre("leaf18", "leaf19", "leaf23", "leaf24"));
}

TEST_F(RailPatterns, DeadLeavesLeaveHolesOnTheSpinesOfTheirOwnRails) {
  fabric = RailFabric({.has_spines_for_each_rail = true});
  name_leaves_by_letters(24);
  EXPECT_THAT(report().findings, IsEmpty());
  power_off({21, 22, 23, 24});
  EXPECT_THAT(alarms(), IsEmpty());
  power_off({5, 6, 7, 8});
  EXPECT_EQ(gone().size(), 4);
}

TEST_F(RailPatterns, AGroupWithFourRailsLosesOnlyWhatItHad) {
  fabric = RailFabric({.groups = 1});
  add_group(7, 4);
  add_group(13, 8);
  add_group(19, 4);
  EXPECT_THAT(report().findings, IsEmpty());
  power_off({10, 22});
  EXPECT_THAT(gone(), UnorderedElementsAre("leaf10", "leaf22"));
}

TEST_F(RailPatterns, ALeafWithOneHostLeftIsNotGone) {
  for (int host = 7; host <= 11; ++host) fabric.unplug({gpu(host, "mlx5_4")});
  EXPECT_THAT(alarms(), ElementsAre(HasSubstr("link.missing")));
}

TEST_F(RailPatterns, OneOfTwoGroupsWithTwoRailsMayLoseALeaf) {
  fabric = RailFabric({.groups = 2, .hosts_per_group = 8, .devices = two_rails});
  power_off({2});
  EXPECT_THAT(alarms(), ElementsAre("node.missing likely leaf02"));
  fabric = RailFabric({.groups = 1, .hosts_per_group = 8, .devices = two_rails});
  add_group(9, 1);
  add_group(15, 1);
  EXPECT_THAT(report().findings, IsEmpty());
}

TEST_F(RailPatterns, SevenRailsWithNoHoleAreANoteThatExplainsNothing) {
  fabric = RailFabric({.groups = 1});
  power_off({1});
  expect_only_a_note();
  more.now.observations = {gave_up("gpu002", "gpu003"), gave_up("gpu003", "gpu004")};
  EXPECT_THAT(alarms(), Not(Contains(HasSubstr("node.missing"))));
  more = {.baseline = {.views = {fabric.scan()}}};
  EXPECT_THAT(report().findings, IsEmpty());
}

TEST_F(RailPatterns, ExpectedPortsAreCountedInTheFabric) {
  fabric = RailFabric({.groups = 1});
  fabric.plug("login1 mlx5_0", {"leaf03", 20});
  settings.expected_ports = {.count = 8};
  EXPECT_THAT(report().findings, IsEmpty());
  EXPECT_THAT(report().not_checked, Contains(Field(&Gap::kind, GapKind::ExpectedPortsUnseen)));
  power_off({1});
  EXPECT_THAT(alarms(), ElementsAre(HasSubstr("link.missing likely")));
  EXPECT_EQ(first().hosts.size(), 6);
  settings.expected_ports = {.names = rails};
  EXPECT_EQ(first().suspects.front().device, "mlx5_0");
  settings.expected_ports = {.count = 7};
  EXPECT_THAT(report().findings, IsEmpty());
}

TEST_F(RailPatterns, ExpectedPortsRepeatNoFindingAndAccuseNoUnnamedAdapter) {
  settings.expected_ports = {.count = 8};
  fabric.identity("gpu002 mlx5_4").description = "MT4129 ConnectX7   Mellanox Technologies";
  EXPECT_THAT(report().findings, IsEmpty());
  power_off({11});
  EXPECT_THAT(alarms(), ElementsAre("node.missing likely leaf11"));
}

TEST_F(RailPatterns, ExpectedPortsThatMayBeOnAnotherPlaneAreAGap) {
  settings.expected_ports = {.count = 16};
  settings.expected_hosts = {"gpu001", "gpu002"};
  EXPECT_THAT(report().findings, IsEmpty());
  EXPECT_THAT(report().gaps, ElementsAre(Field(&Gap::kind, GapKind::ExpectedPortsUnseen)));
}

TEST_F(RailPatterns, RailsAreNotCheckedWhereAdaptersNameNoHost) {
  const auto says_so = Contains(Field(&Gap::kind, GapKind::RailsNeedHostNames));
  EXPECT_THAT(report().not_checked, Not(says_so));
  fabric.describe_adapters([](const auto&, const auto&) { return "MT4129 ConnectX7   Mellanox Technologies"; });
  EXPECT_THAT(report().not_checked, says_so);
}

TEST_F(RailPatterns, OtherGroupsOutvoteAMiscabledMajority) {
  for (const auto& [groups, swapped] : {std::pair(3, 4), std::pair(3, 6), std::pair(2, 6)}) {
    fabric = RailFabric({.groups = groups, .hosts_per_group = 8});
    swap_rails(1, swapped);
    EXPECT_THAT(alarms(), ElementsAre(HasSubstr("cabling.moved likely")));
    EXPECT_EQ(first().hosts.size(), swapped);
    EXPECT_THAT(first().hosts, Contains("gpu001"));
  }
}

TEST_F(RailPatterns, AGroupIsWiredInTwoWaysWhereNothingTellsWhichIsRight) {
  for (const auto& [groups, swapped] : {std::pair(1, 3), std::pair(1, 4), std::pair(3, 5)}) {
    fabric = RailFabric({.groups = groups});
    swap_rails(1, swapped);
    EXPECT_THAT(alarms(), ElementsAre(HasSubstr("cabling.moved possible")));
    EXPECT_THAT(first().title, HasSubstr("wired in two ways"));
  }
  more.baseline.views = {RailFabric().plan()};
  EXPECT_THAT(alarms(), ElementsAre(HasSubstr("cabling.moved certain")));
}

TEST_F(RailPatterns, AGroupMayHaveAnOrderOfItsOwn) {
  swap_rails(1, 6);
  EXPECT_THAT(report().findings, IsEmpty());
  swap_rails(7, 11);
  EXPECT_THAT(first().hosts, ElementsAre("gpu012"));
}

TEST_F(RailPatterns, ServersOnAPairOfLeavesMayBeCabledEitherWay) {
  fabric = RailFabric({.groups = 1, .hosts_per_group = 8, .devices = two_rails});
  for (int host = 1; host <= 8; host += 2) fabric.swap_cables(gpu(host, "mlx5_0"), gpu(host, "mlx5_1"));
  EXPECT_THAT(report().findings, IsEmpty());
}

TEST_F(RailPatterns, AFewServersWithTwoCablesMakeNoRailsWhateverTheirDescriptions) {
  for (int server = 1; server <= 6; ++server) {
    fabric.plug(fmt::format("oss{} mlx5_0", server), {leaf(server <= 3 ? 1 : 3), 20 + server});
    fabric.plug(fmt::format("oss{} mlx5_1", server), {leaf(server <= 2 ? 2 : 4), 20 + server});
  }
  fabric.describe_adapters([](const std::string& host, const std::string& /*device*/) { return host; });
  EXPECT_THAT(report().findings, IsEmpty());
}

TEST_F(RailPatterns, CablesThatHaveTradedGroupsAreNoOverflow) {
  fabric.swap_cables("gpu001 mlx5_4", "gpu007 mlx5_4");
  fabric.swap_cables("gpu003 mlx5_4", "gpu010 mlx5_4");
  EXPECT_THAT(first().hosts, ElementsAre("gpu001", "gpu003", "gpu007", "gpu010"));
  fabric = RailFabric();
  fabric.swap_cables("gpu001 mlx5_4", "gpu007 mlx5_4");
  fabric.swap_cables("gpu001 mlx5_4", "gpu013 mlx5_4");
  EXPECT_THAT(first().hosts, ElementsAre("gpu001", "gpu007", "gpu013"));
}

TEST_F(RailPatterns, CablesThatAllSpillOneWayAreOverflow) {
  for (const int host : {6, 11, 12}) fabric.plug(gpu(host, "mlx5_4"), {host == 6 ? "leaf11" : "leaf19", 20 + host});
  EXPECT_THAT(report().findings, IsEmpty());
}

TEST_F(RailPatterns, HostsWithTwoRailsMayTradeGroups) {
  for (const auto& [one, other] : {std::pair(3, 10), std::pair(6, 7), std::pair(6, 16)}) {
    fabric = RailFabric({.devices = two_rails});
    const RailFabric::End port = fabric.peer_of(gpu(one, "mlx5_1"));
    fabric.swap_cables(gpu(one, "mlx5_1"), gpu(other, "mlx5_1"));
    EXPECT_THAT(alarms(), ElementsAre(HasSubstr("cabling.moved likely")));
    EXPECT_THAT(first().title, HasSubstr(fmt::format("{} port {}", port.node, port.port)));
  }
  fabric = RailFabric({.devices = two_rails});
  fabric.plug("gpu006 mlx5_1", {"leaf04", 7});
  EXPECT_THAT(report().findings, IsEmpty());
}

TEST_F(RailPatterns, NeighboursThatLackOneOfTwoRailsLeaveHoles) {
  fabric = RailFabric({.devices = two_rails});
  for (int host = 19; host <= 21; ++host) fabric.plug(gpu(host, "mlx5_0"), {"leaf05", host - 12});
  EXPECT_THAT(report().findings, IsEmpty());
  fabric = RailFabric({.devices = two_rails});
  for (int host = 8; host <= 10; ++host) fabric.unplug({gpu(host, "mlx5_1")});
  EXPECT_THAT(alarms(), ElementsAre(HasSubstr("link.missing likely")));
  EXPECT_THAT(first().hosts, ElementsAre("gpu008", "gpu009", "gpu010"));
}

TEST_F(RailPatterns, LeavesOfTheSameHostsAreAlikeUnderAnyNames) {
  name_leaves_by_letters(24);
  EXPECT_THAT(report().findings, IsEmpty());
  for (const int port : {41, 42}) fabric.unplug({"leaf03", port});
  EXPECT_THAT(alarms(), ElementsAre("cabling.uneven likely ib-c"));
}

TEST_F(RailPatterns, AStorageLeafMayHaveFewerUplinksThanTheRails) {
  fabric = RailFabric({.groups = 1});
  const std::string storage = fabric.add_leaf();
  for (int host = 1; host <= 6; ++host) fabric.plug(gpu(host, "mlx5_1"), {storage, host});
  for (const int port : {41, 42}) fabric.unplug({storage, port});
  name_leaves_by_letters(9);
  EXPECT_THAT(report().findings, IsEmpty());
}

TEST_F(RailPatterns, SmallMachinesWithNoTraceOfLossAreNotes) {
  fabric.plug("gpu000 mlx5_0", {"leaf03", 7});
  fabric.plug("gpu000 mlx5_3", {"leaf02", 7});
  expect_only_a_note();
  fabric = RailFabric();
  for (int rail = 0; rail < 4; ++rail) fabric.plug(gpu(19, rails[rail]), {leaf(17 + rail), 7});
  expect_only_a_note();
  fabric = RailFabric({.groups = 1});
  add_group(8, 8);
  fabric.plug("gpu007 mlx5_0", {"leaf01", 7});
  expect_only_a_note();
}

TEST_F(RailPatterns, AHostThatLeavesHolesOrShortLeavesHasLostHalfOfItsRails) {
  for (const int host : {1, 8, 12, 18}) {
    fabric = RailFabric();
    for (int rail = 4; rail < 8; ++rail) fabric.unplug({gpu(host, rails[rail])});
    EXPECT_THAT(alarms(), ElementsAre(fmt::format("link.missing likely gpu{:03}", host)));
  }
}

}  // namespace
}  // namespace ibwhy::test
