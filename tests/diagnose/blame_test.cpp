// From a broken ring to the part, on hosts with eight rails; and blame that must stand up to chance.
#include <gmock/gmock.h>

#include "support/broken_ring.hpp"

namespace ibwhy::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

TEST_F(BrokenRing, NamesTheAdapterInTheMiddleAndItsCable) {
  const Report told = report();
  ASSERT_EQ(alarms_in(told), Told{"transport.retry_exceeded possible gpu003"});
  EXPECT_EQ(told.findings[0].suspects.at(0).device, "mlx5_4");
  EXPECT_EQ(short_name(told.findings[0].suspects.at(1)), "gpu003/1");
  EXPECT_EQ(told.findings[0].causes.front(), Cause::Cable);
  EXPECT_THAT(commands_in(told), Not(HasSubstr("scontrol")));
  EXPECT_EQ(test::told(case_of(job)), Told{"transport.retry_exceeded possible gpu003"});
}

TEST_F(BrokenRing, IsTheCableThatWentDownOnce) {
  bounce(adapter(3, 4));
  for (const bool has_earlier_reading : {true, false}) {
    const Report told = report(has_earlier_reading);
    EXPECT_EQ(alarms_in(told), Told{"link.down likely gpu003/1"});
    EXPECT_EQ(told.verdict(), Verdict::Critical);
    EXPECT_EQ(told.findings[0].causes.front(), Cause::Cable);
  }
}

TEST_F(BrokenRing, WithoutWhichOneLinkDownIsNoAlarm) {
  bounce(adapter(3, 4));
  job.clear();
  EXPECT_EQ(report(true).verdict(), Verdict::Healthy);
  EXPECT_THAT(report(true).findings.at(0).title, HasSubstr("went down and came back"));
  EXPECT_THAT(report().findings, ::testing::IsEmpty());
}

TEST_F(BrokenRing, IsNotALinkDownOnAnotherRailOrDaysLater) {
  bounce(adapter(3, 5));
  EXPECT_EQ(alarms_in(report(true)), Told{"transport.retry_exceeded possible gpu003"});
  bounce(adapter(3, 4));
  for (Observation& message : job) message = at(0, message);
  EXPECT_EQ(alarms_in(report(true)), Told{"transport.retry_exceeded possible gpu003"});
}

TEST_F(BrokenRing, IsTheHostIfAllItsLinksWentDown) {
  for (std::size_t rail = 0; rail < 8; ++rail) count(fabric.far_end(adapter(3, rail)), Counter::LinkDowned, 2);
  const Report told = report(true);
  EXPECT_EQ(alarms_in(told), Told{"link.down likely gpu003"});
  EXPECT_EQ(told.findings[0].causes.front(), Cause::PeerDown);
  job.clear();
  EXPECT_THAT(report(true).findings, ::testing::IsEmpty());
}

TEST_F(BrokenRing, IsTheCableThatWentDownOftenerThanItsHostRestarted) {
  for (std::size_t host = 1; host <= fabric.hosts.size(); ++host) {
    for (std::size_t rail = 0; rail < 8; ++rail) bounce(adapter(host, rail));
  }
  EXPECT_EQ(alarms_in(report(true)), Told{"transport.retry_exceeded possible gpu003"});
  for (const PortRef end : {adapter(3, 4), fabric.far_end(adapter(3, 4))}) count(end, Counter::LinkDowned, 2);
  EXPECT_EQ(alarms_in(report(true)), Told{"link.down likely gpu003/1"});
  EXPECT_EQ(alarms_in(report()), Told{"link.down likely gpu003/1"});
}

TEST_F(BrokenRing, IsTheCableIfNoOtherOfItsHostShowsARestart) {
  bounce(adapter(3, 4));
  count(fabric.far_end(adapter(3, 4)), Counter::LinkDowned, 2);
  EXPECT_EQ(report(true).findings.at(0).causes.front(), Cause::Cable);
}

TEST_F(BrokenRing, IsTheHostThatTheFabricLacks) {
  for (std::size_t rail = 0; rail < 8; ++rail) unplug(adapter(3, rail));
  for (const RandomFabric::Host& host : fabric.hosts)
    job.push_back({.fields = {{"host", host.name}}, .source = {"job.out", 1}});
  EXPECT_EQ(alarms_in(report()), Told{"node.missing likely gpu003"});
  fabric.view.nodes[adapter(1, 0).node].identity.description = "MT4129 ConnectX7 Mellanox Technologies";
  EXPECT_THAT(alarms_in(report()), Not(Contains(HasSubstr("node.missing"))));
}

