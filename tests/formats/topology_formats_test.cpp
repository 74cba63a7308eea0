// The formats that show cables.
#include <gmock/gmock.h>

#include <random>

#include "formats/fabric_samples.hpp"
#include "support/read_tool_output.hpp"
#include "support/worded.hpp"

namespace ibwhy::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

const std::vector<std::string> kCables{"cn1 mlx5_0/1 - leaf1/1 4xEDR", "cn2 mlx5_0/1 - leaf1/2 1xFDR10",
                                       "leaf1/8 - spine1/5 4xEDR"};

class WholeFabric : public ::testing::TestWithParam<const std::string*> {};
INSTANTIATE_TEST_SUITE_P(Formats, WholeFabric,
                         ::testing::Values(&kTopology, &kPortList, &kLinkInfo, &kLinkList, &kNetDump, &kDatabase));

TEST_P(WholeFabric, GivesTheSameNodesAndCables) {
  const Read read = read_output(*GetParam());
  EXPECT_THAT(read.gaps, IsEmpty());
  EXPECT_EQ(read.view().coverage, Coverage::Subnet);
  EXPECT_EQ(read.view().nodes.size(), 4U);
  EXPECT_EQ(cables_of(read.view()), kCables);
  const NodeReading& leaf = node_called(read.view(), "leaf1");
  EXPECT_EQ(leaf.identity.type, NodeType::Switch);
  EXPECT_EQ(leaf.identity.guid, Guid{0x0002c90300000100});
  EXPECT_EQ(port_of(leaf, 0).status.lid, Lid{3});
  const NodeReading& host = node_called(read.view(), "cn1 mlx5_0");
  EXPECT_EQ(host.identity.type, NodeType::Adapter);
  EXPECT_EQ(port_of(host, 1).status.guid, Guid{0x0002c90300000a11});
  EXPECT_EQ(port_of(host, 1).status.lid, Lid{11});
}

TEST_P(WholeFabric, IsTheSameHoweverItWasPassedOn) {
  const std::string& text = *GetParam();
  const auto clean = facts_of(read_output(text));
  for (const std::string& form : {replaced(text, "\n", "\r\n"), replaced(text, "\n", "\n\n"), replaced(text, "\t", ""),
                                  replaced(text, "\t", "    "), "> " + replaced(text, "\n", "\n> "),
                                  "Fabric of hall B\n\n" + text + "Thanks,\n\"Sam\" [ops]\n"}) {
    const Read read = read_output(form);
    EXPECT_TRUE(facts_of(read) == clean) << form;
    EXPECT_THAT(read.gaps, IsEmpty()) << form;
  }
}

TEST_P(WholeFabric, ReadTwiceIsTwoViewsAndNoTwins) {
  const Read read = read_output(*GetParam() + *GetParam());
  ASSERT_EQ(read.views.size(), 2U);
  for (const View& view : read.views) {
    EXPECT_EQ(view.nodes.size(), 4U);
    EXPECT_EQ(view.coverage, Coverage::Subnet);
  }
}

TEST_P(WholeFabric, CutShortNeverPassesForTheWhole) {
  const std::string& text = *GetParam();
  for (std::size_t size = 0; size < text.size(); size += 29) {
    for (const View& view : read_output(text.substr(0, size)).views) {
      if (view.coverage == Coverage::Subnet) {
        EXPECT_EQ(cables_of(view).size(), kCables.size()) << "cut at " << size;
      }
    }
  }
}

TEST_P(WholeFabric, DamageLeavesEveryCableBetweenKnownPorts) {
  std::mt19937 random(1);
  for (int round = 0; round < 25; ++round) {
    std::string text = *GetParam();
    for (int change = 0; change < 6; ++change) text[random() % text.size()] = "019[]\":,\n x"[random() % 11];
    for (const View& view : read_output(text).views) {
      for (const NodeReading& node : view.nodes) {
        for (const PortReading& port : node.ports) {
          ASSERT_TRUE(!port.peer || view.nodes.at(port.peer->node).find_port(port.peer->port) != nullptr) << text;
        }
      }
    }
  }
}

TEST(WrappedLines, AreJoined) {
  for (const std::string* text : {&kTopology, &kPortList, &kLinkInfo, &kLinkList, &kErrorList, &kRoutes}) {
    for (const std::size_t width : {60, 72, 78}) {
      const Read read = read_output(wrapped(*text, width));
      EXPECT_TRUE(facts_of(read) == facts_of(read_output(*text))) << wrapped(*text, width);
      EXPECT_THAT(read.gaps, IsEmpty());
    }
  }
}

TEST(CurlyQuotesAndDashes, AreReadAsPlainOnes) {
  for (const std::string& text :
       {replaced(replaced(kPortList, "'", "’"), " - ", " – "), replaced(kTopology, "\"", "”")}) {
    EXPECT_EQ(cables_of(read_output(text).view()), kCables);
  }
}

