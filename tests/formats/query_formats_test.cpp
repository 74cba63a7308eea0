// The formats that show counters, ports, managers and routes.
#include <gmock/gmock.h>

#include "formats/fabric_samples.hpp"
#include "support/read_tool_output.hpp"
#include "support/worded.hpp"

namespace ibwhy::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(Ibqueryerrors, OmittedCountersAreZeroUnlessHidden) {
  const Read read = read_output(kErrorList);
  const NodeReading& leaf = node_called(read.view(), "leaf1");
  const Counters& counters = port_of(leaf, 2).counters;
  EXPECT_EQ(counters.get(Counter::SymbolErrors), 820U);
  EXPECT_EQ(counters.get(Counter::XmitData), 4464U);
  EXPECT_EQ(counters.get(Counter::LinkErrorRecovery), 0U);
  EXPECT_EQ(counters.get(Counter::LinkDowned), std::nullopt);
  EXPECT_EQ(counters.get(Counter::RcvSwitchRelayErrors), std::nullopt);
  EXPECT_EQ(counters.get(Counter::RcvData), std::nullopt);
  EXPECT_TRUE(port_of(leaf, 0).counters.empty()) << "the sum is no port";
  EXPECT_THAT(cables_of(read.view()), ElementsAre("cn2 mlx5_0/1 - leaf1/2 4xEDR"));
}

TEST(Ibqueryerrors, AnAdapterIsKnownByItsPorts) {
  const Read read = read_output(kErrorList);
  const NodeReading& host = node_called(read.view(), "cn1 mlx5_0");
  EXPECT_FALSE(host.identity.guid);
  EXPECT_EQ(port_of(host, 2).status.guid, Guid{0x0002c90300000a12});
  EXPECT_EQ(read_output(kErrorList + kErrorList).views.size(), 2U);
}

TEST(Ibqueryerrors, WhatItDidNotShowIsAGap) {
  EXPECT_THAT(worded(read_output(kErrorList.substr(0, kErrorList.find("820] [PortRcvErrors == 41] [") + 2)).gaps),
              ElementsAre(HasSubstr("cut short")));
  EXPECT_THAT(worded(read_output(kErrorList + "##   2 PMA query failures\n").gaps),
              ElementsAre(HasSubstr("no answer")));
  const std::string summary = kErrorList.substr(kErrorList.find("## Summary"));
  EXPECT_THAT(worded(read_output(summary).gaps), ElementsAre(HasSubstr("3 ports with errors")));
  const Read clean = read_output(replaced(summary, "3 ports", "0 ports"));
  EXPECT_TRUE(clean.is_recognised);
  EXPECT_THAT(clean.gaps, IsEmpty());
}

TEST(Ibcheckerrors, ReadsOldAndNewWarnings) {
  const Read read = read_output(
      "#warn: counter SymbolErrors = 900 \t(threshold 10) lid 3 port 255\nError check on lid 3 (leaf1) port all:  "
      "FAILED\n"
      "#warn: counter SymbolErrors = 900 \t(threshold 10) lid 3 port 2\nError check on lid 3 (leaf1) port 2:  FAILED\n"
      "#warn: counter LinkRecovers = 40 \t(threshold 10)\nError check on lid 12 (cn2 (rack 4)) port 1:  FAILED\n"
      "#warn: Link configured as 1X  lid 12 port 1\n##   9 ports checked, 2 ports have errors beyond threshold\n");
  EXPECT_THAT(read.gaps, IsEmpty());
  const NodeReading& leaf = node_called(read.view(), "leaf1");
  EXPECT_EQ(leaf.ports.size(), 2U);
  EXPECT_EQ(port_of(leaf, 0).status.lid, Lid{3});
  EXPECT_EQ(port_of(leaf, 2).counters.get(Counter::SymbolErrors), 900U);
  EXPECT_EQ(port_of(leaf, 2).counters.get(Counter::RcvErrors), std::nullopt);
  const PortReading& host = port_of(node_called(read.view(), "cn2 (rack 4)"), 1);
  EXPECT_EQ(host.counters.get(Counter::LinkErrorRecovery), 40U);
  EXPECT_EQ(host.status.rate.lanes, 1);
}

