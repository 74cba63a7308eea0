#include <gtest/gtest.h>

#include "support/host_verdicts.hpp"
#include "support/test_host.hpp"

namespace ibwhy::test {
namespace {

class OneHost : public testing::Test {
 protected:
  Alarms alarms() const { return alarms_of(host_, settings_); }

  TestHost host_;
  Settings settings_;
};

TEST_F(OneHost, ASoundHostHasNoFinding) { EXPECT_TRUE(judge_hosts({host_}).findings.empty()); }

TEST_F(OneHost, ACardOffTheBusExplainsItsPortItsFirmwareAndItsAbsence) {
  host_.card(2).reads_all_ones = true;
  host_.adapter(2).firmware = "65535.65535.65535";
  host_.take_down(2);
  EXPECT_EQ(alarms(), Alarms{"critical adapter.unreachable oak1/0000:21:00.0"});
  host_.nodes.erase(host_.nodes.begin() + 2);
  for (const ExpectedPorts& expected : {ExpectedPorts{.count = 4}, ExpectedPorts{.names = {"mlx5_2"}}}) {
    settings_.expected_ports = expected;
    EXPECT_EQ(alarms(), Alarms{"critical adapter.unreachable oak1/0000:21:00.0"});
  }
}

TEST_F(OneHost, AllOnesFirmwareAloneShowsACardOffTheBus) {
  host_.machine.pci.clear();
  host_.adapter(1).firmware = "65535.65535.65535";
  EXPECT_EQ(alarms(), Alarms{"critical adapter.unreachable oak1/0000:11:00.0"});
}

TEST_F(OneHost, ACardNeedsADriverUnlessAGuestHasIt) {
  host_.nodes.pop_back();
  for (const char* driver : {"", "mlx5_core"}) {
    host_.card(3).driver = driver;
    EXPECT_EQ(alarms(), Alarms{"critical device.missing oak1/0000:31:00.0"});
  }
  host_.card(3).driver = "vfio-pci";
  EXPECT_EQ(alarms(), Alarms{});
}

TEST_F(OneHost, APortThatIsDownWithLinkDoesNotBlameItsCable) {
  host_.port(1).state = PortState::Down;
  for (const ExpectedPorts& expected :
       {ExpectedPorts{}, ExpectedPorts{.count = 4}, ExpectedPorts{.names = {"mlx5_1"}}}) {
    settings_.expected_ports = expected;
    EXPECT_EQ(alarms(),
              Alarms{std::string(expected.is_given() ? "critical" : "warning") + " port.inactive oak1/0000:11:00.0"});
  }
}

TEST_F(OneHost, ASpareVirtualFunctionMattersOnlyInAPaste) {
  host_.adapter(1).is_virtual_function = true;
  host_.port(1).state = PortState::Down;
  EXPECT_EQ(alarms(), Alarms{});
  host_.is_live = false;
  EXPECT_EQ(alarms(), Alarms{"warning port.inactive oak1/0000:11:00.0"});
}

TEST_F(OneHost, APortThatWaitsBesideAMasterIsNotShortOfAManager) {
  host_.port(1).state = PortState::Init;
  EXPECT_EQ(alarms(), Alarms{"warning sm.missing oak1/0000:11:00.0"});
  const View sminfo{.source = "paste", .managers = {{.lid = {4}, .state = ManagerState::Master}}};
  EXPECT_EQ(host_alarms_in(judge_hosts({host_, sminfo})), Alarms{"warning link.inactive oak1/0000:11:00.0"});
}

TEST(TwoPastedHosts, ShouldAgreeOnTheirMtu) {
  std::vector<TestHost> hosts{TestHost("oak1", 1), TestHost("oak2", 1)};
  for (TestHost& host : hosts) {
    host.is_live = false;
    host.port(0).mtu = 4096;
  }
  EXPECT_EQ(host_alarms_in(judge_hosts({hosts[0], hosts[1]})), Alarms{});
  hosts[1].port(0).mtu = 2048;
  EXPECT_EQ(host_alarms_in(judge_hosts({hosts[0], hosts[1]})), Alarms{"warning link.mismatch oak2/0000:01:00.0"});
}

TEST_F(OneHost, AHungReadIsAFinding) {
  host_.machine.hung_reads = {{"/sys/class/infiniband/mlx5_0/ports/1/state", "mlx5_0", "0000:01:00.0"}};
  EXPECT_EQ(alarms(), Alarms{"critical adapter.command_timeout oak1/0000:01:00.0"});
}

TEST_F(OneHost, ADownPortIsAnAlarmOnlyIfItWasInUse) {
  const TestHost before = host_;
  host_.take_down(1);
  EXPECT_EQ(alarms(), Alarms{"critical link.down oak1/0000:11:00.0"});
  host_.never_cable(1);
  EXPECT_EQ(alarms(), Alarms{});
  EXPECT_EQ(host_alarms_in(judge_hosts({host_}, {}, {before})), Alarms{"critical link.down oak1/0000:11:00.0"});
  host_.nodes[1].port(1).counters.set(Counter::XmitData, 9000);
  EXPECT_EQ(alarms(), Alarms{"critical link.down oak1/0000:11:00.0"});
}

TEST_F(OneHost, EthernetAndVirtualPortsMayBeDown) {
  host_.take_down(1);
  host_.port(1).layer = LinkLayer::Ethernet;
  host_.take_down(2);
  host_.adapter(2).is_virtual_function = true;
  EXPECT_EQ(alarms(), Alarms{});
}

TEST_F(OneHost, NoPortUpGivesAShortlist) {
  host_ = TestHost("oak1", 2);
  host_.never_cable(0);
  host_.never_cable(1);
  EXPECT_EQ(alarms(), Alarms{"critical link.down oak1/0000:01:00.0 oak1/0000:11:00.0"});
  EXPECT_EQ(judge_hosts({host_}).findings.at(0).confidence, Confidence::Possible);
  host_.machine.excluded = {"mlx5_2"};  // which may be the one in use
  EXPECT_EQ(alarms(), Alarms{});
}

TEST_F(OneHost, PastesThatNameNoHostAreJudgedApart) {
  TestHost other("other", 1);
  other.never_cable(0);
  for (TestHost* paste : {&host_, &other}) {
    paste->is_live = false;
    paste->host.clear();
    for (NodeReading& node : paste->nodes) node.identity.host.clear();
  }
  EXPECT_EQ(host_alarms_in(judge_hosts({host_, other})), Alarms{"critical link.down"});
}

TEST_F(OneHost, ExpectedPortsMustExistAndBeUp) {
  host_.never_cable(3);
  settings_.expected_ports = {.count = 3};
  EXPECT_EQ(alarms(), Alarms{});
  settings_.expected_ports = {.count = 4};
  EXPECT_EQ(alarms(), Alarms{"critical link.down oak1/0000:31:00.0"});
  settings_.expected_ports = {.names = {"mlx5_0", "mlx5_3:1"}};
  EXPECT_EQ(alarms(), Alarms{"critical link.down oak1/0000:31:00.0"});
  settings_.expected_ports = {.names = {"mlx5_0", "mlx5_7"}};
  EXPECT_EQ(alarms(), Alarms{"critical device.missing oak1/mlx5_7"});
  host_ = TestHost();
  settings_.expected_ports = {.count = 5};
  EXPECT_EQ(alarms(), Alarms{"critical device.missing oak1"});
}

TEST_F(OneHost, APortInInitHasNoManager) {
  host_ = TestHost("oak1", 1);
  host_.port(0).state = PortState::Init;
  EXPECT_EQ(alarms(), Alarms{"critical sm.missing oak1/0000:01:00.0"});
}

TEST_F(OneHost, APortIsSlowOnlyBesideItsTwins) {
  host_.port(2).rate = {4, Speed::EDR};
  EXPECT_EQ(alarms(), Alarms{"critical link.degraded oak1/0000:21:00.0"});
  host_.port(2).sm_lid = Lid{900};  // a storage fabric
  EXPECT_EQ(alarms(), Alarms{});
  host_.port(2).rate = {1, Speed::EDR};
  EXPECT_EQ(alarms(), Alarms{"warning link.degraded oak1/0000:21:00.0"});
}

TEST_F(OneHost, AnExactRateBeatsIbstatsTotal) {
  Evidence evidence{.views = {host_, host_}};
  evidence.views[0].is_live = false;
  evidence.views[0].nodes[0].port(1).status.rate = {4, Speed::EDR};
  evidence.views[1].time.reset();
  evidence.views[1].nodes[0].port(1).status.rate = {2, Speed::HDR};
  const join::Cluster cluster(evidence, settings_);
  const join::NodeId adapter = cluster.nodes_with_guid(host_.adapter(0).guid).at(0);
  EXPECT_EQ(cluster.port({adapter, 1}).status.rate, (Rate{2, Speed::HDR}));
}

TEST_F(OneHost, TheConfiguredRateReplacesTheComparison) {
  host_.port(2).rate = {4, Speed::EDR};
  settings_.expected_rates = {{.nodes = "oak*", .rate = {4, Speed::EDR}}};
  EXPECT_EQ(alarms(), Alarms{});
  host_.port(2).rate = {4, Speed::FDR};
  EXPECT_EQ(alarms(), Alarms{"critical link.degraded oak1/0000:21:00.0"});
}

TEST_F(OneHost, MemlockMustBeAmple) {
  host_.machine.memlock_bytes = MachineReading::kUnlimited;
  EXPECT_EQ(alarms(), Alarms{});
  host_.machine.memlock_bytes = 65536;
  EXPECT_EQ(alarms(), Alarms{"warning memory.limit_low oak1"});
  host_.machine.is_exempt_from_memlock = true;
  EXPECT_EQ(alarms(), Alarms{});
  EXPECT_EQ(std::ranges::count(judge_hosts({host_}).not_checked, GapKind::MemlockAsRoot, &Gap::kind), 1);
}

TEST_F(OneHost, ALesserSlotIsAnAlarmOnlyIfThePortOutrunsIt) {
  host_.card(0).link = {16, 8};
  host_.port(0) = {.state = PortState::Active, .rate = {4, Speed::EDR}};
  EXPECT_EQ(alarms(), Alarms{"warning pcie.degraded oak1/0000:01:00.0"});  // the slot offers more
  host_.bridge(0).best_link = {16, 8};
  EXPECT_EQ(alarms(), Alarms{});
  host_.port(0).rate = {4, Speed::HDR};
  EXPECT_EQ(alarms(), Alarms{"critical pcie.degraded oak1/0000:01:00.0"});
  host_.adapter(0).board = "MT_0000000901";  // no twin of the others
  EXPECT_EQ(alarms(), Alarms{"warning pcie.degraded oak1/0000:01:00.0"});
  host_.never_cable(0);
  EXPECT_EQ(alarms(), Alarms{});
}

TEST_F(OneHost, ALinkAboveAPcieSwitchCounts) {
  host_.bridge(0).parent = "0000:a1:00.0";
  host_.machine.pci.push_back({.address = "0000:a0:01.0", .is_bridge = true, .best_link = {16, 16}});
  host_.machine.pci.push_back({.address = "0000:a1:00.0",
                               .parent = "0000:a0:01.0",
                               .is_bridge = true,
                               .link = {16, 16},
                               .best_link = {32, 16}});
  EXPECT_EQ(alarms(), Alarms{});
  host_.machine.pci.back().link = {16, 4};
  EXPECT_EQ(alarms(), Alarms{"critical pcie.degraded oak1/0000:01:00.0"});
}

TEST_F(OneHost, RoutineAndRarePcieErrorsAreNoAlarm) {
  host_.card(1).errors = {.correctable = {{"NonFatalErr", 4000}, {"RxErr", 3}, {"TOTAL", 4003}},
                          .non_fatal = {{"UnsupReq", 2}, {"TOTAL", 2}}};
  EXPECT_EQ(alarms(), Alarms{});
  host_.card(1).errors.non_fatal["CmpltTO"] = 1;
  EXPECT_EQ(alarms(), Alarms{"warning pcie.errors oak1/0000:11:00.0"});
}

TEST_F(OneHost, OnlyGrowthOfPcieErrorsCountsWithinOneBoot) {
  host_.bridge(1).errors.correctable = {{"BadTLP", 7000}, {"TOTAL", 7000}};
  const Alarms found{"warning pcie.errors oak1/0000:11:00.0"};
  EXPECT_EQ(alarms(), found);
  TestHost before = host_;
  EXPECT_EQ(host_alarms_in(judge_hosts({host_}, {}, {before})), Alarms{});
  before.machine.boot_id = "another";
  EXPECT_EQ(host_alarms_in(judge_hosts({host_}, {}, {before})), found);
  before = host_;
  host_.bridge(1).errors.correctable["BadTLP"] += 40;
  EXPECT_EQ(host_alarms_in(judge_hosts({host_}, {}, {before})), found);
}

TEST_F(OneHost, OddFirmwareNeedsLikeCardsAndAClearMajority) {
  host_.adapter(0).firmware = "20.035.1012";  // the same, padded
  host_.adapter(3).firmware = "20.31.1014";
  EXPECT_EQ(alarms(), Alarms{"warning firmware.mismatch oak1/0000:31:00.0"});
  host_.adapter(2).firmware = "20.31.1014";
  EXPECT_EQ(alarms(), Alarms{});
  EXPECT_EQ(judge_hosts({host_}).findings.at(0).id, "firmware.mismatch");
  host_.adapter(2).board = host_.adapter(3).board = "OEM0000000044";
  EXPECT_TRUE(judge_hosts({host_}).findings.empty());
}

class Fleet : public testing::Test {
 protected:
  Fleet() {
    for (int number = 1; number <= 6; ++number) hosts_.emplace_back(fmt::format("oak{}", number), 2);
  }
  Report report() const { return judge_hosts({hosts_.begin(), hosts_.end()}); }

