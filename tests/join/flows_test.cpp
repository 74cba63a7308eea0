#include "join/flows.hpp"

#include <gmock/gmock.h>

#include "join/endpoints.hpp"
#include "support/fat_tree.hpp"

namespace ibwhy::join {
namespace {

using test::FatTree;

// What one unit from n11 to n32 puts on each of leaf1's four uplinks.
std::vector<Flow> on_uplinks(const FatTree& fabric, bool is_adaptive) {
  const Evidence evidence{.views = {fabric.view}};
  const Cluster cluster(evidence, {});
  Flows flows(cluster, std::vector<bool>(cluster.nodes().size(), is_adaptive));
  Load load(cluster);
  flows.send({{fabric.index_of("n11"), 1}}, 1, {fabric.index_of("n32"), 1}, fabric.lid("n32"), load);
  EXPECT_EQ(load.switches.at(fabric.index_of("leaf3")).amount, 1);
  std::vector<Flow> uplinks;
  for (const int port : {11, 12, 13, 14})
    uplinks.push_back(load.links.at(*cluster.port({fabric.index_of("leaf1"), port}).link));
  return uplinks;
}

auto is_flow(double amount, double guessed) { return ::testing::FieldsAre(amount, guessed); }

TEST(Flows, FollowATableOrSpreadOverTheShortestWays) {
  FatTree fabric;
  EXPECT_THAT(on_uplinks(fabric, false),
              ::testing::ElementsAre(is_flow(0, 0), is_flow(1, 0), is_flow(0, 0), is_flow(0, 0)));
  EXPECT_THAT(on_uplinks(fabric, true), ::testing::Each(is_flow(0.25, 0)));
  fabric.node("leaf1").table = {};
  EXPECT_THAT(on_uplinks(fabric, false), ::testing::Each(is_flow(0.25, 0.25)));
}

TEST(Flows, EndInALoop) {
  FatTree fabric;
  fabric.node("spine2").table.set(fabric.lid("n32"), 1);
  const Evidence evidence{.views = {fabric.view}};
  const Cluster cluster(evidence, {});
  Flows flows(cluster, std::vector<bool>(cluster.nodes().size()));
  Load load(cluster);
  flows.send({{fabric.index_of("n11"), 1}}, 1, {fabric.index_of("n32"), 1}, fabric.lid("n32"), load);
  EXPECT_EQ(load.switches.at(fabric.index_of("leaf3")).amount, 0);
}

TEST(PairsToCompare, JoinEachLeafThatFailedToEachPortThatDid) {
  const FatTree fabric;
  const auto failure = [](const char* host, const char* peer) {
    return Observation{.symptom = "completion_error", .fields = {{"host", host}, {"peer", peer}}};
  };
  const Evidence evidence{.observations = {failure("n11", "n21"), failure("n12", "n31")}, .views = {fabric.view}};
  const auto pairs = lid_pairs_to_compare(Cluster(evidence, {}));
  EXPECT_THAT(pairs, ::testing::SizeIs(3 * 3));
  EXPECT_THAT(pairs, ::testing::Contains(std::pair(fabric.lid("n21"), fabric.lid("n31"))));
}

}  // namespace
}  // namespace ibwhy::join