TEST(Ibnetdiscover, KnowsWhereAndWhenItStarted) {
  const Read read = read_output(kTopology);
  EXPECT_EQ(read.view().nodes.at(read.view().origin.value().node).identity.description, "cn1 mlx5_0");
  EXPECT_EQ(to_string(read.view().time.value()), "2025-03-04 09:30:00");
  EXPECT_EQ(node_called(read.view(), "cn1 mlx5_0").identity.device_id, 0x1017U);
}

TEST(Ibnetdiscover, ReadsGroupedAndFullOutput) {
  std::string text = replaced(kTopology, "[8]\t", "[8][ext 20]\t");
  text = replaced(replaced(text, "4xEDR", "4xEDR s=4 w=2 v=4"), "(2c90300000100)",
                  "(2c90300000100)\t# ISR9288 Line 1 Chip 1");
  EXPECT_EQ(cables_of(read_output("Chassis 1 (guid 0x2c90300000100)\n\n" + text).view()), kCables);
}

TEST(Ibnetdiscover, ReadsTheSimulatorsFiles) {
  const Read read = read_output("Switch 8 \"sw\"\n[3] \"host\"[2]\n\nHca 2 \"host\"\n[2] \"sw\"[3]\n");
  EXPECT_THAT(cables_of(read.view()), ElementsAre("host/2 - sw/3"));
  EXPECT_FALSE(node_called(read.view(), "sw").identity.guid);
}

TEST(Ibnetdiscover, CutShortIsAGapAndAnExcerptIsNot) {
  const std::string start = kTopology.substr(0, kTopology.find("vendid=0x2c9\ndevid=0x1017"));
  EXPECT_THAT(worded(read_output(start).gaps), ElementsAre(HasSubstr("cut short")));
  for (const std::string& excerpt : {start + "[...]\n", start.substr(start.find("Switch"))}) {
    const Read read = read_output(excerpt);
    EXPECT_THAT(read.gaps, IsEmpty());
    EXPECT_THAT(worded(read.not_checked), ElementsAre(HasSubstr("leaves out")));
    EXPECT_EQ(read.view().coverage, Coverage::Fragment);
  }
}

TEST(Ibhosts, ListsNodesWithoutCables) {
  const Read read = read_output(
      "Ca\t: 0x0002c90300000a10 ports\n2 \"cn1 HCA-1\"\nCa : 0x0002c90300000a10 ports 2 \"cn1 HCA-1\"\n"
      "Switch\t: 0x0002c90300000100 ports 36 \"leaf1\" enhanced port 0 lid 3 lmc 0\n");
  EXPECT_EQ(read.view().nodes.size(), 2U);
  EXPECT_EQ(read.view().coverage, Coverage::Fragment);
  EXPECT_EQ(node_called(read.view(), "cn1 HCA-1").identity.port_count, 2);
  EXPECT_EQ(port_of(node_called(read.view(), "leaf1"), 0).status.lid, Lid{3});
  EXPECT_THAT(worded(read_output("Ca : 0x0002c90300000a10 ports 2 \"cn1").gaps), ElementsAre(HasSubstr("input:1")));
}

TEST(Iblinkinfo, LineModeNamesBothEndsByGuid) {
  const Read read = read_output(
      "0x0002c90300000100 \"    leaf1\"   3   8[  ] ==( 4X 5.0 Gbps Active/  LinkUp)==>  0x0002c90300000b21  12  1[  ] "
      "\"cn2 mlx5_0\" ( Could be 10.0 Gbps)\n");
  EXPECT_EQ(read.view().coverage, Coverage::Fragment);
  EXPECT_THAT(read.gaps, IsEmpty());
  EXPECT_THAT(cables_of(read.view()), ElementsAre("cn2 mlx5_0/1 - leaf1/8 4xDDR"));
  EXPECT_EQ(node_called(read.view(), "leaf1").identity.type, NodeType::Switch);
  EXPECT_EQ(port_of(node_called(read.view(), "leaf1"), 8).status.best_supported, (Rate{4, Speed::QDR}));
  EXPECT_FALSE(node_called(read.view(), "cn2 mlx5_0").identity.guid);
}

TEST(Iblinkinfo, APortThatIsUpWithNobodyBehindItIsSilent) {
  const Read read = read_output(replaced(kLinkInfo, "3    3[  ] ==(       Down/ Polling)==>       [  ] \"\" ( )",
                                         "3    3[  ] ==( 4X 10.0 Gbps Initialize/ LinkUp)==>  \"Port not available\""));
  EXPECT_TRUE(port_of(node_called(read.view(), "leaf1"), 3).status.is_silent);
  EXPECT_FALSE(port_of(node_called(read.view(), "leaf1"), 4).status.is_silent);
}