TEST_F(BrokenRing, IsNotANeighbourThatHasBeenTakenOutSince) {
  for (std::size_t rail = 0; rail < 8; ++rail) unplug(adapter(2, rail));
  for (const RandomFabric::Host& host : fabric.hosts)
    job.push_back({.fields = {{"host", host.name}}, .source = {"job.out", 1}});
  EXPECT_EQ(alarms_in(report()), Told{"transport.retry_exceeded possible gpu003"});
}

TEST_F(BrokenRing, AndAnotherAreTwoFaultsIfTheyEndedTwoAttemptsOrJobs) {
  const Told both{"transport.retry_exceeded possible gpu003", "transport.retry_exceeded possible gpu007"};
  job.insert(job.end(), {gave_up_on("gpu006", "gpu007", 1), gave_up_on("gpu007", "gpu008", 1)});
  job[2].source.name = job[3].source.name = "next.out";
  EXPECT_EQ(alarms_in(report()), both);
  job[2].source.name = job[3].source.name = "job.out";
  for (std::size_t index = 0; index < job.size(); ++index) job[index] = at(index < 2 ? 0 : 7200, job[index]);
  EXPECT_EQ(alarms_in(report()), both);
}

TEST_F(BrokenRing, OnARailSaysNothingOfStorageUnlessItNamesThatDevice) {
  unplug(adapter(3, 4));
  job = {{.symptom = "nvme_connection_lost",
          .fields = {{"host", "gpu003"}, {"service", "NVMe-oF"}},
          .source = {"messages", 1}}};
  EXPECT_THAT(alarms_in(report()), ::testing::SizeIs(2));
  job[0].fields.set("device", "mlx5_4");
  EXPECT_EQ(alarms_in(report()), Told{"link.missing likely gpu003"});
}

TEST_F(BrokenRing, IsTheSwitchIfAllItsLinksWentDown) {
  const NodeReading& leaf = fabric.view.nodes[fabric.far_end(adapter(3, 4)).node];
  for (const PortReading& port : leaf.ports) {
    if (port.peer) count(*port.peer, Counter::LinkDowned, 1);
  }
  EXPECT_EQ(alarms_in(report(true)), Told{"link.down likely " + leaf.identity.description});
}

TEST_F(BrokenRing, AndOthersAreTheSwitchThatAloneHasCountedNoLinkDown) {
  const std::uint32_t id = fabric.far_end(adapter(3, 4)).node;
  const NodeReading leaf = fabric.view.nodes[id];
  for (const PortReading& port : leaf.ports) {
    if (port.peer) count(*port.peer, Counter::LinkDowned, 1);
  }
  job.insert(job.end(), {gave_up_on("gpu001", "gpu002", 4), gave_up_on("gpu004", "gpu005", 4)});
  EXPECT_EQ(alarms_in(report()), Told{"link.down likely " + leaf.identity.description});
  count({id, 1}, Counter::LinkDowned, 1);
  EXPECT_THAT(alarms_in(report()), ::testing::Each(HasSubstr("transport.retry_exceeded possible")));
}

TEST_F(BrokenRing, IsNotTheNeighbourForAnyNumberOfOldErrors) {
  for (const std::uint64_t errors : {150, 9'000, 65'535}) {
    count(fabric.far_end(adapter(2, 4)), Counter::SymbolErrors, errors);
    const Report told = report();
    EXPECT_THAT(alarms_in(told), ElementsAre("transport.retry_exceeded possible gpu003", HasSubstr("link.errors")));
    EXPECT_THAT(commands_in(told), Not(HasSubstr("scontrol")));
  }
}

