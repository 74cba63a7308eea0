// Managers, counters, firmware, tables and probes.
#include <gmock/gmock.h>

#include "support/fake_scan.hpp"
#include "support/worded.hpp"

namespace ibwhy::fake {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

// leafN has hosts on ports 1 to 3 and spines on 4 and 5. Host cnN has LID N.
class Readings : public testing::Test {
 protected:
  Fabric fabric = fat_tree(4, 2, 3);
};

auto manager(std::uint16_t lid, std::optional<ManagerState> state) {
  return AllOf(Field(&ManagerReading::lid, Lid{lid}), Field(&ManagerReading::state, state));
}

TEST_F(Readings, AsksEveryPortThatMayHoldAManager) {
  fabric.run_manager(fabric.at("cn4"), ManagerState::Standby);
  fabric.port("cn7").has_manager_bit = true;
  fabric.run_manager(fabric.at("spine1", 0));
  Scan scan(fabric);
  EXPECT_THAT(scan.run().view.managers, ElementsAre(manager(1, ManagerState::Master), manager(4, ManagerState::Standby),
                                                    manager(7, std::nullopt), manager(13, ManagerState::Master)));
  EXPECT_EQ(scan.view.managers[0].priority, 7);
  EXPECT_TRUE(scan.view.has_sought_managers);
}

TEST_F(Readings, AsksAtTheLidOfAManagerThatIsGone) {
  fabric.port("cn1") = {.peer = fabric.at("leaf1", 1), .lid = 1};
  fabric.manager_lid = 5;
  EXPECT_THAT(Scan(fabric).run().view.managers, ElementsAre(manager(5, std::nullopt)));
  fabric.unplug(fabric.at("cn5"));
  EXPECT_THAT(Scan(fabric).run().view.managers, ElementsAre(manager(5, std::nullopt)));
}

TEST_F(Readings, DoesNotWaitForAManagerThatDiedOnThisHost) {
  fabric.port("cn1") = {.peer = fabric.at("leaf1", 1), .lid = 1};
  Scan scan(fabric);
  scan::discover(scan.survey);
  scan::find_managers(scan.survey);
  EXPECT_THAT(scan.view.managers, ElementsAre(manager(1, std::nullopt)));
  EXPECT_TRUE(scan.view.has_sought_managers);
  EXPECT_LT(scan.wire.seconds(), 1);
}

TEST_F(Readings, AsksTheAdministratorOnTheManagersServiceLevel) {
  fabric.manager_service_level = 3;
  EXPECT_EQ(Scan(fabric).run().view.groups.size(), 1);
}

TEST_F(Readings, WaitsForABusyAdministratorAndNotesASilentOne) {
  for (const int milliseconds : {700, 5000}) {
    Scan scan(fabric);
    scan.wire.tamper = [&](const scan::Mad& request, std::vector<Delivery>& deliveries) {
      if (class_of(request) == 0x03) deliveries.front().after = std::chrono::milliseconds(milliseconds);
    };
    const bool is_in_time = milliseconds < 1000;
    EXPECT_EQ(scan.run().view.groups.size(), is_in_time ? 1 : 0);
    EXPECT_THAT(worded(scan.report().not_checked),
                testing::Contains(HasSubstr("administrator")).Times(is_in_time ? 0 : 1));
  }
}

TEST_F(Readings, AsALimitedMemberSparesHostsAndSaysWhy) {
  for (Node& node : fabric.nodes) node.agent.is_present = node.name == "leaf2";
  Scan scan(fabric);
  scan::read_subnet(scan.survey, {0x7fff, 0x8002});
  EXPECT_THAT(scan.gaps(), ElementsAre(HasSubstr("limited member")));
  EXPECT_FALSE(scan.port("leaf2", 1).counters.empty());
  EXPECT_EQ(scan.wire.traffic.of(0x04, 0x12), 1);
  EXPECT_EQ(scan.wire.traffic.of(0x04, 0x01), 1 + 5 * 2);
}

TEST_F(Readings, WalksAFabricThatNoManagerHasSetUp) {
  fabric.manager_lid = 0;
  for (Node& node : fabric.nodes) {
    for (Port& port : node.ports) port = {.peer = port.peer, .state = PortState::Init};
  }
  Scan scan(fabric);
  EXPECT_EQ(scan.run().cables(), cables_of(fabric));
  EXPECT_THAT(scan.gaps(), IsEmpty());
  EXPECT_THAT(worded(scan.report().not_checked), ElementsAre(HasSubstr("error counters")));
  EXPECT_THAT(scan.view.managers, IsEmpty());
  EXPECT_TRUE(scan.view.has_sought_managers);
}

TEST_F(Readings, LeavesAPortThatIsNotSetUpUnasked) {
  fabric.port("cn5").state = PortState::Init;
  Scan scan(fabric);
  EXPECT_THAT(scan.run().gaps(), ElementsAre(testing::EndsWith("set the port up: cn5 port 1")));
  EXPECT_TRUE(scan.port("cn5").counters.empty());
}

TEST_F(Readings, ReadsACleanSwitchInOneQuestion) {
  fabric.port("leaf2", 4).counters[Counter::XmitWait] = 900;
  Scan scan(fabric);
  EXPECT_EQ(scan.run().wire.traffic.of(0x04, 0x12), fabric.nodes.size());
  EXPECT_EQ(scan.port("leaf2", 4).counters.get(Counter::SymbolErrors), 0U);
  EXPECT_EQ(scan.port("leaf2", 4).counters.get(Counter::XmitWait), std::nullopt);
  EXPECT_EQ(scan.port("leaf3", 4).counters.get(Counter::XmitWait), 0U);
}

TEST_F(Readings, ReadsEveryCounterAtBothEndsWithTheTraffic) {
  Counters expected;
  for (int index = 0; index < kStandardCounterCount; ++index) {
    const auto counter = static_cast<Counter>(index);
    fabric.port("cn5").counters[counter] = fabric.port("leaf2", 2).counters[counter] = index + 1;
    expected.set(counter, index + 1);
  }
  for (const bool sums_all_ports : {true, false}) {
    fabric.node("leaf2").agent.sums_all_ports = sums_all_ports;
    Scan scan(fabric);
    EXPECT_EQ(scan.run().port("cn5").counters, expected);
    EXPECT_EQ(scan.port("leaf2", 2).counters, expected);
    EXPECT_THAT(scan.port("leaf2", 3).counters.non_zero(), IsEmpty());
    EXPECT_EQ(scan.wire.traffic.of(0x04, 0x1d), 2);
  }
}

TEST_F(Readings, CountsPastSaturationWhereTheAgentCan) {
  fabric.port("cn5").counters = fabric.port("cn6").counters = {{Counter::SymbolErrors, 5'000'000}};
  fabric.node("cn6").agent.has_wide_errors = true;
  Scan scan(fabric);
  EXPECT_EQ(scan.run().port("cn5").counters.get(Counter::SymbolErrors), 65'535U);
  EXPECT_EQ(scan.port("cn6").counters.get(Counter::SymbolErrors), 5'000'000U);
}

TEST_F(Readings, FollowsARedirectButNotForEver) {
  fabric.node("cn5").agent.queue_pair = 77;
  fabric.port("cn5").counters[Counter::RcvErrors] = 12;
  fabric.node("cn6").agent.redirects_for_ever = true;
  fabric.node("leaf3").agent.is_present = false;
  Scan scan(fabric);
  EXPECT_EQ(scan.run().port("cn5").counters.get(Counter::RcvErrors), 12U);
  EXPECT_TRUE(scan.port("cn6").counters.empty());
  EXPECT_TRUE(scan.port("leaf3", 1).counters.empty());
  EXPECT_THAT(scan.gaps(), ElementsAre(AllOf(HasSubstr("cn6 port 1"), HasSubstr("leaf3"))));
}

TEST_F(Readings, CreditsNobodyWithTheCountersOfASharedLid) {
  fabric.port("cn5").lid = 40;
  fabric.port("cn5").lmc = 2;
  fabric.port("cn9").lid = 43;
  fabric.port("cn10").lid = 44;
  Scan scan(fabric);
  EXPECT_TRUE(scan.run().port("cn5").counters.empty());
  EXPECT_TRUE(scan.port("cn9").counters.empty());
  EXPECT_FALSE(scan.port("cn10").counters.empty());
  EXPECT_THAT(scan.gaps(), ElementsAre(HasSubstr("cn5 port 1 and cn9 port 1")));
}

TEST_F(Readings, AsksForFirmwareOnlyOfKindsThatAnswer) {
  for (Node& node : fabric.nodes) node.firmware_minor = node.is_switch() ? 0 : 35;
  fabric.node("cn9").firmware_minor = 28;
  Scan scan(fabric);
  EXPECT_EQ(scan.run().node("cn8").identity.firmware, "16.35.0012");
  EXPECT_EQ(scan.node("cn9").identity.firmware, "16.28.0012");
  EXPECT_EQ(scan.node("cn9").identity.board, "MT_0000000123");
  EXPECT_EQ(scan.wire.traffic.of(0x0a, 0x17), 12 + 3 * 2);
  EXPECT_THAT(scan.gaps(), IsEmpty());
}

TEST_F(Readings, ReadsTheBroadcastGroup) {
  Scan scan(fabric);
  EXPECT_THAT(scan.run().view.groups, ElementsAre(MulticastGroup{"ff12:401b:ffff::ffff:ffff", 0xffff, 2048, 40}));
}

TEST_F(Readings, ReadsWholeTablesUpToTheirTop) {
  fabric.port("cn12").lid = 700;
  for (Node& node : fabric.nodes) node.table_top = 700;
  fabric.node("leaf2").table_top = 8;
  Scan scan(fabric);
  scan::read_all_tables(scan.run().survey);
  EXPECT_TRUE(scan.view.has_all_tables);
  EXPECT_EQ(scan.node("leaf4").table.exit_port({700}), 3);
  EXPECT_EQ(scan.node("leaf2").table.exit_port({8}), 4);
  EXPECT_EQ(scan.node("leaf2").table.exit_port({9}), ForwardingTable::kNoRoute);
  EXPECT_EQ(scan.node("leaf2").table.exit_port({700}), ForwardingTable::kNoRoute);
  EXPECT_EQ(scan.wire.traffic.of(0x81, 0x19), 6 * 2 - 1) << "blocks with no LID in use are skipped";
}

TEST_F(Readings, ReadsOnlyWhatAPairNeeds) {
  fabric.port("cn8").partitions.resize(40);
  fabric.port("cn8").partitions.push_back(0x0002);
  const std::vector<scan::LidPair> pairs{{{5}, {8}}};
  Scan scan(fabric);
  scan::read_routes(scan.run().survey, pairs);
  scan::read_partitions(scan.survey, pairs);
  EXPECT_EQ(scan.node("leaf2").table.exit_port({8}), 4);
  EXPECT_EQ(scan.node("spine1").table.exit_port({8}), 3);
  EXPECT_EQ(scan.node("leaf3").table.exit_port({5}), 4);
  EXPECT_EQ(scan.wire.traffic.of(0x81, 0x19), 3);
  EXPECT_FALSE(scan.view.has_all_tables);
  EXPECT_THAT(scan.node("cn8").partitions, ElementsAre(PartitionReading{1, {0xffff, 0x0002}}));
  EXPECT_THAT(scan.node("cn9").partitions, IsEmpty());
}

TEST_F(Readings, GivesAGapForTheTableOfASwitchThatHangs) {
  Scan scan(fabric);
  scan.run();
  fabric.node("spine1").is_silent = true;
  scan::read_all_tables(scan.survey);
  EXPECT_THAT(scan.gaps(), ElementsAre(testing::EndsWith("could not be read: spine1")));
  EXPECT_FALSE(scan.node("leaf4").table.empty()) << "reached by the other spine";
}

std::map<std::string, ProbeReading> probe(Scan& scan, std::optional<std::uint32_t> count = {}) {
  scan::probe_links(scan.run().survey, count);
  std::map<std::string, ProbeReading> readings;
  for (std::uint32_t index = 0; index < scan.view.nodes.size(); ++index) {
    for (const ProbeReading& reading : scan.view.nodes[index].probes)
      readings[scan.name_of({index, reading.port})] = reading;
  }
  return readings;
}

TEST_F(Readings, ProbesEachLinkOnce) {
  Scan scan(fabric);
  const auto readings = probe(scan, 7);
  EXPECT_EQ(readings.size(), cables_of(fabric).size() / 2);
  for (const auto& [name, reading] : readings) EXPECT_EQ(reading, (ProbeReading{reading.port, 7})) << name;
}

TEST_F(Readings, LocatesSeveralLossyLinksAndSparesThoseBehind) {
  fabric.set_loss(fabric.at("leaf1", 4), 0.3);
  fabric.set_loss(fabric.at("cn11"), 0.01);
  Scan scan(fabric);
  auto readings = probe(scan);
  EXPECT_EQ(readings.size(), cables_of(fabric).size() / 2);
  std::erase_if(readings, [](const auto& entry) { return entry.second.lost == 0; });
  EXPECT_THAT(readings, ElementsAre(testing::Key("leaf1/4"), testing::Key("leaf4/2")));
  EXPECT_EQ(readings["leaf4/2"].lost, 30);
  EXPECT_EQ(readings["leaf4/2"].approach_sent, 0);
  EXPECT_LT(scan.wire.seconds(), 30);
}

TEST_F(Readings, MeasuresTheApproachWhereThereIsNoWayRound) {
  fabric.set_loss(fabric.at("cn1"), 0.05);
  Scan scan(fabric);
  auto readings = probe(scan);
  EXPECT_EQ(readings.extract("cn1/1").mapped().approach_sent, 0);
  for (const auto& [name, reading] : readings) {
    EXPECT_NEAR(1.0 * reading.approach_lost / reading.approach_sent, 1.0 * reading.lost / reading.sent, 0.04) << name;
  }
  EXPECT_THAT(scan.gaps(), IsEmpty());
}

TEST_F(Readings, StopsProbingWhenLossCostsTooMuchTime) {
  fabric = fat_tree(30, 2, 16);
  Scan scan(fabric);
  scan.run();
  fabric.set_loss(fabric.at("cn1"), 0.5);
  scan::probe_links(scan.survey, std::nullopt);
  EXPECT_LT(scan.wire.seconds(), 180);
  EXPECT_THAT(scan.gaps(), ElementsAre(HasSubstr("too many probes were lost")));
}

TEST_F(Readings, SaysSoWhenTheLocalPortFailsDuringProbes) {
  Scan scan(fabric);
  scan.run().wire.is_broken = true;
  scan::probe_links(scan.survey, std::nullopt);
  EXPECT_THAT(scan.gaps(), ElementsAre(HasSubstr("local port")));
}

}  // namespace
}  // namespace ibwhy::fake
