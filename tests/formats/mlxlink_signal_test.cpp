// mlxlink's counts, and the port that its command line names.
#include <gmock/gmock.h>

#include "formats/signal_samples.hpp"
#include "support/read_tool_output.hpp"

namespace ibwhy::test {
namespace {

NodeReading mlxlink_node(const std::string& text) { return read_output(text).view().nodes.at(0); }
SignalReading mlxlink_signal(const std::string& text) { return mlxlink_node(text).signals.at(0); }
NodeReading node_asked(const std::string& arguments) {
  return mlxlink_node("# mlxlink " + arguments + "\n" + kMlxlinkCounts);
}

TEST(MlxlinkCounts, TextAndJsonAgree) {
  const SignalReading wanted{.port = 1,
                             .raw_ber = 4e-6,
                             .symbol_ber = 1e-13,
                             .seconds = 750,
                             .symbol_errors = 9,
                             .lane_errors = {700, 81},
                             .histogram = {{0, 5000}, {3, 60}, {7, 2}},
                             .correction = Correction::Retransmission,
                             .medium = Medium::PassiveCopper};
  EXPECT_EQ(mlxlink_signal(kMlxlinkCounts), wanted);
  EXPECT_THAT(read_output(kMlxlinkCounts).gaps, testing::IsEmpty());
  EXPECT_EQ(mlxlink_signal(R"json({"result": {"output": {
    "Histogram of FEC Errors": {"Bin 2": {"values": ["[4:7]", "2"]}, "Bin 0": {"values": ["[0]  ", "5000"]},
                                "Bin 1": {"values": ["[1:3]", "60"]}},
    "Module Info": {"Cable Type": "Passive copper cable"},
    "Operational Info": {"FEC": "LL-FEC - (271,257) + PLR"},
    "Physical Counters and BER Info": {"Raw Physical BER": "4E-6", "Symbol BER": "1E-13", "Symbol Errors": "9",
      "Raw Physical Errors Per Lane": {"values": ["700", "81"]}, "Time Since Last Clear [Min]": "12.5"}}}})json"),
            wanted);
}

TEST(MlxlinkCounts, EachFecModeAndCableTypeIsKnown) {
  for (const auto& [mode, correction] : {std::pair("No FEC", Correction::None),
                                         {"Firecode FEC", Correction::Fec},
                                         {"Standard_RS-FEC - (544,514)", Correction::Fec},
                                         {"N/A", Correction::Unknown}})
    EXPECT_EQ(mlxlink_signal(replaced(kMlxlinkCounts, "LL-FEC - (271,257) + PLR", mode)).correction, correction);
  for (const auto& [type, medium] : {std::pair("Active cable (active copper / optics)", Medium::ActiveCable),
                                     {"Optical Module (separated)", Medium::Transceiver},
                                     {"Cable unplugged", Medium::Empty},
                                     {"Unidentified", Medium::Unknown}})
    EXPECT_EQ(mlxlink_signal(replaced(kMlxlinkCounts, "Passive copper cable", type)).medium, medium);
}

TEST(MlxlinkCounts, SymbolErrorsAreAPortsCounterOnlyWithoutARate) {
  EXPECT_EQ(mlxlink_node(kMlxlinkCounts).ports.at(0).counters.get(Counter::SymbolErrors), std::nullopt);
  EXPECT_EQ(mlxlink_node(replaced(kMlxlinkCounts, "1E-13", "N/A")).ports.at(0).counters.get(Counter::SymbolErrors), 9U);
}

TEST(MlxlinkCounts, AHistogramOrLanesWithAPieceMissingAreLeftOut) {
  for (const std::string& text : {kMlxlinkCounts.substr(0, kMlxlinkCounts.find("Bin 2")),
                                  replaced(kMlxlinkCounts, "\t60", ""), replaced(kMlxlinkCounts, "271,257", "544,514")})
    EXPECT_THAT(mlxlink_signal(text).histogram, testing::IsEmpty());
  EXPECT_THAT(mlxlink_signal(replaced(kMlxlinkCounts, "700,", "N/A,")).lane_errors, testing::IsEmpty());
}

TEST(MlxlinkTarget, ALabelBecomesAPortWhereTheChipIsKnown) {
  for (const auto& [arguments, port] : {std::pair("-d /dev/mst/SW_MT54002_leaf1_lid-0x0003 -p 18/1", 35),
                                        {"-d SW_MT54002_leaf1_lid-0x0003 --port=18/2", 36},
                                        {"-d /dev/mst/mt54002_pciconf0 -p 18", 35},
                                        {"-d /dev/mst/mt54002_pciconf0 -p 18/1/2", 70},
                                        {"-d /dev/mst/SW_MT54000_leaf1_lid-0x0003 -p 18", 18},
                                        {"-d /dev/mst/SW_MT54000_leaf1_lid-0x0003 -p 18/2", 36},
                                        {"-d /dev/mst/SW_MT53000_leaf1_lid-0x0003 -p 18", 18}}) {
    const NodeReading node = node_asked(arguments);
    EXPECT_EQ(std::tuple(node.identity.type, node.signals.at(0).port), std::tuple(NodeType::Switch, port)) << arguments;
  }
  EXPECT_EQ(node_asked("-d lid-3 -p 18").signals.at(0).port, 18);
  EXPECT_EQ(node_asked("-d /dev/mst/mt4129_pciconf0").identity.type, NodeType::Adapter);
}

TEST(MlxlinkTarget, AnyOtherLabelIsNoPortOfThatSwitch) {
  for (const std::string target : {"lid-3 -p 18/1", "SW_MT54004_leaf1_lid-0x0003 -p 18",
                                   "SW_MT54002_leaf1_lid-0x0003 -p 40/1", "SW_MT54002_leaf1_lid-0x0003 -p $cage"})
    EXPECT_EQ(node_asked("-d " + target).identity, NodeIdentity{.description = target});
}

}  // namespace
}  // namespace ibwhy::test
