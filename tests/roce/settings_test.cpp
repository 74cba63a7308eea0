// The MTU, GIDs, PFC and trust of RoCE ports.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "roce/roce_host.hpp"

namespace ibwhy::test {
namespace {

using testing::HasSubstr;

TEST(RoceSettings, AnMtuCountsOnlyWhereItChangesThatOfRdma) {
  RoceHost host;
  host.wire(5).mtu = 4200;
  EXPECT_EQ(alarms_of(host), Alarms{});
  host.wire(5).mtu = 4096;  // too small for the headers
  EXPECT_EQ(alarms_of(host), Alarms{"warning roce.mtu oak1/0000:51:00.0"});
  EXPECT_THAT(steps_in(judge_hosts({host}).findings.at(0)), HasSubstr("ip link set eth5 mtu 9000"));
}

TEST(RoceSettings, TwoRailsOfAHostMustAgreeUnlessOneIsNotUsedForRdma) {
  RoceHost host("oak1", 2);
  host.wire(0).mtu = 1500;
  EXPECT_EQ(alarms_of(host), Alarms{"warning roce.mtu oak1/0000:01:00.0"});
  host.counters(0).set(Counter::RdmaPacketsSent, 0);
  EXPECT_EQ(alarms_of(host), Alarms{});
}

TEST(RoceSettings, WhatAWholeFamilySharesIsDesign) {
  std::vector<RoceHost> fleet = roce_fleet(4);
  for (RoceHost& host : fleet) host.wire(7).mtu = 1500;
  EXPECT_EQ(host_alarms_in(judge_fleet(fleet)), Alarms{});
  fleet[1].wire(7).mtu = 9000;
  EXPECT_EQ(host_alarms_in(judge_fleet(fleet)), Alarms{"warning roce.mtu oak2/0000:71:00.0"});
}

TEST(RoceSettings, OfTwoHostsTheOneThatItsTwinsDisagreeWithIsNamed) {
  std::vector<RoceHost> fleet = roce_fleet(2);
  fleet[0].wire(3).mtu = 1500;
  const Report report = judge_fleet(fleet);
  EXPECT_EQ(host_alarms_in(report), Alarms{"warning roce.mtu oak1/0000:31:00.0"});
  EXPECT_EQ(report.findings.at(0).confidence, Confidence::Likely);
}

TEST(RoceSettings, TheTwoEndsOfAProblemAreComparedWhateverTheirNames) {
  std::vector<RoceHost> ends{RoceHost("client", 1), RoceHost("server", 1)};
  ends[0].adapter(0).device = "rocep8s0";
  EXPECT_EQ(host_alarms_in(judge_fleet(ends)), Alarms{});
  ends[1].wire(0).mtu = 1500;
  const Report report = judge_fleet(ends);
  EXPECT_EQ(host_alarms_in(report), Alarms{"warning roce.mtu server/0000:01:00.0"});
  EXPECT_EQ(report.findings.at(0).confidence, Confidence::Possible);
}

TEST(RoceSettings, AHostWhoseGidIndexDiffersIsNamed) {
  std::vector<RoceHost> fleet = roce_fleet(6);
  for (int rail = 0; rail < 8; ++rail) fleet[4].move_gid(rail);
  const Report report = judge_fleet(fleet);
  ASSERT_EQ(report.findings.size(), 1U);
  EXPECT_EQ(report.findings[0].id, "roce.gid");
  EXPECT_THAT(report.findings[0].title, HasSubstr("8 ports"));
  EXPECT_THAT(report.findings[0].hosts, testing::ElementsAre("oak5"));
  EXPECT_EQ(alarms_of(fleet[4]), Alarms{});
}

TEST(RoceSettings, AnIpv6AddressBesideTheUsualOneChangesNothing) {
  RoceHost host;
  host.add_gids(3, 4, GidScope::Ipv6);
  EXPECT_EQ(alarms_of(host), Alarms{});
  host.move_gid(3);
  EXPECT_EQ(alarms_of(host), Alarms{"warning roce.gid oak1/0000:31:00.0"});
}

TEST(RoceSettings, ARailThatLostItsAddressIsCriticalAndOneThatNeverHadAnyAWarning) {
  RoceHost host;
  host.drop_address(3);
  EXPECT_EQ(alarms_of(host), Alarms{"critical roce.gid oak1/0000:31:00.0"});
  host.never_use(3);
  EXPECT_EQ(alarms_of(host), Alarms{"warning roce.gid oak1/0000:31:00.0"});
  host.machine.uptime_seconds = 20;
  EXPECT_EQ(judge_hosts({host}).verdict(), Verdict::Unknown);
}

TEST(RoceSettings, SomePortsHaveNoAddressByDesign) {
  const auto alarms_with = [](const auto& change) {
    RoceHost host;
    host.never_use(3);
    change(host);
    return alarms_of(host);
  };
  EXPECT_EQ(alarms_with([](RoceHost& host) { host.adapter(3).board = "another"; }), Alarms{});
  EXPECT_EQ(alarms_with([](RoceHost& host) { host.wire(3).master = "br0"; }), Alarms{});
  EXPECT_EQ(alarms_with([](RoceHost& host) { host.machine.is_container = true; }), Alarms{});
  EXPECT_EQ(alarms_with([](RoceHost& host) { host.roce(3).has_gid_table = false; }), Alarms{});
  const auto add_virtual_function = [](RoceHost& host) {
    host.machine.pci.push_back({.address = "0000:31:00.2", .parent = host.card(3).parent, .is_virtual_function = true});
  };
  EXPECT_EQ(alarms_with(add_virtual_function), Alarms{});
}

TEST(RoceSettings, AddressesOfPodsComeAndGoAndThoseInAVrfDoNot) {
  RoceHost host;
  host.drop_address(3);
  for (InterfaceReading& wire : host.machine.interfaces) wire.master = "vrf-" + wire.name;
  EXPECT_EQ(alarms_of(host), Alarms{"critical roce.gid oak1/0000:31:00.0"});
  host.roce(0).gids.back().interface = "net1";
  EXPECT_EQ(alarms_of(host), Alarms{});
}

TEST(RoceSettings, TwoHostsWithTheSameStrayRailDoNotOutvoteASoundOne) {
  std::vector<RoceHost> fleet = roce_fleet(3);
  fleet[0].wire(1).mtu = fleet[1].wire(1).mtu = 1500;
  EXPECT_EQ(host_alarms_in(judge_fleet(fleet)), Alarms{"warning roce.mtu oak1/0000:11:00.0 oak2/0000:11:00.0"});
}

TEST(RoceSettings, AHostWithNoAddressAtAllIsNotHealthy) {
  RoceHost host("oak1", 1);
  host.never_use(0);
  EXPECT_EQ(alarms_of(host), Alarms{"warning roce.gid oak1/0000:01:00.0"});
}

TEST(RoceSettings, APortThatLacksBothPfcAndTrustHasOneFault) {
  RoceHost host;
  host.wire(6).pfc_priorities = 0;
  host.wire(6).trust = Trust::Pcp;
  const Report report = judge_hosts({host});
  EXPECT_EQ(host_alarms_in(report), Alarms{"warning roce.qos oak1/0000:61:00.0"});
  EXPECT_THAT(report.findings.at(0).title, HasSubstr("has PFC off, where others have PFC on priority 3"));
  for (InterfaceReading& wire : host.machine.interfaces) wire.pfc_priorities = 0;
  host.wire(6).trust = Trust::Dscp;
  EXPECT_EQ(alarms_of(host), Alarms{});
}

}  // namespace
}  // namespace ibwhy::test
