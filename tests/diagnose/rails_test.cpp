// Which ports are a GPU node's rails, and when their state drains it.
#include <gtest/gtest.h>

#include "support/host_verdicts.hpp"
#include "support/test_host.hpp"

namespace ibwhy::test {
namespace {

// Eight rails, and two more cards that each test gives another job.
class GpuNode : public testing::Test {
 protected:
  GpuNode() { settings_.expected_ports = {.count = 8}; }

  void add_storage() {
    for (const int index : {8, 9}) {
      host_.adapter(index).board = "MT_0000000901";
      host_.port(index).sm_lid = Lid{700};
    }
  }
  void add_nvswitch_card() {
    for (const int index : {8, 9}) {
      host_.card(index).manages_nvswitches = true;
      host_.card(index).link = {8, 2};
      host_.port(index).state = PortState::Init;
    }
  }
  void use_roce() {
    for (int index = 0; index < 10; ++index)
      host_.use_ethernet(index, index < 8 ? Rate{4, Speed::HDR} : Rate{1, Speed::EDR});
  }
  Alarms alarms() const { return alarms_of(host_, settings_); }
  Verdict verdict() const { return judge_hosts({host_}, settings_).verdict(); }

  TestHost host_{"oak1", 10};
  Settings settings_;
  const Alarms second_rail_down_{"critical link.down oak1/0000:11:00.0"};
  const Alarms rail_missing_{"critical device.missing oak1"};
};

TEST_F(GpuNode, NvswitchPortsAreNoRails) {
  add_nvswitch_card();
  EXPECT_EQ(verdict(), Verdict::Healthy);
  host_.never_cable(1);
  EXPECT_EQ(alarms(), second_rail_down_);
  settings_ = {};
  for (int index = 0; index < 8; ++index) host_.never_cable(index);
  EXPECT_EQ(verdict(), Verdict::Critical);
  for (int index = 0; index < 8; ++index) host_.remove_card(0);
  EXPECT_EQ(verdict(), Verdict::Unknown);
}

TEST_F(GpuNode, ASavedListingTellsNvswitchPortsByTheirBoard) {
  host_.machine.pci.clear();
  host_.adapter(8).board = host_.adapter(9).board = "NVD0000000079";
  settings_.expected_ports = {.count = 10};
  EXPECT_EQ(alarms(), rail_missing_);
}

TEST_F(GpuNode, StoragePortsDoNotStandInForARail) {
  add_storage();
  EXPECT_EQ(verdict(), Verdict::Healthy);
  host_.never_cable(1);
  EXPECT_EQ(alarms(), second_rail_down_);
  host_.remove_card(1);
  EXPECT_EQ(alarms(), rail_missing_);
  host_.remove_card(1);
  EXPECT_EQ(alarms(), rail_missing_);
}

TEST_F(GpuNode, StorageOnTheSameBoardIsToldByItsManager) {
  host_.port(8).sm_lid = host_.port(9).sm_lid = Lid{700};
  EXPECT_EQ(verdict(), Verdict::Healthy);
  host_.never_cable(1);
  EXPECT_EQ(alarms(), second_rail_down_);
}

TEST_F(GpuNode, ACountMayTakeInStorageAndAnUnusedStoragePortIsNoRail) {
  add_storage();
  settings_.expected_ports = {.count = 10};
  EXPECT_EQ(verdict(), Verdict::Healthy);
  host_.never_cable(9);
  EXPECT_EQ(alarms(), Alarms{"critical link.down oak1/0000:91:00.0"});
  settings_.expected_ports = {.count = 8};
  EXPECT_EQ(verdict(), Verdict::Healthy);
}

TEST_F(GpuNode, ARailWhoseCardWasReplacedByAnotherBoardStillCounts) {
  add_storage();
  host_.adapter(1).board = "OEM0000000044";
  EXPECT_EQ(verdict(), Verdict::Healthy);
  host_.never_cable(1);
  EXPECT_EQ(alarms(), second_rail_down_);
}

TEST_F(GpuNode, SecondPortsThatNoCardUsesAreSpare) {
  host_ = TestHost("oak1", 4);
  for (const int index : {0, 1}) {
    host_.adapter(index).board = "MT_0000000901";
    host_.nodes[index].port(2).status = {.state = PortState::Down, .layer = LinkLayer::InfiniBand};
  }
  settings_.expected_ports = {.count = 4};
  EXPECT_EQ(verdict(), Verdict::Healthy);
}

TEST_F(GpuNode, AnExcludedPortIsNeitherPresentNorMissing) {
  host_ = TestHost("oak1", 8);
  host_.machine.excluded = {"mlx5_8", "0000:81:00.0"};
  EXPECT_EQ(verdict(), Verdict::Healthy);
  host_.never_cable(1);
  EXPECT_EQ(alarms(), second_rail_down_);
  host_.remove_card(1);
  EXPECT_EQ(verdict(), Verdict::Unknown);
}

TEST_F(GpuNode, AnOnboardEthernetPortDoesNotStandInForARoceRail) {
  use_roce();
  EXPECT_EQ(verdict(), Verdict::Healthy);
  host_.take_down(1);
  EXPECT_EQ(alarms(), second_rail_down_);
  host_.nodes[8].port(1).counters.set(Counter::XmitData, 5);
  EXPECT_EQ(alarms(), second_rail_down_);
}

TEST_F(GpuNode, ASlowEthernetPortIsARailOnceItCarriesRdmaOrItsRateIsExpected) {
  host_ = TestHost("oak1", 1);
  host_.use_ethernet(0, {1, Speed::EDR});
  settings_ = {};
  EXPECT_EQ(verdict(), Verdict::Unknown);
  settings_.expected_ports = {.count = 1, .gigabits = 25};
  EXPECT_EQ(verdict(), Verdict::Healthy);
  settings_.expected_ports = {.count = 1};
  EXPECT_EQ(alarms(), Alarms{"warning device.missing oak1"});
  host_.nodes[0].port(1).counters.set(Counter::XmitData, 5);
  EXPECT_EQ(verdict(), Verdict::Healthy);
}

TEST_F(GpuNode, ARateInTheExpectationAppliesToEveryRail) {
  add_storage();
  settings_.expected_ports = {.count = 8, .gigabits = 200};
  host_.port(8).rate = host_.port(9).rate = {4, Speed::EDR};
  EXPECT_EQ(verdict(), Verdict::Healthy);
  settings_.expected_ports.gigabits = 400;
  const Report report = judge_hosts({host_}, settings_);
  ASSERT_EQ(report.findings.size(), 1U);
  EXPECT_EQ(report.verdict(), Verdict::Critical);
  EXPECT_EQ(report.findings[0].keys.size(), 8U);
}

TEST_F(GpuNode, EveryRailDownBesideWorkingStorageIsAnAlarmWithNoExpectation) {
  add_storage();
  settings_ = {};
  for (int index = 1; index < 8; ++index) host_.never_cable(index);
  EXPECT_EQ(verdict(), Verdict::Healthy);
  host_.never_cable(0);
  EXPECT_EQ(verdict(), Verdict::Warning);
}

TEST_F(GpuNode, RailsAtHalfRateDrainButPortsBeyondTheCountDoNot) {
  host_.port(8).rate = host_.port(9).rate = {2, Speed::HDR};
  EXPECT_EQ(verdict(), Verdict::Healthy);
  settings_ = {};
  EXPECT_EQ(alarms(), Alarms{"critical link.degraded oak1/0000:81:00.0 oak1/0000:91:00.0"});
}

TEST_F(GpuNode, StorageAtFullRateDoesNotExcuseAHalvedRail) {
  add_storage();
  host_.port(1).rate = {2, Speed::HDR};
  EXPECT_EQ(alarms(), Alarms{"critical link.degraded oak1/0000:11:00.0"});
}

TEST_F(GpuNode, HalfOfTheRailsAtHalfRateDrainOnlyIfAllAreExpected) {
  host_ = TestHost("oak1", 8);
  for (int index = 0; index < 4; ++index) host_.port(index).rate = {2, Speed::HDR};
  EXPECT_EQ(verdict(), Verdict::Critical);
  settings_ = {};
  EXPECT_EQ(verdict(), Verdict::Warning);
}

TEST_F(GpuNode, AHalvedPcieLinkDrainsOnlyUnderARail) {
  settings_ = {};
  host_.card(9).link = {8, 16};
  EXPECT_EQ(alarms(), Alarms{"critical pcie.degraded oak1/0000:91:00.0"});
  host_.card(9).best_link = host_.bridge(9).best_link = {8, 16};  // as when the BIOS has lowered it
  EXPECT_EQ(alarms(), Alarms{"critical pcie.degraded oak1/0000:91:00.0"});
  host_.card(9).best_link = host_.bridge(9).best_link = {16, 16};
  host_.use_ethernet(9, {4, Speed::HDR});
  EXPECT_EQ(alarms(), Alarms{"warning pcie.degraded oak1/0000:91:00.0"});
}

TEST_F(GpuNode, ACardBeyondTheCountMaySitInALesserSlot) {
  host_.card(9).link = host_.bridge(9).best_link = {16, 8};
  EXPECT_EQ(verdict(), Verdict::Warning);
  settings_.expected_ports = {.names = {"mlx5_0"}};
  EXPECT_EQ(verdict(), Verdict::Warning);
  settings_.expected_ports = {.count = 10};
  EXPECT_EQ(verdict(), Verdict::Critical);
}

TEST_F(GpuNode, StorageWithTheRailsManagerLidAndRateIsToldByItsSecondPort) {
  host_ = TestHost("oak1", 8);
  host_.adapter(7).board = "MT_0000000901";
  EXPECT_EQ(verdict(), Verdict::Healthy);
  host_.nodes[7].port(2).status = {.state = PortState::Active, .layer = LinkLayer::Ethernet};
  EXPECT_EQ(alarms(), rail_missing_);
}

TEST_F(GpuNode, RoceRailsCountBesideAnInfinibandPort) {
  for (int index = 0; index < 8; ++index) host_.use_ethernet(index, {4, Speed::HDR});
  host_.never_cable(8);
  host_.never_cable(9);
  EXPECT_EQ(verdict(), Verdict::Healthy);
  EXPECT_EQ(judge_hosts({host_}).verdict(), Verdict::Healthy);
  host_.take_down(1);
  EXPECT_EQ(alarms(), second_rail_down_);
}

TEST_F(GpuNode, FourStoragePortsDoNotStandInForFourRails) {
  host_ = TestHost("oak1", 8);
  for (int index = 4; index < 8; ++index) host_.adapter(index).board = "MT_0000000901";
  EXPECT_EQ(verdict(), Verdict::Healthy) << "rails of two boards";
  for (int index = 4; index < 8; ++index) host_.port(index).sm_lid = Lid{700};
  EXPECT_EQ(alarms(), rail_missing_);
}

TEST_F(GpuNode, RailsThatAreASubnetEachAreStillTwins) {
  host_ = TestHost("oak1", 8);
  for (std::uint16_t index = 0; index < 8; ++index)
    host_.port(index).sm_lid = Lid{static_cast<std::uint16_t>(index + 1)};
  EXPECT_EQ(verdict(), Verdict::Healthy);
  host_.port(1).rate = {4, Speed::SDR};
  EXPECT_EQ(alarms(), Alarms{"critical link.degraded oak1/0000:11:00.0"});
}

TEST_F(GpuNode, ASlowerSecondPortDoesNotDrain) {
  settings_ = {};
  PortStatus second = host_.port(1);
  second.lid = Lid{45'000};
  second.rate = {4, Speed::EDR};
  host_.nodes[1].port(2).status = second;
  EXPECT_EQ(verdict(), Verdict::Warning);
}

TEST_F(GpuNode, ManyLinkDownsStandOutBesideQuietTwins) {
  for (NodeReading& node : host_.nodes) node.port(1).counters.set(Counter::LinkDowned, 0);
  host_.nodes[1].port(1).counters.set(Counter::LinkDowned, 200);
  EXPECT_EQ(alarms(), Alarms{"warning link.flapping oak1/0000:11:00.0"});
  for (NodeReading& node : host_.nodes) node.port(1).counters.set(Counter::LinkDowned, 40);  // the switches' restarts
  EXPECT_EQ(alarms(), Alarms{});
}

TEST_F(GpuNode, AnEthernetCardWithNoDriverIsASpareUnlessItsTwinsAreRails) {
  host_.use_ethernet(9, {4, Speed::HDR});
  host_.card(9).driver = "";
  host_.nodes.pop_back();
  EXPECT_EQ(verdict(), Verdict::Healthy);
  for (int index = 0; index < 9; ++index) host_.use_ethernet(index, {4, Speed::HDR});
  EXPECT_EQ(alarms(), Alarms{"critical device.missing oak1/0000:91:00.0"});
  host_.card(9).device_id = 0x1015;
  EXPECT_EQ(verdict(), Verdict::Healthy);
}

TEST_F(GpuNode, APodSeesTheWholeBusAndOneVirtualFunction) {
  settings_ = {};
  host_.nodes.resize(1);
  EXPECT_EQ(verdict(), Verdict::Critical);
  host_.adapter(0).is_virtual_function = true;
  host_.adapter(0).pci = "0000:01:00.1";
  EXPECT_EQ(verdict(), Verdict::Healthy);
}

TEST_F(GpuNode, ASlowReadOfAnEthernetPortIsNoDeadCard) {
  host_.use_ethernet(9, {});
  host_.port(9).state = PortState::Unknown;
  host_.machine.hung_reads = {{"/sys/class/infiniband/mlx5_9/ports/1/state", "mlx5_9", "0000:91:00.0", true}};
  EXPECT_EQ(verdict(), Verdict::Healthy);
  for (int index = 0; index < 9; ++index) host_.use_ethernet(index, {4, Speed::HDR});
  EXPECT_EQ(alarms(), Alarms{"warning adapter.command_timeout oak1/0000:91:00.0"});
}

TEST_F(GpuNode, PortsOnTheirWayUpAfterBootAreAGap) {
  host_ = TestHost("oak1", 8);
  host_.machine.uptime_seconds = 25;
  EXPECT_EQ(verdict(), Verdict::Healthy);
  host_.never_cable(1);
  EXPECT_EQ(judge_hosts({host_}).verdict(), Verdict::Unknown);
  host_.port(2).state = PortState::Init;
  host_.port(2).rate = {4, Speed::SDR};
  host_.card(7).driver = "";
  host_.nodes.pop_back();
  EXPECT_EQ(verdict(), Verdict::Unknown);
  settings_.thresholds.boot_seconds = 20;
  EXPECT_EQ(verdict(), Verdict::Critical);
}

TEST_F(GpuNode, BootingDoesNotExcuseACardOffTheBus) {
  host_.machine.uptime_seconds = 25;
  host_.card(1).reads_all_ones = true;
  EXPECT_EQ(alarms(), Alarms{"critical adapter.unreachable oak1/0000:11:00.0"});
}

TEST_F(GpuNode, ObstaclesDrainOnlyWhereNoJobCanStart) {
  using Kind = Obstacle::Kind;
  const auto with = [&](Kind kind, const char* device) {
    host_.machine.obstacles = {{kind, "a file", device}};
    return alarms();
  };
  EXPECT_EQ(with(Kind::NoDeviceFile, ""), Alarms{"critical device.unusable oak1"});
  EXPECT_EQ(with(Kind::RootOnly, "mlx5_1"), Alarms{"critical device.unusable oak1/0000:11:00.0"});
  EXPECT_EQ(with(Kind::Denied, ""), Alarms{"warning device.unusable oak1"});
  EXPECT_EQ(with(Kind::Denied, "mlx5_1"), Alarms{});
  EXPECT_EQ(with(Kind::NoLibrary, "mlx5_1"), Alarms{"warning driver.mismatch oak1"});
  host_.use_ethernet(9, {1, Speed::EDR});
  EXPECT_EQ(with(Kind::NoLibrary, "mlx5_9"), Alarms{});
  host_.machine.is_container = true;
  EXPECT_EQ(with(Kind::NoDeviceFile, "mlx5_1"), Alarms{});
  EXPECT_EQ(with(Kind::NoDeviceFile, ""), Alarms{"warning device.unusable oak1"});
  host_ = TestHost("oak1", 1);
  host_.use_ethernet(0, {1, Speed::EDR});
  settings_ = {};
  EXPECT_EQ(with(Kind::NoDeviceFile, ""), Alarms{}) << "it has no rail";
}

}  // namespace
}  // namespace ibwhy::test
