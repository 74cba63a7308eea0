// Modules, error correction and cooling in ibdiagnet's files.
#include <gmock/gmock.h>

#include "formats/signal_samples.hpp"
#include "support/read_tool_output.hpp"

namespace ibwhy::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

SignalReading module_in(const std::string& rows, const std::string& title = kFirstOfCage) {
  return read_output(cable_record(title, rows)).view().nodes.at(0).signals.at(0);
}

// How many lanes of received light each port has.
std::vector<std::size_t> lit_lanes(const std::string& text) {
  std::vector<std::size_t> lanes;
  const Read read = read_output(text);
  for (const NodeReading& node : read.view().nodes) {
    for (const SignalReading& signal : node.signals)
      lanes.push_back(signal.measure(Gauge::RxPower) != nullptr ? signal.measure(Gauge::RxPower)->values.size() : 0);
  }
  return lanes;
}

TEST(IbdiagnetCables, GivesTheModuleWithSignedLevelsAndLimits) {
  const Read read = read_output(kCables);
  EXPECT_THAT(read.gaps, IsEmpty());
  EXPECT_EQ(read.view().nodes.at(0).signals.at(0),
            (SignalReading{.port = 5,
                           .medium = Medium::Transceiver,
                           .vendor = "Lumen Works",
                           .part = "LW-8SR",
                           .serial = "LW0042",
                           .module = {{Gauge::Temperature, {51}, -3, 75},
                                      {Gauge::Voltage, {3290}, 3000, 3600},
                                      {Gauge::BiasCurrent, {8, 8.25, 8.5, 8.75}, 4, 12},
                                      {Gauge::RxPower, {0, 1, -3, -40}, -8, 5},
                                      {Gauge::TxPower, {1, 1, 1, -1}, -5, 5}}}));
}

TEST(IbdiagnetCables, LimitsMayBeInMicrowattsAndAreLeftOutWhereTheirUnitIsUnknown) {
  const std::string rows =
      replaced(replaced(kOpticalRows, "RXPowerHighThresh: 5", "RXPowerHighThresh: 2000"), "65528", "100");
  EXPECT_EQ(module_in(rows).module.at(3), (ModuleMeasure{Gauge::RxPower, {0, 1, -3, -40}, -10, 3.01}));
  EXPECT_EQ(module_in(replaced(rows, "Source: PHY_DD\n", "")).module.at(3),
            (ModuleMeasure{Gauge::RxPower, {0, 1, -3, -40}}));
}

TEST(IbdiagnetCables, TheSecondPortOfACageKeepsOnlyWhatHoldsForTheWholeModule) {
  const SignalReading second = module_in(kOpticalRows, kSecondOfCage);
  EXPECT_EQ(second.serial, "LW0042");
  EXPECT_THAT(second.module, ElementsAre(testing::Field(&ModuleMeasure::gauge, Gauge::Temperature),
                                         testing::Field(&ModuleMeasure::gauge, Gauge::Voltage)));
  EXPECT_THAT(lit_lanes(cable_record(kFirstOfCage, kOpticalRows) + cable_record(kSecondOfCage, kOpticalRows)),
              ElementsAre(4, 0));
}

TEST(IbdiagnetCables, APortsNameTellsItsLanes) {
  const std::string rows = replaced(kOpticalRows, "OSFP", "QSFP");
  for (const auto& [label, lanes] :
       {std::pair("P5", 4U), {"P3/1", 2U}, {"P3/2", 0U}, {"P1/2/1/1", 2U}, {"P1/2/1/2", 0U}, {"sw3p1", 0U}})
    EXPECT_THAT(lit_lanes(cable_record(replaced(kFirstOfCage, "P1/3/1", label), rows)), ElementsAre(lanes)) << label;
}

TEST(IbdiagnetCables, TwoAdaptersBehindOneModuleHaveNoLanesAndTwoWithTheirOwnDo) {
  const std::string one =
      cable_record("Port=1 Lid=0x000b GUID=0x0002c90300000a11 Port Name=cn1/U1/B9D0F0/0/0/1", kOpticalRows);
  const std::string other = replaced(replaced(one, "0a11", "0a21"), "0x000b", "0x000c");
  EXPECT_THAT(lit_lanes(one + other), ElementsAre(0, 0));
  EXPECT_THAT(lit_lanes(one + replaced(other, "LW0042", "LW0043")), ElementsAre(4, 4));
  EXPECT_THAT(lit_lanes(one + replaced(other, "cn1/", "cn2/")), ElementsAre(4, 4));
}

TEST(IbdiagnetCables, CopperAndDarkModulesHaveNoLight) {
  const std::string dark =
      "RX1 Power: 0.000 mW, -999.999 dBm\nRX2 Power: 0.000 mW, -999.999 dBm\n"
      "RX3 Power: 0.000 mW, -999.999 dBm\nRX4 Power: 0.000 mW, -999.999 dBm\n";
  EXPECT_EQ(
      module_in("\nVendor: Wireco\nPN: W-2\nSN: W7\nLength: 2 m\nType: Copper cable- unequalized\nTemperature: 0C\n"
                "Supply Voltage Reporting: 0uV\n" +
                replaced(dark, "0.000 mW, -999.999", "-999.999 mW, 0.000")),
      (SignalReading{.port = 5, .medium = Medium::PassiveCopper, .vendor = "Wireco", .part = "W-2", .serial = "W7"}));
  EXPECT_THAT(module_in("PN: LW-4\nType: 850 nm VCSEL\nTemperature: N/A\n" + dark).module, IsEmpty());
}