TEST(Perfquery, EachReadingIsKept) {
  const Read read =
      read_output(kCounters + replaced(kCounters, "SymbolErrors:....................512", "SymbolErrorCounter:..600"));
  ASSERT_EQ(read.views.size(), 2U);
  const PortReading& first = port_of(read.views[0].nodes.at(0), 1);
  EXPECT_EQ(first.status.lid, Lid{12});
  EXPECT_EQ(first.counters.get(Counter::SymbolErrors), 512U);
  EXPECT_EQ(first.counters.get(Counter::RcvErrors), std::nullopt);
  EXPECT_EQ(port_of(read.views[1].nodes.at(0), 1).counters.get(Counter::SymbolErrors), 600U);
}

TEST(Perfquery, ASumIsNoPortAndACutIsAGap) {
  const Read sum = read_output(replaced(replaced(kCounters, "port 1", "port 255"), "...1\n", "...255\n"));
  EXPECT_THAT(sum.views, IsEmpty());
  EXPECT_THAT(worded(sum.gaps), ElementsAre(HasSubstr("sum of all ports")));
  EXPECT_THAT(worded(read_output(kCounters.substr(0, kCounters.find("Xmt"))).gaps),
              ElementsAre(HasSubstr("cut short")));
  EXPECT_THAT(read_output("SymbolErrorCounter:......0\nLinkDownedCounter:.......2\n").gaps, IsEmpty());
}

TEST(IbdiagnetCounters, ASwitchIsOneNode) {
  const Read read = read_output(
      "Port=1 Lid=0x0003 GUID=0x0002c90300000100 Device=53000 Port Name=leaf1/U1/P1\n------\n"
      "symbol_error_counter=0x0000ffff\nport_looping_errors=NA\nsymbol_error_counter_extended=0x0000000000020000\n"
      "Port=2 lid=0x0003 guid=0x0002c90300000100 dev=53000 leaf1/U1/P2\n"
      "symbol_error_counter = 0x10\nport_rcv_errors = NA\nport_rcv_data = 0x0\n");
  const NodeReading& leaf = node_called(read.view(), "leaf1");
  EXPECT_EQ(leaf.identity.guid, Guid{0x0002c90300000100});
  EXPECT_EQ(port_of(leaf, 1).counters.get(Counter::SymbolErrors), 0x20000U);
  EXPECT_EQ(port_of(leaf, 2).counters.get(Counter::SymbolErrors), 16U);
  EXPECT_EQ(port_of(leaf, 2).counters.get(Counter::RcvErrors), std::nullopt);
}

TEST(Smpquery, AnExtendedSpeedOverridesThePlainOne) {
  const PortStatus status = port_of(read_output(kPortInfo).view().nodes.at(0), 2).status;
  EXPECT_EQ(status.rate, (Rate{2, Speed::EDR}));
  EXPECT_EQ(status.best_enabled, (Rate{4, Speed::HDR}));
  EXPECT_EQ(status.sm_lid, Lid{3});
  EXPECT_EQ(status.virtual_lanes, 4);
  const Read picked = read_output("LinkWidthActive:.....4X\nLinkSpeedActive:.....10.0 Gbps\n");
  EXPECT_EQ(picked.view().nodes.at(0).ports.at(0).status.rate, (Rate{4, Speed::Unknown}));
}

TEST(Smpquery, TheOuterPortOfASwitchHasNoAddresses) {
  const Read read = read_output(replaced(replaced(kPortInfo, "port 0", "port 2"), "0x2651e848", "0x0"));
  const NodeReading& node = read.view().nodes.at(0);
  EXPECT_EQ(port_of(node, 2).status.sm_lid, std::nullopt);
  EXPECT_EQ(port_of(node, 0).status.lid, Lid{12});
}