TEST_F(BrokenRing, IsItsOwnCableWithManyOldErrors) {
  count(adapter(3, 4), Counter::SymbolErrors, 9'000);
  EXPECT_EQ(alarms_in(report()), Told{"link.errors likely gpu003/1"});
  EXPECT_THAT(commands_in(report()), HasSubstr("NodeName=gpu003"));
}

TEST_F(BrokenRing, OnADeadRailIsNotRoutedOverTheOthers) {
  unplug(adapter(3, 4));
  count(adapter(3, 0), Counter::SymbolErrors, 21'000);
  job.push_back({.symptom = "library_network_error", .fields = {{"host", "gpu003"}}, .source = {"job.out", 9}});
  for (const Finding& finding : report().findings) {
    EXPECT_EQ(finding.explains.empty(), finding.id == "link.errors") << finding.title;
    EXPECT_LE(finding.suspects.size(), 3) << finding.title;
  }
}

TEST_F(BrokenRing, OnEveryRailBetweenTwoHostsIsOnePair) {
  job.clear();
  for (std::size_t rail = 0; rail < 8; ++rail) job.push_back(gave_up_on("gpu002", "gpu003", rail));
  const Report told = report();
  EXPECT_EQ(alarms_in(told), Told{"transport.retry_exceeded possible gpu003"});
  EXPECT_THAT(told.findings[0].title, HasSubstr("gpu002 got no answer from gpu003"));
}

std::vector<Observation> failures_towards(const RandomFabric& fabric, std::size_t dead, Dice& dice) {
  const std::vector<RandomFabric::Host> hosts = dice.some_of(fabric.hosts, fabric.hosts.size());
  std::vector<Observation> messages;
  messages.reserve(8 * dead);
  for (std::size_t index = 0; index < 8 * dead; ++index)
    messages.push_back(gave_up(hosts[dead + index % (hosts.size() - dead)].name, hosts[index / 8].name));
  return messages;
}

TEST(Chance, TenDeadHostsAreAsClearWithTheTopologyAsWithout) {
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    Dice dice(seed);
    const RandomFabric fabric(dice, true, false);
    Case evidence = case_of(failures_towards(fabric, 10, dice));
    const Told from_the_log = told(evidence);
    EXPECT_THAT(from_the_log, ::testing::AllOf(::testing::SizeIs(10), ::testing::Each(HasSubstr("likely gpu"))));
    evidence.now.views = {fabric.view};
    EXPECT_THAT(told(evidence), ::testing::UnorderedElementsAreArray(from_the_log)) << seed;
  }
}

TEST(Chance, RandomPairsOnUnevenRoutesAccuseNothing) {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    Dice dice(seed);
    const RandomFabric fabric(dice, true, false);
    Case evidence{.now = {.views = {fabric.view}}};
    for (int pair = 0; pair < 200; ++pair) {
      const std::vector<RandomFabric::Host> hosts = dice.some_of(fabric.hosts, 2);
      evidence.now.observations.push_back(gave_up(hosts[0].name, hosts[1].name));
    }
    EXPECT_THAT(told(evidence), ElementsAre(HasSubstr("possible"))) << seed;
  }
}

Observation storage_message(const char* symptom, const char* service, const char* controller, double seconds) {
  return at(seconds, {.symptom = symptom,
                      .fields = {{"host", "cn1"}, {"service", service}, {"controller", controller}},
                      .source = {"messages", static_cast<std::uint64_t>(seconds)},
                      .excerpt = symptom});
}

TEST(StorageConnections, ExplainOnlyTheirOwnTrouble) {
  const Report report = report_on(case_of({storage_message("storage_connection_refused", "NVMe-oF", "nvme1", 1),
                                           storage_message("nvme_connection_lost", "NVMe-oF", "nvme1", 2),
                                           storage_message("nvme_connection_lost", "NVMe-oF", "nvme2", 3),
                                           storage_message("nvme_connection_lost", "NVMe-oF", "nvme3", 4),
                                           storage_message("storage_protocol_error", "NFS", "", 5)}));
  ASSERT_EQ(report.findings.size(), 3);
  EXPECT_THAT(report.findings[0].explains, ElementsAre(::testing::StartsWith("1 ")));
  EXPECT_THAT(report.findings, Contains(::testing::Field(&Finding::title, "NVMe-oF on cn1 lost a connection")));
  EXPECT_THAT(commands_in(report), Not(HasSubstr("scontrol")));
}

TEST(Causes, OfACableBetweenSwitchesHoldNoAdapter) {
  FatTree fabric;
  fabric.port("leaf3", 11).counters.set(Counter::SymbolErrors, 21'000);
  EXPECT_THAT(report_on(case_of(fabric)).findings.at(0).causes, ElementsAre(Cause::Cable, Cause::Switch));
  fabric.port("leaf3", 11).counters.set(Counter::SymbolErrors, 0);
  fabric.port("leaf3", 1).counters.set(Counter::SymbolErrors, 21'000);
  EXPECT_THAT(report_on(case_of(fabric)).findings.at(0).causes, Contains(Cause::AdapterHardware));
}

}  // namespace
}  // namespace ibwhy::test
