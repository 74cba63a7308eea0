// Every reader gives a code, or a bit error rate, the same meaning.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "formats/error_rate.hpp"
#include "model/port_codes.hpp"
#include "support/read_tool_output.hpp"

namespace ibwhy::test {
namespace {

using formats::parse_error_rate;

PortStatus port_in_database(int state, unsigned active, unsigned enabled, unsigned supported) {
  const Read read = read_output(fmt::format(
      "START_NODES\nNodeDesc,NumPorts,NodeType,NodeGUID\n\"cn1\",1,1,0x10\nEND_NODES\nSTART_PORTS\n"
      "NodeGuid,PortNum,PortState,LinkWidthActv,LinkWidthEn,LinkWidthSup,LinkSpeedActv,LinkSpeedEn,LinkSpeedSup\n"
      "0x10,1,{},2,31,19,{},{},{}\nEND_PORTS\n",
      state, active, enabled, supported));
  return port_of(node_called(read.view(), "cn1"), 1).status;
}

std::vector<std::optional<bool>> routing_modes_in_database(const std::string& tables) {
  const Read read = read_output(
      "START_NODES\nNodeDesc,NumPorts,NodeType,NodeGUID\n\"a\",8,2,0x10\n\"b\",8,2,0x20\nEND_NODES\n" + tables);
  return {node_called(read.view(), "a").routes_adaptively, node_called(read.view(), "b").routes_adaptively};
}

TEST(RoutingModes, AreOffWhereAWholeTableOfIbdiagnetLeavesASwitchOut) {
  using ::testing::ElementsAre;
  const std::string rows = "START_AR_INFO\nNodeGUID,e,is_arn_sup\n0x10,1,1\n";
  EXPECT_THAT(routing_modes_in_database(rows + "END_AR_INFO\n"), ElementsAre(true, false));
  EXPECT_THAT(routing_modes_in_database(rows + "0x20,0,1\nEND_AR_INFO\n"), ElementsAre(true, false));
  EXPECT_THAT(routing_modes_in_database(rows), ElementsAre(true, std::nullopt));
  EXPECT_THAT(routing_modes_in_database(rows + "0x20\nEND_AR_INFO\n"), ElementsAre(true, std::nullopt));
  EXPECT_THAT(routing_modes_in_database(rows + "END_AR_INFO\nSTART_ERRORS_AR_INFO\nEND_ERRORS_AR_INFO\n"),
              ElementsAre(true, std::nullopt));
  EXPECT_THAT(routing_modes_in_database(""), ElementsAre(std::nullopt, std::nullopt));
}

TEST(PortCodes, APortThatDefersIsActive) {
  EXPECT_EQ(port_in_database(5, 0x200, 0x307, 0x307).state, PortState::Active);
  EXPECT_EQ(port_state_from_code(6), PortState::Unknown);
}

TEST(PortCodes, ThirtyTurnsTheExtendedSpeedsOff) {
  EXPECT_EQ(port_in_database(4, 4, 0x1e07, 0xf07).best_enabled.speed, Speed::QDR);
  EXPECT_EQ(port_in_database(4, 4, 0x0e07, 0xf07).best_enabled.speed, Speed::NDR);
}

TEST(PortCodes, APortMayUseOnlyWhatItSupports) {
  EXPECT_EQ(port_in_database(4, 0x200, 0xf07, 0x307).best_enabled, (Rate{4, Speed::EDR}));
}

TEST(PortCodes, AnUndefinedSpeedIsNeitherXdrNorASlowerOne) {
  EXPECT_EQ(fastest_in({.basic = 1, .extended = 8, .second_extended = 2}), Speed::Unknown);
  EXPECT_EQ(port_in_database(4, 0x2000801, 0, 0).rate.speed, Speed::Unknown);
  EXPECT_EQ(port_in_database(4, 0x1000801, 0, 0).rate.speed, Speed::XDR);
  EXPECT_EQ(port_in_database(4, 0x10004, 0, 0).rate.speed, Speed::FDR10);
}

TEST(ErrorRates, NoErrorSeenIsZeroInEverySpelling) {
  EXPECT_EQ(parse_error_rate("15E-255"), 0);
  EXPECT_EQ(parse_error_rate("1.5e-254"), 0);
  EXPECT_EQ(error_rate_of(15, 255), 0);
  EXPECT_EQ(parse_error_rate(" 5E-10"), 5e-10);
  EXPECT_DOUBLE_EQ(error_rate_of(5, 10).value(), 5e-10);
}

TEST(ErrorRates, WhatACutLeavesIsNoRate) {
  for (const char* text : {"1", "5E-1", "1e-02", "15E-", "-1e-9", "nan", "N/A", ""}) {
    EXPECT_EQ(parse_error_rate(text), std::nullopt) << text;
  }
  EXPECT_EQ(error_rate_of(5, 1), std::nullopt);
  EXPECT_EQ(error_rate_of(0, 0), std::nullopt);
}

}  // namespace
}  // namespace ibwhy::test