TEST(IbdiagnetCables, ACutIsAGapAndDropsTheLastRecord) {
  const std::string second = cable_record(kSecondOfCage, kOpticalRows);
  const Read read =
      read_output(kOpening + cable_record(kFirstOfCage, kOpticalRows) + second.substr(0, second.find("42")));
  EXPECT_EQ(read.gaps.size(), 1U);
  EXPECT_EQ(read.view().nodes.at(0).signals.size(), 1U);
}

TEST(IbdiagnetCables, AFileOfCountersHasTheSameTitlesAndNoModules) {
  const Read read = read_output(kOpening + cable_record(kFirstOfCage, "symbol_error_counter=0x0002\n") + kClosing);
  EXPECT_EQ(read.view().tool, "ibdiagnet pm");
  EXPECT_THAT(read.view().nodes.at(0).signals, IsEmpty());
}

NodeReading with_table(const std::string& name, const std::string& rows, const std::string& node = "leaf1") {
  return node_called(read_output(kDatabase + "\nSTART_" + name + "\n" + rows + "END_" + name + "\n").view(), node);
}

TEST(IbdiagnetDatabase, GivesTheTemperatureOfSwitchesOnly) {
  const std::string rows =
      "NodeGUID,CurrentTemperature\n0x0002c90300000100,63\n0x0002c90300000a10,71\n0x0002c90300000200,0\n";
  EXPECT_EQ(with_table("TEMP_SENSING", rows).cooling.celsius, 63);
  EXPECT_EQ(with_table("TEMP_SENSING", rows, "cn1 mlx5_0").cooling, CoolingReading{});
  EXPECT_EQ(with_table("TEMP_SENSING", rows, "spine1").cooling, CoolingReading{});
}

TEST(IbdiagnetDatabase, GivesFansAgainstTheSwitchsOwnLimits) {
  const Read read = read_output(kDatabase + R"(
START_FANS_THRESHOLDS
NodeGuid,SensorIndex,MinSpeed,MaxSpeed
0x0002c90300000100,1,4000,20000
0x0002c90300000100,2,4000,20000
END_FANS_THRESHOLDS
START_FANS_SPEED
NodeGuid,SensorIndex,FanSpeed
0x0002c90300000100,1,9000
0x0002c90300000100,2,0
0x0002c90300000100,3,100
0x0002c90300000100,4,N/A
END_FANS_SPEED
)");
  EXPECT_THAT(node_called(read.view(), "leaf1").cooling.fans,
              ElementsAre(FanReading{1, 9000, false}, FanReading{2, 0, true}, FanReading{3, 100}));
}

TEST(IbdiagnetDatabase, GivesTheCorrectionOfPortsWithALink) {
  const std::string rows =
      "NodeGuid,PortNum,FECActv\n0x0002c90300000100,1,14\n0x0002c90300000100,2,0\n"
      "0x0002c90300000100,3,0\n0x0002c90300000100,8,4\n0x0002c90300000a10,1,2\n";
  EXPECT_THAT(with_table("FEC_MODE", rows).signals,
              ElementsAre(SignalReading{.port = 1, .correction = Correction::Retransmission},
                          SignalReading{.port = 2, .correction = Correction::None},
                          SignalReading{.port = 8, .correction = Correction::Fec}));
  const NodeReading host = with_table("FEC_MODE", rows, "cn1 mlx5_0");
  ASSERT_EQ(host.signals.size(), 1U);
  EXPECT_TRUE(host.signals[0].effective_ber && host.signals[0].correction == Correction::Fec);
}

TEST(IbdiagnetDatabase, GivesEachCablesIdentityAndTemperature) {
  EXPECT_THAT(
      with_table("CABLE_INFO",
                 "NodeGuid,PortNum,Vendor,PN,SN,Type,TypeDesc,Temperature,RX1Power\n"
                 "0x0002c90300000100,1,\"Wireco\",\"W-2\",\"W7\",10,\"Copper cable- unequalized\",\"N/A\",0\n"
                 "0x0002c90300000100,2,\"N/A\",\"N/A\",\"N/A\",0,\"N/A\",\"N/A\",0\n"
                 "0x0002c90300000100,8,\"Lumen\",\"L-4\",\"L9\",0,\"850 nm VCSEL\",\"48C\",1\n")
          .signals,
      ElementsAre(
          SignalReading{.port = 1, .medium = Medium::PassiveCopper, .vendor = "Wireco", .part = "W-2", .serial = "W7"},
          SignalReading{
              .port = 8, .vendor = "Lumen", .part = "L-4", .serial = "L9", .module = {{Gauge::Temperature, {48}}}}));
}

TEST(IbdiagnetNetDump, GivesTheCorrectionOfPortsWithALink) {
  const auto signals = [](const std::string& columns) {
    return node_called(read_output(replaced(kNetDump, "NO-FEC   : NO-RTR", columns)).view(), "leaf1").signals;
  };
  for (const auto& [columns, correction] : {std::pair("NO-FEC : NO-RTR", Correction::None),
                                            {"RS_FEC_544_514 : NO-RTR", Correction::Fec},
                                            {"MLNX_RS_271_257_PLR : NO-RTR", Correction::Retransmission},
                                            {"NO-FEC : LLR", Correction::Retransmission}})
    EXPECT_THAT(
        signals(columns),
        testing::AllOf(testing::SizeIs(3), testing::Each(testing::Field(&SignalReading::correction, correction))));
  EXPECT_THAT(signals("N/A : NO-RTR"), IsEmpty());
}

}  // namespace
}  // namespace ibwhy::test
