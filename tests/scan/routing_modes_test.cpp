// Asking switches whether they route adaptively.
#include <gmock/gmock.h>

#include "support/fake_scan.hpp"

namespace ibwhy::fake {
namespace {

std::size_t mode_questions(const Scan& scan) { return scan.wire.traffic.of(0x81, 0xff20); }

std::ptrdiff_t switches_in_mode(const Scan& scan, bool is_adaptive) {
  return std::ranges::count(scan.view.nodes, std::optional(is_adaptive), &NodeReading::routes_adaptively);
}

TEST(RoutingModes, AreEachSwitchsOwnAnswer) {
  Fabric fabric = fat_tree(4, 2, 3);
  fabric.node("leaf1").routes_adaptively = true;
  fabric.node("leaf2").routes_adaptively = false;
  fabric.node("leaf3").ignores_routing_info = true;
  Scan scan(fabric);
  scan::read_all_tables(scan.run().survey);
  EXPECT_EQ(scan.node("leaf1").routes_adaptively, true);
  EXPECT_EQ(scan.node("leaf2").routes_adaptively, false);
  EXPECT_EQ(scan.node("leaf3").routes_adaptively, std::nullopt);
  EXPECT_EQ(scan.node("leaf4").routes_adaptively, std::nullopt) << "it refused";
  EXPECT_THAT(scan.gaps(), testing::IsEmpty());
}

TEST(RoutingModes, AreAskedOnceAndOnlyWhenRoutesAreFollowed) {
  for (const bool is_adaptive : {true, false}) {
    Fabric fabric = fat_tree(30, 4, 1);
    for (Node& node : fabric.nodes) node.routes_adaptively = is_adaptive;
    Scan scan(fabric);
    scan::read_routes(scan.run().survey, {});
    EXPECT_EQ(mode_questions(scan), 0);
    scan::read_routes(scan.survey, {{{5}, {8}}});
    scan::read_routes(scan.survey, {{{5}, {9}}});
    EXPECT_EQ(mode_questions(scan), 34);
    EXPECT_EQ(switches_in_mode(scan, is_adaptive), 34);
  }
}

TEST(RoutingModes, AreNotAskedOfOtherVendorsChips) {
  Fabric fabric = fat_tree(4, 2, 3);
  for (Node& node : fabric.nodes) node.device_id = 0x7320;
  Scan scan(fabric);
  scan::read_all_tables(scan.run().survey);
  EXPECT_EQ(mode_questions(scan), 0);
}

TEST(RoutingModes, CostLittleWhereAModelIgnoresTheQuestion) {
  Fabric fabric = fat_tree(30, 4, 1);
  for (Node& node : fabric.nodes) {
    node.routes_adaptively = true;
    node.ignores_routing_info = node.name.starts_with("leaf");
    if (node.name.starts_with("spine")) node.device_id = 0xd2f0;
  }
  Scan scan(fabric);
  scan::read_all_tables(scan.run().survey);
  EXPECT_EQ(mode_questions(scan), 4 * 2 + 4) << "two tries at four leaves, and the spines";
  EXPECT_EQ(switches_in_mode(scan, true), 4);
  EXPECT_THAT(scan.gaps(), testing::IsEmpty());
  EXPECT_THAT(scan.silent_ports(), testing::IsEmpty());
}

}  // namespace
}  // namespace ibwhy::fake