TEST(Smpquery, AnswersAboutOneLidAreOneNode) {
  const Read read = read_output(
      "# Node info: Lid 12\nNodeType:....Channel Adapter\nNumPorts:....2\nGuid:....0x0002c90300000b20\n"
      "PortGuid:....0x0002c90300000b22\nLocalPort:....2\n" +
      kPortInfo +
      "$ smpquery nodedesc 12\nNode Description:......cn2 mlx4_0\n$ smpquery pkeys 12 2\n"
      "   0: 0xffff 0x0000 0x0000\n   8: 0x0007 0x8000 0x0000\n16 pkeys capacity for this port\n");
  ASSERT_EQ(read.view().nodes.size(), 1U);
  const NodeReading& node = node_called(read.view(), "cn2 mlx4_0");
  EXPECT_EQ(port_of(node, 2).status.guid, Guid{0x0002c90300000b22});
  EXPECT_EQ(port_of(node, 2).status.state, PortState::Active);
  EXPECT_THAT(node.partitions, ElementsAre(PartitionReading{2, {0xffff, 0x0007}}));
}

TEST(Saquery, ReadsNodeRecords) {
  const Read read = read_output(
      "NodeRecord dump:\n\t\tlid.........3\n\t\tnode_type.......Switch\n\t\tnode_guid.......0x0002c90300000100\n"
      "\t\tNodeDescription.........leaf1\n");
  EXPECT_EQ(port_of(node_called(read.view(), "leaf1"), 0).status.lid, Lid{3});
}

TEST(Sminfo, ReadsTheManager) {
  const Read read =
      read_output("sminfo: sm lid 11 sm guid 0x2c90300000a11, activity count 306\npriority 5 state 2 SMINFO_STANDBY\n");
  EXPECT_THAT(read.view().managers,
              ElementsAre(ManagerReading{Guid{0x2c90300000a11}, Lid{11}, ManagerState::Standby, 5}));
  EXPECT_FALSE(read.view().has_sought_managers);
}

TEST(Ibroute, ALidThatAWholeTableOmitsHasNoRoute) {
  const Read read = read_output(kRoutes);
  const ForwardingTable& table = node_called(read.view(), "leaf1").table;
  EXPECT_EQ(table.exit_port(Lid{4}), 8);
  EXPECT_EQ(table.exit_port(Lid{12}), ForwardingTable::kNoRoute);
  EXPECT_EQ(table.exit_port(Lid{13}), std::nullopt);
  EXPECT_TRUE(read.view().has_all_tables);
}

TEST(Ibroute, ALidThatWasCutOrPickedOutIsUnread) {
  const Read cut = read_output(kRoutes.substr(0, kRoutes.find("0x000b 001")));
  EXPECT_THAT(worded(cut.gaps), ElementsAre(HasSubstr("cut short")));
  EXPECT_EQ(cut.view().nodes.at(0).table.exit_port(Lid{11}), std::nullopt);
  const Read picked = read_output(replaced(kRoutes, "3 valid", "4 valid"));
  EXPECT_EQ(picked.view().nodes.at(0).table.exit_port(Lid{12}), std::nullopt);
}

TEST(Ibroute, ReadsTheManagersDumps) {
  const Read lfts = read_output(
      "Unicast lids [0-12] of switch Lid 3 guid 0x0002c90300000100 ('leaf1'):\n"
      "0x000b 001 # Channel Adapter portguid 0x0002c90300000a11: 'cn1 mlx5_0'\n12 lids dumped\n");
  EXPECT_EQ(node_called(lfts.view(), "leaf1").table.exit_port(Lid{11}), 1);
  const Read fdbs = read_output(
      "osm_ucast_mgr_dump_ucast_routes: Switch 0x0002c90300000100\nLID    : Port : Hops : Optimal\n"
      "0x000b : 001  : 01   : yes\n0x000c : UNREACHABLE\n");
  EXPECT_EQ(fdbs.view().nodes.at(0).table.exit_port(Lid{11}), 1);
  EXPECT_EQ(fdbs.view().nodes.at(0).table.exit_port(Lid{12}), ForwardingTable::kNoRoute);
}

}  // namespace
}  // namespace ibwhy::test
