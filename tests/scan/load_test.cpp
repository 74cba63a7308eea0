// How many SMPs one node gets at a time, and that sparing it costs no time.
#include <gmock/gmock.h>

#include "support/fake_scan.hpp"

namespace ibwhy::fake {
namespace {

using namespace std::chrono_literals;
using testing::IsEmpty;

Traffic traffic_of_every_step(Fabric& fabric, unsigned seed = 1) {
  Scan scan(fabric, {}, seed);
  const std::vector<scan::LidPair> pairs{{{1}, {5}}, {{2}, {9}}};
  scan::read_routes(scan.run().survey, pairs);
  scan::read_partitions(scan.survey, pairs);
  scan::read_all_tables(scan.survey);
  scan::probe_links(scan.survey, 5);
  EXPECT_EQ(scan.cables(), cables_of(fabric));
  EXPECT_THAT(scan.gaps(), IsEmpty());
  return scan.wire.traffic;
}

TEST(Load, IsTwoSmpsAtANodeThatManyCablesLeadTo) {
  Fabric fabric = trunked_tree(4, 2, 3, 6);
  const Traffic traffic = traffic_of_every_step(fabric);
  EXPECT_EQ(traffic.most_smps_at_one_node, 2);
  EXPECT_EQ(traffic.most_smps_in_flight, 8);
}

TEST(Load, IsTwoSmpsAtASlowSwitchEvenBeforeItIsKnown) {
  Fabric fabric = trunked_tree(2, 1, 5, 8);
  fabric.node("spine1").delay = 50ms;
  Scan scan(fabric);
  std::size_t most = 0;
  scan.wire.before_send = [&](const scan::Mad&) {
    if (std::ranges::count_if(scan.view.nodes, scan::is_switch) < 2) {
      most = scan.wire.traffic.most_smps_at_one_node_with_blind;
    }
  };
  EXPECT_EQ(scan.run().cables(), cables_of(fabric));
  EXPECT_EQ(most, 2);
}

TEST(Load, IsTwoSmpsAtAnAdapterWithManyPorts) {
  Fabric fabric = fat_tree(4, 2, 3);
  const std::uint32_t server = fabric.add_host("server", 4);
  fabric.nodes[server].delay = 50ms;
  for (int port = 1; port <= 4; ++port) {
    fabric.connect({server, port}, fabric.at(fmt::format("leaf{}", port), 6));
    fabric.run_manager({server, port}, ManagerState::Standby);
  }
  EXPECT_EQ(traffic_of_every_step(fabric).most_smps_at_one_node, 2);
}

TEST(Load, IsTwoSmpsAtANodeThroughRetries) {
  Fabric fabric = trunked_tree(4, 2, 3, 4);
  for (int port = 4; port <= 11; ++port) fabric.set_loss(fabric.at("leaf3", port), 0.15);
  for (unsigned seed = 1; seed <= 30; ++seed) {
    EXPECT_EQ(traffic_of_every_step(fabric, seed).most_smps_at_one_node, 2) << seed;
  }
}

TEST(Load, LeavesTheWindowFull) {
  Fabric fabric = fat_tree(24, 12, 12);
  Scan scan(fabric);
  scan::discover(scan.survey);
  scan::read_all_tables(scan.survey);
  scan::probe_links(scan.survey, 3);
  const auto round_trips = static_cast<double>(scan.wire.now() / Node{}.delay);
  EXPECT_GT(static_cast<double>(scan.wire.traffic.sent) / round_trips, 7.7);
}

TEST(Load, OnASlowSwitchHoldsUpNoOtherNode) {
  Fabric fabric = fat_tree(24, 2, 12);
  fabric.node("leaf2").delay = 100ms;
  Scan scan(fabric);
  std::size_t found_meanwhile = 0;
  scan.wire.before_send = [&](const scan::Mad&) {
    if (scan.wire.now() < 400ms) found_meanwhile = scan.view.nodes.size();
  };
  scan::discover(scan.survey);
  EXPECT_GE(found_meanwhile, fabric.nodes.size() - 12);
}

TEST(Backlog, LooksAtEachItemAFewTimesHoweverManyWait) {
  constexpr int kItems = 1000;
  scan::Backlog<int> backlog;
  for (int item = 0; item < kItems; ++item) backlog.push_back(item);
  int looks = 0;
  const auto recipient_of = [&](int /*item*/) {
    ++looks;
    return std::optional(scan::Recipient{7});
  };
  for (int item = 0; item < kItems; ++item) {
    EXPECT_EQ(backlog.take(recipient_of, [](scan::Recipient) { return true; }), std::nullopt);
    EXPECT_EQ(backlog.take(recipient_of, [](scan::Recipient) { return false; }), item);
  }
  EXPECT_TRUE(backlog.empty());
  EXPECT_EQ(looks, 2 * kItems);
}

}  // namespace
}  // namespace ibwhy::fake