TEST(Iblinkinfo, PlacesCablesWithoutLids) {
  std::string text = kLinkInfo;
  for (const char* lid : {" 3    ", " 4    ", "11    ", "12    "}) text = replaced(text, lid, " 0    ");
  EXPECT_EQ(cables_of(read_output(text).view()), kCables);
}

TEST(IbdiagnetDatabase, ReadsCountersManagersFirmwareKeysAndErrorRates) {
  const Read read = read_output(kDatabase);
  const NodeReading& host = node_called(read.view(), "cn1 mlx5_0");
  const Counters& counters = port_of(host, 1).counters;
  EXPECT_EQ(counters.get(Counter::SymbolErrors), 90'210U);
  EXPECT_EQ(counters.get(Counter::RcvErrors), 7U);
  EXPECT_EQ(counters.get(Counter::XmitWait), std::nullopt);
  EXPECT_EQ(host.identity.firmware, "16.35.3000");
  EXPECT_THAT(host.partitions.at(0).keys, ElementsAre(0xffff, 0x0005));
  EXPECT_DOUBLE_EQ(host.signals.at(0).effective_ber.value(), 2e-9);
  EXPECT_THAT(read.view().managers,
              ElementsAre(ManagerReading{Guid{0x0002c90300000100}, Lid{3}, ManagerState::Master, 14}));
  const NodeReading& leaf = node_called(read.view(), "leaf1");
  EXPECT_EQ(port_of(leaf, 2).status.best_enabled, (Rate{4, Speed::EDR}));
  EXPECT_EQ(port_of(leaf, 1).status.sm_lid, std::nullopt);
  EXPECT_EQ(port_of(leaf, 3).status.rate, Rate{});
}

TEST(IbdiagnetFiles, CutShortAreGaps) {
  for (const std::string* text : {&kDatabase, &kLinkList, &kNetDump}) {
    const std::string half = text->substr(0, text->find('\n', text->size() / 3) + 1);
    EXPECT_THAT(worded(read_output(half).gaps), ::testing::Contains(HasSubstr("cut short"))) << half;
  }
}

TEST(IbdiagnetFiles, ExtendedNetDumpGivesErrorRates) {
  const Read read = read_output(
      "Ty : # : #IB : GUID : LID : Sta : PhysSta : LWA : LSA : Conn LID (#) : FEC mode : RTR : Raw BER : Effective BER "
      ": "
      "Symbol BER : Symbol Err : Effective Err : Node Desc\n"
      "SW : 1/2/1 : 3 : 0x0002c90300000100 : 3 (0x3) : ACT : LINK UP : 4x : 100 : 11 (1) : RS : NO-RTR : 2e-07 : 1e-09 "
      ": "
      "N/A : 0 : 44 : \"MF0;leaf1:MQM9700/U1\"\n");
  const SignalReading& signal = node_called(read.view(), "MF0;leaf1:MQM9700/U1").signals.at(0);
  EXPECT_EQ(
      signal,
      (SignalReading{.port = 3, .raw_ber = 2e-7, .effective_ber = 1e-9, .effective_errors = 44, .symbol_errors = 0}));
}

TEST(IbdiagnetFiles, TheRestOfTheFolderIsOfAKnownKind) {
  for (const std::string& text :
       {kOpening + "GROUP PKey:0x7fff Hosts:4\n" + kClosing, std::string("ibdiagnet fabric SM report\n"),
        std::string("-I- Stages Status Report:\n")}) {
    EXPECT_TRUE(read_output(text).is_recognised) << text;
    EXPECT_THAT(read_output(text).gaps, IsEmpty());
  }
}

TEST(Consumer, KeepsTheLinesOfEachHostApart) {
  const Read read = read_output(
      "cn01: # Port counters: Lid 11 port 1\ncn02: # Port counters: Lid 12 port 1\n"
      "cn02: SymbolErrorCounter:....2\ncn01: SymbolErrorCounter:....1\n");
  ASSERT_EQ(read.views.size(), 2U);
  EXPECT_EQ(read.views[1].host, "cn02");
  EXPECT_EQ(read.views[1].source, "input");
  EXPECT_EQ(read.views[1].nodes.at(0).ports.at(0).counters.get(Counter::SymbolErrors), 2U);
}

TEST(Consumer, AnAnchorByChanceIsForgotten) {
  Evidence evidence;
  const auto consumer = formats::make_consumer("syslog", evidence);
  consumer->consume({.text = "sent vendid=unknown to the agent", .host = "cn01", .number = 500});
  EXPECT_TRUE(consumer->is_in_block());
  for (std::uint64_t line = 501; line < 520; ++line)
    consumer->consume({.text = "Reached target Switch Root", .host = "cn02", .number = line});
  EXPECT_FALSE(consumer->is_in_block());
  consumer->finish();
  EXPECT_FALSE(consumer->has_recognised_input());
  EXPECT_TRUE(evidence == Evidence{});
}

}  // namespace
}  // namespace ibwhy::test
