// The tables themselves, and failed pairs located through them.
#include <gmock/gmock.h>

#include "base/error.hpp"
#include "support/told.hpp"

namespace ibwhy::test {
namespace {

TEST(Routes, FindABlackHoleOnlyWhereARouteLeads) {
  FatTree fabric;
  fabric.node("spine2").table.set(fabric.lid("n31"), ForwardingTable::kNoRoute);
  EXPECT_EQ(told(fabric), Told{});
  fabric.node("spine1").table.set(fabric.lid("n31"), ForwardingTable::kNoRoute);
  EXPECT_EQ(told(fabric, {gave_up("n12", "n31")}), Told{"route.unreachable certain spine1"});
}

TEST(Routes, FollowEachOfAPortsManyLids) {
  FatTree fabric;
  fabric.port("n31", 1).status.lid = Lid{128};
  fabric.port("n31", 1).status.lmc = 7;
  for (NodeReading& node : fabric.view.nodes) {
    const auto exit = node.table.exit_port(fabric.lid("n31"));
    for (std::uint16_t lid = 128; exit && lid < 256; ++lid) node.table.set({lid}, *exit);
  }
  EXPECT_EQ(told(fabric), Told{});
  for (std::uint16_t lid = 128; lid < 256; ++lid) {
    fabric.node("spine1").table.set({lid}, ForwardingTable::kNoRoute);
    EXPECT_EQ(told(fabric), Told{"route.unreachable certain spine1"}) << lid;
    fabric.node("spine1").table.set({lid}, 3);
  }
}

TEST(Routes, FindALoopAndNoCreditLoopInIt) {
  FatTree fabric;
  fabric.node("spine1").table.set(fabric.lid("n31"), 2);
  EXPECT_EQ(told(fabric), Told{"route.loop certain leaf2/11"});
}

// Routes to `host` from leaf `start` go up to one spine, down to leaf `dip`, and up again to the other.
void dip(FatTree& fabric, const std::string& host, int start, int up, int dip, int onward) {
  fabric.node(fmt::format("leaf{}", start)).table.set(fabric.lid(host), 10 + up);
  fabric.node(fmt::format("spine{}", up)).table.set(fabric.lid(host), dip);
  fabric.node(fmt::format("leaf{}", dip)).table.set(fabric.lid(host), 10 + onward);
}

TEST(Routes, NeedTwoDipsForACreditLoop) {
  FatTree fabric;
  dip(fabric, "n53", 1, 1, 2, 2);
  EXPECT_EQ(told(fabric), Told{});
  dip(fabric, "n63", 2, 2, 1, 1);
  const Report report = report_on(case_of(fabric));
  ASSERT_EQ(report.findings.size(), 1);
  EXPECT_EQ(report.findings[0].id, "route.credit_loop");
  EXPECT_EQ(report.findings[0].suspects.size(), 4);
  EXPECT_EQ(report.findings[0].confidence, Confidence::Likely);
  EXPECT_EQ(report_on(case_of(fabric), {.adaptive_routing = true}).findings[0].confidence, Confidence::Possible);
}

TEST(Routes, BelieveASwitchsAnswerOverItsModelAndTheConfigurationOverBoth) {
  FatTree fabric;
  dip(fabric, "n53", 1, 1, 2, 2);
  dip(fabric, "n63", 2, 2, 1, 1);
  const auto doubt = [&](const Settings& settings = {}) {
    const Finding loop = report_on(case_of(fabric), settings).findings.at(0);
    return loop.confidence == Confidence::Likely ? "" : loop.evidence.back().text;
  };
  fabric.node("leaf6").routes_adaptively = true;  // outside the loop
  EXPECT_EQ(doubt(), "");
  fabric.node("spine1").identity.device_id = 0xd2f0;
  EXPECT_THAT(doubt(), ::testing::HasSubstr("may route adaptively"));
  fabric.node("spine1").routes_adaptively = false;
  EXPECT_EQ(doubt(), "");
  EXPECT_THAT(doubt({.adaptive_routing = true}), ::testing::HasSubstr("the configuration says"));
  fabric.node("spine2").routes_adaptively = true;
  EXPECT_THAT(doubt(), ::testing::HasSubstr("say that they route adaptively"));
  EXPECT_EQ(doubt({.adaptive_routing = false}), "");
}

// Ten pairs that share the link from `leaf` to `spine`, and no one host too often.
std::vector<Observation> failures_over(int leaf, int spine) {
  std::vector<Observation> messages;
  for (int other = 1; other <= FatTree::kLeaves; ++other) {
    if (other == leaf) continue;
    const int index = (spine + other % 3) % 4 + 1;  // any but the spine's
    messages.push_back(gave_up(fmt::format("n{}{}", leaf, index), fmt::format("n{}{}", other, spine)));
    messages.push_back(gave_up(fmt::format("n{}{}", other, index), fmt::format("n{}{}", leaf, spine)));
  }
  return messages;
}

TEST(FailedPairs, AccuseTheLinkThatTheirRoutesShare) {
  FatTree fabric;
  EXPECT_EQ(told(fabric, failures_over(6, 2)), Told{"transport.retry_exceeded likely leaf6/12"});
  fabric.view.may_route_adaptively = true;
  EXPECT_EQ(told(fabric, failures_over(6, 2)), Told{"transport.retry_exceeded possible leaf6/12"});
}

TEST(FailedPairs, FindTwoBadLinksAmongUnrelatedFailures) {
  std::vector<Observation> messages = failures_over(6, 2);
  for (const Observation& message : failures_over(5, 3)) messages.push_back(message);
  messages.push_back(gave_up("n11", "n14"));
  const Told alarms = told(FatTree(), messages);
  ASSERT_EQ(alarms.size(), 3);
  EXPECT_THAT(alarms, ::testing::IsSupersetOf({::testing::EndsWith("leaf6/12"), ::testing::EndsWith("leaf5/13"),
                                               ::testing::EndsWith("possible n14")}));
}

TEST(FailedPairs, ThatNoPartExplainsComeLast) {
  FatTree fabric;
  fabric.view.may_route_adaptively = true;
  std::vector<Observation> messages = failures_over(6, 2);
  messages.push_back(gave_up("n11", "n14"));
  EXPECT_EQ(told(fabric, messages),
            (Told{"transport.retry_exceeded possible leaf6/12", "transport.retry_exceeded possible n14"}));
}

TEST(FailedPairs, AreAsUnsureInASavedTopologyOfAdaptiveSwitchesAsInAScan) {
  FatTree fabric;
  for (NodeReading& node : fabric.view.nodes) node.identity.device_id = node.table.empty() ? 0 : 0xd2f0;
  EXPECT_EQ(told(fabric, failures_over(6, 2)), Told{"transport.retry_exceeded possible leaf6/12"});
}

TEST(FailedPairs, NameTheirLinkEvenInWordsThatSuggestEthernet) {
  std::vector<Observation> messages = failures_over(6, 2);
  for (Observation& message : messages) message.fields.set("layer", "ethernet");
  EXPECT_THAT(report_on(case_of(FatTree(), messages)).findings.at(0).title, ::testing::HasSubstr("leaf6 port 12"));
}

// All but one of the pairs that cross leaf6's link to spine2 go on to leaf1.
TEST(FailedPairs, DoNotSingleOutALinkByOnePairAmongUnrelatedFailures) {
  std::vector<Observation> messages{gave_up("n61", "n12"), gave_up("n63", "n12"), gave_up("n62", "n11"),
                                    gave_up("n62", "n13"), gave_up("n64", "n12"), gave_up("n62", "n14"),
                                    gave_up("n61", "n22"), gave_up("n31", "n34")};
  const Finding first = report_on(case_of(FatTree(), messages)).findings.at(0);
  EXPECT_EQ(first.confidence, Confidence::Possible);
  ASSERT_EQ(first.suspects.size(), 2);
  EXPECT_EQ(short_name(first.suspects[0]), "leaf6/12");
  EXPECT_EQ(short_name(first.suspects[1]), "leaf1/12");
}

TEST(FailedPairs, TowardsALidThatHasGoneFoldIntoItsLostLink) {
  const FatTree before;
  FatTree now;
  now.lose("n32").state = PortState::Down;
  Case evidence = case_since(before, now);
  evidence.now.observations = {gave_up("n11", "")};
  evidence.now.observations[0].fields.erase("peer");
  evidence.now.observations[0].fields.set("peer_lid", std::uint64_t{before.lid("n32").value});
  EXPECT_THAT(told(evidence), ::testing::ElementsAre(::testing::StartsWith("link.down")));
}

TEST(FailedPairs, FoldIntoTheSilentRailOfAPeerWhoseOtherRailAnswers) {
  FatTree fabric;
  NodeIdentity rail = fabric.node("n42").identity;
  rail.description = "n32 mlx5_1";
  fabric.lose("n42").is_silent = true;
  fabric.view.former_peers = {{.behind = {fabric.index_of("leaf4"), 2}, .identity = rail, .port = 1}};
  Observation message = gave_up("n11", "n32");
  message.fields.set("device", "mlx5_1");
  EXPECT_EQ(told(fabric, {message}), Told{"link.silent likely leaf4/2"});
  message.fields.set("device", "mlx5_0");
  EXPECT_EQ(told(fabric, {message}).size(), 2);
}

TEST(ChosenHosts, AreNotHealthyUnlessSeen) {
  const Case evidence = case_of(FatTree());
  EXPECT_EQ(report_on(evidence, {.only_hosts = {"n11", "n32"}}).verdict(), Verdict::Healthy);
  EXPECT_EQ(told(evidence, {.only_hosts = {"n11", "n99"}}), Told{"node.missing certain n99"});
  EXPECT_EQ(report_on(evidence, {.only_hosts = {"n11", "900"}}).verdict(), Verdict::Unknown);
}

TEST(FailedPairs, OfAJobThatFailedEverywhereAccuseNoPart) {
  std::vector<Observation> messages;
  for (int one = 1; one <= 4; ++one) {
    for (int other = 1; other <= 4; ++other)
      messages.push_back(gave_up(fmt::format("n1{}", one), fmt::format("n2{}", other)));
  }
  EXPECT_THAT(told(FatTree(), messages), ::testing::Each(::testing::HasSubstr("possible")));
}

TEST(FailedPairs, AloneGiveAShortlistOfBothHostsAndTheRoute) {
  const Report report = report_on(case_of(FatTree(), {gave_up("n11", "n32.cluster.example")}));
  EXPECT_EQ(alarms_in(report), Told{"transport.retry_exceeded possible n32"});
  EXPECT_EQ(report.findings[0].suspects.size(), 2 + 6);
}

TEST(FailedPairs, FoldIntoANoisyLinkOnTheWayBackButNotOneElsewhere) {
  FatTree fabric;
  fabric.port("leaf3", 11).counters.set(Counter::SymbolErrors, 21'000);
  const Report report = report_on(case_of(fabric, {gave_up("n11", "n32")}));
  EXPECT_EQ(alarms_in(report), Told{"link.errors likely leaf3/11"});
  EXPECT_EQ(report.verdict(), Verdict::Critical);
  EXPECT_EQ(told(fabric, {gave_up("n14", "n32")}),
            (Told{"transport.retry_exceeded possible n32", "link.errors likely leaf3/11"}));
}

TEST(FailedPairs, WeighEveryShortestPathWhereRoutingMayBeAdaptive) {
  FatTree fabric;
  fabric.view.may_route_adaptively = true;
  fabric.port("leaf3", 11).counters.set(Counter::SymbolErrors, 1'500);
  EXPECT_EQ(told(fabric, {gave_up("n14", "n32")}),
            (Told{"transport.retry_exceeded possible leaf3/11", "link.errors likely leaf3/11"}));
  EXPECT_EQ(told(fabric, {gave_up("n14", "n42")}).front(), "transport.retry_exceeded possible n42");
}

TEST(FailedPairs, FoldIntoAnUplinkThatBouncedThoughTheirRouteHasChangedSince) {
  const FatTree before;
  FatTree now;
  now.port("leaf2", 11).counters.set(Counter::LinkDowned, 1);
  now.port("spine1", 2).counters.set(Counter::LinkDowned, 1);
  Case evidence = case_since(before, now);
  evidence.now.observations = {gave_up("n22", "n33")};
  EXPECT_EQ(told(evidence), Told{"link.down likely leaf2/11"});
  for (const Observation& elsewhere : {gave_up("n22", "n23"), gave_up("n32", "n43")}) {
    evidence.now.observations = {elsewhere};
    EXPECT_THAT(told(evidence), ::testing::ElementsAre(::testing::StartsWith("transport.retry_exceeded possible")));
  }
}

TEST(FailedPairs, NeedAPartitionWithAFullMember) {
  FatTree fabric;
  fabric.node("n11").partitions = {{1, {0x7fff, 0x8001}}};
  fabric.node("n32").partitions = {{1, {0x7fff, 0x8002}}};
  EXPECT_EQ(told(fabric, {gave_up("n11", "n32")}), Told{"partition.mismatch certain n32"});
  fabric.node("n32").partitions = {{1, {0x0001}}};
  EXPECT_EQ(told(fabric, {gave_up("n11", "n32")}), Told{"transport.retry_exceeded possible n32"});
}

TEST(Trace, ShowsBothWaysAndMarksTheFaultyHop) {
  FatTree fabric;
  fabric.port("leaf3", 11).counters.set(Counter::SymbolErrors, 21'000);
  const knowledge::Catalog catalog = knowledge::Catalog::load();
  const Report report = diagnose::trace(case_of(fabric), {}, catalog, "n11", "n32");
  ASSERT_EQ(report.traces.size(), 2);
  EXPECT_EQ(report.traces[0].hops.at(1).to.name, "spine2");
  EXPECT_EQ(report.traces[0].hops.at(2).health, "clean");
  EXPECT_TRUE(report.traces[1].hops.at(1).is_faulty);
  EXPECT_THROW(diagnose::trace(case_of(fabric), {}, catalog, "n11", "nobody"), UserError);
}

}  // namespace
}  // namespace ibwhy::test