  std::vector<TestHost> hosts_;
};

TEST_F(Fleet, EqualFaultsAreOneFinding) {
  hosts_[1].take_down(0);
  hosts_[2].take_down(1);
  EXPECT_EQ(host_alarms_in(report()), Alarms{"critical link.down oak2/0000:01:00.0 oak3/0000:11:00.0"});
  EXPECT_EQ(report().findings.at(0).hosts, (std::vector<std::string>{"oak2", "oak3"}));
}

TEST_F(Fleet, FindsTheHostWhosePortsAreAllSlow) {
  hosts_[4].port(0).rate = hosts_[4].port(1).rate = {4, Speed::EDR};
  EXPECT_EQ(host_alarms_in(report()), Alarms{"critical link.degraded oak5/0000:01:00.0 oak5/0000:11:00.0"});
  hosts_[4].host = hosts_[4].adapter(0).host = hosts_[4].adapter(1).host = "login1";
  EXPECT_EQ(host_alarms_in(report()), Alarms{});
}

TEST_F(Fleet, FindsTheOddFirmwareAndTheOddSlot) {
  hosts_[0].adapter(1).firmware = "20.31.1014";
  hosts_[3].card(0).link = hosts_[3].card(0).best_link = {16, 8};
  EXPECT_EQ(host_alarms_in(report()),
            (Alarms{"critical pcie.degraded oak4/0000:01:00.0", "warning firmware.mismatch oak1/0000:11:00.0"}));
}

TEST_F(Fleet, FindsARailThatIsDeadSinceBoot) {
  hosts_[5].never_cable(1);
  EXPECT_EQ(host_alarms_in(report()), Alarms{"warning link.down oak6/0000:11:00.0"});
  for (TestHost& host : hosts_) host.never_cable(1);
  EXPECT_EQ(host_alarms_in(report()), Alarms{});
}

TEST_F(Fleet, FindsTheHostThatLacksACard) {
  hosts_[2] = TestHost("oak3", 1);
  EXPECT_EQ(host_alarms_in(report()), Alarms{"warning device.missing oak3"});
}

TEST_F(Fleet, OneHostsMissingManagerDoesNotHideAnothersMissingDriver) {
  hosts_[0].port(0).state = hosts_[0].port(1).state = PortState::Init;
  hosts_[1].nodes.pop_back();
  hosts_[1].card(1).driver = "";
  EXPECT_EQ(host_alarms_in(report()).size(), 2U);
}

}  // namespace
}  // namespace ibwhy::test
