// The bit errors in saved output of `ethtool -S`.
#include <gmock/gmock.h>

#include "formats/signal_samples.hpp"
#include "support/read_tool_output.hpp"

namespace ibwhy::test {
namespace {

std::vector<NodeReading> counted_nodes(const std::string& text) {
  std::vector<NodeReading> nodes;
  for (const View& view : read_output(text).views)
    std::ranges::copy_if(view.nodes, std::back_inserter(nodes), [](const auto& node) { return !node.signals.empty(); });
  return nodes;
}

TEST(EthtoolSignal, GivesCountsAndNoRates) {
  const Read read = read_output("[me@elm1 ~]$ ethtool -S ib0\n" + kPhyRows + "     rx_bits_phy: 9000000\n");
  EXPECT_TRUE(read.is_recognised);
  const NodeReading& node = read.view().nodes.at(0);
  EXPECT_EQ(node.identity, (NodeIdentity{.description = "ib0", .host = "elm1"}));
  EXPECT_EQ(
      node.signals.at(0),
      (SignalReading{
          .port = 1, .bits = 9'000'000, .raw_errors = 1001, .symbol_errors = 12, .lane_errors = {100, 200, 300, 400}}));
}

TEST(EthtoolSignal, LanesAreSummedOnlyIfAllAreThere) {
  const std::string rows = replaced(kPhyRows, "     rx_corrected_bits_phy: 1001\n", "");
  EXPECT_EQ(counted_nodes(rows).at(0).signals.at(0).raw_errors, 1000U);
  EXPECT_EQ(counted_nodes(replaced(rows, "     rx_err_lane_1_phy: 200\n", "")).at(0).signals.at(0),
            (SignalReading{.port = 1, .symbol_errors = 12}));
}

TEST(EthtoolSignal, TheSameHostsOtherOutputNamesTheAdapter) {
  const std::string counts = "[me@elm1 ~]$ ethtool -S ib1\n" + kPhyRows;
  const std::string devices = "[me@elm1 ~]$ ibdev2netdev\nmlx5_0 port 1 ==> ib0 (Up)\nmlx5_3 port 1 ==> ib1 (Up)\n";
  EXPECT_EQ(counted_nodes(counts + devices).at(0).identity.device, "mlx5_3");
  EXPECT_EQ(counted_nodes(replaced(devices, "elm1", "elm2") + counts).at(0).identity.device, "");
  EXPECT_EQ(counted_nodes("[me@elm1 ~]$ ethtool -i ib1\nbus-info: 0000:3b:00.0\n" + counts).at(0).identity.pci,
            "0000:3b:00.0");
}

TEST(EthtoolSignal, EachOutputOfALoopIsAnUnnamedPort) {
  EXPECT_THAT(
      counted_nodes("$ for i in ib0 ib1; do ethtool -S $i; done\n" + kPhyRows + kPhyRows),
      testing::AllOf(testing::SizeIs(2), testing::Each(testing::Field(&NodeReading::identity, NodeIdentity{}))));
}

TEST(EthtoolSignal, ChildrenVirtualFunctionsAndOtherDriversGiveNoReading) {
  const auto ports_of = [](const std::string& name) {
    return counted_nodes("$ ethtool -S " + name + "\n" + kPhyRows).size();
  };
  for (const char* name : {"ib0.8001", "eth2.100", "ens1f0v3"}) EXPECT_EQ(ports_of(name), 0U) << name;
  for (const char* name : {"ibp59s0", "ens1f0np0", "netdev3"}) EXPECT_EQ(ports_of(name), 1U) << name;
  EXPECT_THAT(counted_nodes("$ ethtool -S ib0\nNIC statistics:\n     rx_packets: 700\n"), testing::IsEmpty());
}

}  // namespace
}  // namespace ibwhy::test
