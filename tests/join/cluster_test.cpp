#include "join/cluster.hpp"

#include <gtest/gtest.h>

#include "join/endpoints.hpp"
#include "join/routes.hpp"
#include "support/fat_tree.hpp"

namespace ibwhy::join {
namespace {

using ibwhy::test::FatTree;

View fragment(const std::string& source, NodeReading node) { return {.source = source, .nodes = {std::move(node)}}; }

NodeReading with_errors(PortStatus status, int port, std::uint64_t errors) {
  NodeReading node;
  node.port(port).status = status;
  node.port(port).counters.set(Counter::SymbolErrors, errors);
  return node;
}

TEST(Cluster, BelievesHearsayLastHoweverNewItClaimsToBe) {
  const PortStatus status{.guid = {7}};
  Evidence evidence{.views = {fragment("job:1, citing scan", with_errors(status, 1, 0)),
                              fragment("saved", with_errors(status, 1, 70))}};
  evidence.views[0].is_live = true;
  evidence.views[0].time = Moment{Clock::Utc, 4e9};
  EXPECT_EQ(Cluster(evidence, {}).nodes().front().ports.front().counter(Counter::SymbolErrors), 0U);
  evidence.views[0].is_hearsay = true;
  EXPECT_EQ(Cluster(evidence, {}).nodes().front().ports.front().counter(Counter::SymbolErrors), 70U);
}

TEST(Cluster, MergesFragmentsByPortGuidOrLidAndNeverSums) {
  FatTree fabric;
  fabric.view.is_live = false;
  fabric.view.time.reset();
  const Guid guid = fabric.node("n21").identity.guid;
  const Evidence evidence{.views = {fragment("a", with_errors({.guid = guid}, 1, 70)), fabric.view,
                                    fragment("b", with_errors({.lid = fabric.lid("n21")}, 1, 90))}};
  const Cluster cluster(evidence, {});
  EXPECT_EQ(cluster.nodes().size(), fabric.view.nodes.size());
  EXPECT_EQ(cluster.links().size(), 48);
  EXPECT_EQ(cluster.port({cluster.nodes_with_guid(guid).at(0), 1}).counter(Counter::SymbolErrors), 90);
}

TEST(Cluster, BelievesTheNewestReading) {
  FatTree old;
  old.port("n21", 1).counters.set(Counter::SymbolErrors, 500);
  FatTree fresh;
  fresh.view.time->seconds += 1;
  const Evidence evidence{.views = {old.view, fresh.view}};
  const Cluster cluster(evidence, {});
  EXPECT_EQ(cluster.port({cluster.find_host("n21")->adapters.at(0), 1}).counter(Counter::SymbolErrors), 0);
}

TEST(Cluster, KeepsNodesWithOneFactoryDescriptionApart) {
  const NodeReading node{
      .identity = {.type = NodeType::Adapter, .description = "MT4123 ConnectX6 Mellanox Technologies"}};
  const Evidence evidence{.views = {fragment("a", node), fragment("b", node)}};
  const Cluster cluster(evidence, {});
  EXPECT_EQ(cluster.nodes().size(), 2);
  EXPECT_TRUE(cluster.hosts().empty());
}

TEST(Cluster, NamesTiersAndRacks) {
  FatTree fabric;
  fabric.node("spine1").identity.description = "MF0;core-a:MQM8700/U1";
  const Evidence evidence{.views = {fabric.view}};
  const Cluster cluster(evidence,
                        {.racks = {{"CORE-*", "row 1"}}, .node_names = {{fabric.node("leaf1").identity.guid, "top"}}});
  const Node& spine = cluster.node(fabric.index_of("spine1"));
  EXPECT_EQ(spine.name, "core-a");
  EXPECT_EQ(spine.rack, "row 1");
  EXPECT_EQ(spine.tier, 2);
  EXPECT_EQ(cluster.node(fabric.index_of("leaf1")).name, "top");
}

TEST(Endpoints, AreFoundByEveryKindOfName) {
  FatTree fabric;
  fabric.port("n21", 1).status.guid = Guid{0x946dae0300a1b2c4};
  const Evidence evidence{.views = {fabric.view}, .aliases = {{"192.0.2.21", "n21-ib0"}}};
  const Cluster cluster(evidence, {});
  const std::vector<PortId> wanted{{fabric.index_of("n21"), 1}};
  for (const std::string name : {"N21.example.org", "n21:mlx5_0", "192.0.2.21", "::ffff:192.0.2.21",
                                 "0x946dae0300a1b2c4", "fe80::946d:ae03:a1:b2c4", "fe80::966d:ae03:a1:b2c4%ib0"}) {
    EXPECT_EQ(find_endpoint(cluster, name).ports, wanted) << name;
  }
  EXPECT_EQ(find_endpoint(cluster, std::to_string(fabric.lid("n21").value)).name, "n21");
  EXPECT_TRUE(find_endpoint(cluster, "n21:mlx5_7").ports.empty());
}

TEST(Endpoints, TakeTheRailFromTheDevice) {
  FatTree fabric;
  fabric.node("n12").identity.description = "n11 mlx5_1";
  fabric.node("n22").identity.description = "n21 mlx5_1";
  const Observation failure{.symptom = "any", .fields = {{"host", "n11"}, {"peer", "n21"}, {"device", "mlx5_1"}}};
  const Evidence evidence{.observations = {failure}, .views = {fabric.view}};
  EXPECT_EQ(failed_lid_pairs(Cluster(evidence, {})), (std::vector{std::pair(fabric.lid("n12"), fabric.lid("n22"))}));
}

TEST(Endpoints, AnAddressOfSeveralHostsNamesNone) {
  const Evidence evidence{.observations = {{.symptom = "any", .fields = {{"peer", "172.17.0.1"}}}},
                          .aliases = {{"172.17.0.1", "n1"}, {"172.17.0.1", "n2"}}};
  EXPECT_EQ(unresolved_addresses(Cluster(evidence, {})), std::vector<std::string>{"172.17.0.1"});
}

TEST(RouteWalk, TellsAnUnreadEntryFromAMissingOne) {
  FatTree fabric;
  fabric.node("spine2").table = {};
  fabric.node("spine3").table.set(fabric.lid("n33"), ForwardingTable::kNoRoute);
  const Evidence evidence{.views = {fabric.view}};
  const Cluster cluster(evidence, {});
  const PortId from{fabric.index_of("n11"), 1};
  EXPECT_EQ(walk_route(cluster, from, fabric.lid("n31")).end, RouteEnd::Arrives);
  EXPECT_EQ(walk_route(cluster, from, fabric.lid("n32")).end, RouteEnd::Unread);
  EXPECT_EQ(walk_route(cluster, from, fabric.lid("n33")).end, RouteEnd::NoRoute);
  EXPECT_EQ(shortest_path_links(cluster, {from}, {{fabric.index_of("n31"), 1}}).size(), 2 + 2 * FatTree::kSpines);
  EXPECT_EQ(last_exit(cluster, from.node, {1, 12, 5}), (PortId{fabric.index_of("spine2"), 5}));
}

}  // namespace
}  // namespace ibwhy::join
