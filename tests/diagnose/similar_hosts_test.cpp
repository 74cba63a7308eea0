// Fabrics that are wired by rail, judged with no plan, and with plans that name adapters in their own way.
#include <gmock/gmock.h>

#include <random>
#include <span>

#include "base/strings.hpp"
#include "support/rail_test.hpp"

namespace ibwhy::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class SimilarHosts : public RailTest {
 protected:
  // The title, evidence and next steps of the first finding.
  std::string words() const {
    const Finding finding = first();
    std::string text = finding.title;
    for (const Fact& fact : finding.evidence) text += "\n" + fact.text;
    for (const Step& step : finding.next_steps) text += "\n" + step.text;
    return text;
  }

  void name_only_hosts() {
    fabric.describe_adapters([](const std::string& host, const std::string& /*device*/) { return host; });
  }

  // Each host gets a port of its own on each leaf, in no order.
  void shuffle_ports(unsigned seed) {
    std::mt19937 random(seed);
    for (int host = 0; host < 200; ++host) {
      const std::string& device = rails.at(random() % rails.size());
      const auto group = random() % 3 * 6;
      fabric.swap_cables(fmt::format("gpu{:03} {}", group + 1 + (random() % 3), device),
                         fmt::format("gpu{:03} {}", group + 4 + (random() % 3), device));
    }
  }

  const std::vector<std::string> rails = RailShape().devices;
  const std::string factory = "MT4129 ConnectX7   Mellanox Technologies";
};

TEST_F(SimilarHosts, LoginNodesServersAndExtraAdaptersAreDesign) {
  fabric.plug("login1 mlx5_0", {"leaf03", 20});
  fabric.plug("gpu000 mlx5_0", {"leaf01", 20});
  for (int server = 1; server <= 5; ++server) {
    fabric.plug(fmt::format("oss{} mlx5_0", server), {"leaf02", 20 + server});
    if (server != 3) fabric.plug(fmt::format("oss{} mlx5_1", server), {server == 2 ? "leaf02" : "leaf05", 30 + server});
  }
  for (const int host : {2, 7, 8, 15})
    fabric.plug(fmt::format("gpu{:03} mlx5_1", host), {fmt::format("leaf{:02}", host + 4), 12});
  EXPECT_THAT(alarms(), IsEmpty());
}

TEST_F(SimilarHosts, AStorageLeafForSomeGroupsIsDesign) {
  const std::string leaf = fabric.add_leaf();
  for (int host = 1; host <= 12; ++host) fabric.plug(fmt::format("gpu{:03} mlx5_1", host), {leaf, host});
  EXPECT_THAT(report().findings, IsEmpty());
}

TEST_F(SimilarHosts, StorageLeavesThatAreFilledInTurnAreDesign) {
  std::string leaf;
  for (int host = 1; host <= 18; ++host) {
    if (host % 5 == 1) leaf = fabric.add_leaf();
    fabric.plug(fmt::format("gpu{:03} mlx5_1", host), {leaf, host});
  }
  EXPECT_THAT(alarms(), IsEmpty());
}

TEST_F(SimilarHosts, FourRailsAreDesignUnderAnyName) {
  for (const char* family : {"gpu1", "small"}) {
    fabric = RailFabric();
    for (int rail = 0; rail < 4; ++rail) {
      const std::string own_leaf = fabric.add_leaf();
      for (int host = 1; host <= 4; ++host) {
        fabric.plug(fmt::format("{}1{} {}", family, host, rails[rail]), {own_leaf, host});
        fabric.plug(fmt::format("{}2{} {}", family, host, rails[rail]), {fmt::format("leaf0{}", rail + 1), 20 + host});
      }
    }
    EXPECT_THAT(report().findings, IsEmpty()) << family;
  }
}

TEST_F(SimilarHosts, CablesInNoPatternAreDesignAndStillCounted) {
  for (unsigned seed = 1; seed <= 5; ++seed) {
    fabric = RailFabric();
    std::mt19937 random(seed);
    const auto any = [&] { return fmt::format("gpu{:03} {}", 1 + (random() % 18), rails.at(random() % rails.size())); };
    for (int swap = 0; swap < 400; ++swap) {
      const std::string one = any();
      fabric.swap_cables(one, any());
    }
    EXPECT_THAT(report().findings, IsEmpty()) << seed;
    fabric.unplug({"gpu008 mlx5_4"});
    EXPECT_THAT(alarms(), ElementsAre("link.missing likely gpu008")) << seed;
  }
}

TEST_F(SimilarHosts, AHostMayStraddleLeavesThatAreNotByRail) {
  fabric = RailFabric({.hosts_per_group = 4, .rails_per_leaf = 8});
  fabric.plug("gpu004 mlx5_11", {"leaf02", 39});
  EXPECT_THAT(report().findings, IsEmpty());
}

TEST_F(SimilarHosts, AHostOnOneLeafLacksAnAdapterAtTheHoleInItsPorts) {
  fabric = RailFabric({.groups = 6, .hosts_per_group = 2, .rails_per_leaf = 8});
  fabric.unplug({"gpu004 mlx5_4"});
  EXPECT_THAT(words(), HasSubstr("gpu004 lacks rail mlx5_4 at leaf02 port 6"));
}

TEST_F(SimilarHosts, ALostRailNamesHostDeviceAndPort) {
  fabric.unplug({"gpu008 mlx5_4"});
  EXPECT_THAT(alarms(), ElementsAre("link.missing likely gpu008"));
  EXPECT_EQ(first().suspects.front().device, "mlx5_4");
  EXPECT_THAT(words(), HasSubstr("gpu008 lacks rail mlx5_4"));
  EXPECT_THAT(words(), HasSubstr("leaf11 port 2"));
}

TEST_F(SimilarHosts, NoPortIsNamedWherePortsFollowNoPattern) {
  shuffle_ports(1);
  fabric.unplug({"gpu008 mlx5_4"});
  EXPECT_EQ(first().suspects.size(), 1);
  EXPECT_THAT(words(), HasSubstr("mlx5_4 on leaf11"));
}

TEST_F(SimilarHosts, ALeafsOnlyFreePortIsNamed) {
  shuffle_ports(1);
  for (int port = 7; port <= RailFabric::kSwitchPorts; ++port) {
    if (port <= 40 || port > 44) fabric.plug(fmt::format("cn{} mlx5_0", port), {"leaf11", port});
  }
  const int port = fabric.peer_of("gpu008 mlx5_4").port;
  fabric.unplug({"gpu008 mlx5_4"});
  EXPECT_THAT(words(), HasSubstr(fmt::format("leaf11 port {} ", port)));
}

TEST_F(SimilarHosts, SeveralLostRailsOfOneHostAreOneFinding) {
  for (const std::size_t lost : {2, 4, 7}) {
    for (std::size_t rail = 0; rail < lost; ++rail) fabric.unplug({"gpu008 " + rails[rail]});
    EXPECT_THAT(alarms(), ElementsAre("link.missing likely gpu008")) << lost;
  }
}

TEST_F(SimilarHosts, MostOfAGroupMayLackARailWhoseLeafIsAlive) {
  for (const int host : {7, 8, 9, 11}) fabric.unplug({fmt::format("gpu{:03} mlx5_4", host)});
  EXPECT_THAT(alarms(), ElementsAre(HasSubstr("link.missing likely")));
  EXPECT_THAT(first().hosts, ElementsAre("gpu007", "gpu008", "gpu009", "gpu011"));
}

TEST_F(SimilarHosts, AHostWithTwoRailsMayLackOne) {
  fabric = RailFabric({.devices = {"mlx5_0", "mlx5_1"}});
  fabric.unplug({"gpu008 mlx5_1"});
  EXPECT_THAT(alarms(), ElementsAre("link.missing likely gpu008"));
}

TEST_F(SimilarHosts, ALostRailIsFoundWhateverTheDescriptionsSay) {
  fabric.unplug({"gpu008 mlx5_4"});
  fabric.number_cards(rails);
  EXPECT_THAT(words(), HasSubstr("gpu008 lacks rail HCA-3"));
  more.now.observations = {listed_devices("gpu001", rails)};
  EXPECT_THAT(words(), HasSubstr("gpu008 lacks rail mlx5_4"));
  name_only_hosts();
  EXPECT_THAT(alarms(), ElementsAre("link.missing likely gpu008"));
  EXPECT_THAT(words(), HasSubstr("leaf11 port 2"));
}

TEST_F(SimilarHosts, AnAdapterWithAFactoryDescriptionIsNotLost) {
  fabric.identity("gpu008 mlx5_4").description = factory;
  EXPECT_THAT(report().findings, IsEmpty());
  shuffle_ports(2);
  EXPECT_THAT(report().findings, IsEmpty());
}

TEST_F(SimilarHosts, AnUnnamedHostHidesNoLostRail) {
  for (const std::string& device : rails) fabric.identity("gpu010 " + device).description = factory;
  shuffle_ports(2);
  fabric.unplug({"gpu008 mlx5_4"});
  EXPECT_THAT(alarms(), ElementsAre("link.missing likely gpu008"));
}

TEST_F(SimilarHosts, ACardThatWasNotFoundShiftsNamesAndMovesNoCable) {
  fabric.unplug({"gpu008 mlx5_4"});
  for (std::size_t rail = 3; rail < rails.size(); ++rail)
    fabric.identity("gpu008 " + rails[rail]).description = "gpu008 " + rails[rail - 1];
  EXPECT_THAT(alarms(), ElementsAre("link.missing likely gpu008"));
  EXPECT_THAT(words(), HasSubstr("leaf11 port 2"));
  EXPECT_EQ(first().causes.front(), Cause::AdapterHardware);
}

TEST_F(SimilarHosts, OtherNamesInTheSameOrderAreNoFault) {
  for (std::size_t rail = 0; rail < rails.size(); ++rail)
    fabric.identity("gpu008 " + rails[rail]).description = fmt::format("gpu008 mlx5_{}", rail);
  EXPECT_THAT(report().findings, IsEmpty());
}

TEST_F(SimilarHosts, ALostRailIsFoundAmongChosenAndExpectedHosts) {
  fabric.unplug({"gpu008 mlx5_4"});
  settings.expected_hosts = settings.only_hosts = {"gpu007", "gpu008"};
  EXPECT_THAT(alarms(), ElementsAre("link.missing likely gpu008"));
  settings.only_hosts = {"gpu007", "gpu009"};
  EXPECT_THAT(alarms(), IsEmpty());
}

TEST_F(SimilarHosts, MoreEvidenceKeepsALostRailOneFindingAtItsPort) {
  shuffle_ports(1);
  const RailFabric sound = fabric;
  const RailFabric::End port = fabric.peer_of("gpu008 mlx5_4");
  fabric.unplug(port);
  const std::vector<Case> cases{{.before = {.views = {sound.scan()}}},
                                {.baseline = {.views = {sound.scan()}}},
                                {.baseline = {.views = {sound.plan()}}},
                                {.before = {.views = {sound.scan()}}, .baseline = {.views = {sound.plan()}}}};
  for (const Case& evidence : cases) {
    more = evidence;
    EXPECT_THAT(alarms(), ElementsAre(Not(HasSubstr("possible"))));
    EXPECT_THAT(first().hosts, ElementsAre("gpu008"));
    EXPECT_THAT(first().causes, Not(Contains(Cause::PeerDown)));
    EXPECT_THAT(words(), HasSubstr(fmt::format("leaf11 port {}", port.port)));
  }
}

TEST_F(SimilarHosts, TheHostsOwnViewOfItsDownPortIsTheSameFault) {
  fabric.unplug({"gpu008 mlx5_4"});
  more.now.views = {fabric.seen_from("gpu008")};
  EXPECT_EQ(alarms().size(), 1);
  EXPECT_THAT(words(), HasSubstr("leaf11 port 2"));
}

TEST_F(SimilarHosts, ASilentAdapterIsOneFault) {
  fabric.silence({"leaf11", 2});
  EXPECT_THAT(alarms(), ElementsAre(HasSubstr("link.silent")));
  EXPECT_THAT(first().hosts, Contains("gpu008"));
}

TEST_F(SimilarHosts, APlanOfOtherCablesHidesNothingAndABaselineOfTheSameMakesANote) {
  fabric.unplug({"gpu008 mlx5_4"});
  more.baseline.views = {RailFabric({.groups = 1}).plan()};
  EXPECT_THAT(alarms(), ElementsAre("link.missing likely gpu008"));
  more.baseline.views = {fabric.scan()};
  EXPECT_THAT(report().findings, ElementsAre(Field(&Finding::severity, Severity::Info)));
}

TEST_F(SimilarHosts, TwoPlanesAreJudgedApart) {
  RailFabric other({.groups = 2, .devices = {"mlx5_1", "mlx5_2", "mlx5_7", "mlx5_8"}});
  View plane = other.scan("plane-b");
  for (NodeReading& node : plane.nodes) {
    node.identity.guid.value += 0x100000;
    for (PortReading& port : node.ports) port.status.guid = {};
  }
  more.now.views = {plane};
  EXPECT_THAT(alarms(), IsEmpty());
}

TEST_F(SimilarHosts, ADeadLeafIsOneFindingWithItsNameAndUplinks) {
  for (const int groups : {3, 2}) {
    for (const char* leaf : {"leaf09", "leaf11", "leaf16"}) {
      fabric = RailFabric({.groups = groups});
      fabric.power_off(leaf);
      EXPECT_THAT(alarms(), ElementsAre(std::string("node.missing likely ") + leaf));
      EXPECT_EQ(first().causes.front(), Cause::Switch);
      EXPECT_THAT(words(), HasSubstr(fmt::format("spine4 port {}", std::stoi(leaf + 4))));
      EXPECT_THAT(words(), HasSubstr("gpu[007-012]"));
    }
  }
}

TEST_F(SimilarHosts, ADeadLeafOfTheOnlyGroupNeedsATrace) {
  fabric = RailFabric({.groups = 1});
  fabric.power_off("leaf03");
  EXPECT_THAT(alarms(), ElementsAre("node.missing likely leaf03"));
  fabric = RailFabric({.groups = 1});
  fabric.power_off("leaf08");
  EXPECT_THAT(alarms(), IsEmpty());
  more.now.observations = {listed_devices("gpu001", rails)};
  EXPECT_THAT(words(), HasSubstr("lack rail mlx5_11"));
}

TEST_F(SimilarHosts, ADeadLeafIsFoundOnOtherShapesOfFabric) {
  fabric = RailFabric({.rails_per_leaf = 2});
  fabric.power_off("leaf06");
  EXPECT_THAT(alarms(), ElementsAre("node.missing likely leaf06"));
  EXPECT_THAT(words(), HasSubstr("rails mlx5_4 and mlx5_5"));
  fabric = RailFabric({.devices = {"mlx5_0", "mlx5_1"}});
  fabric.power_off("leaf04");
  EXPECT_THAT(alarms(), ElementsAre("node.missing likely leaf04"));
  fabric = RailFabric();
  name_only_hosts();
  fabric.power_off("leaf11");
  EXPECT_THAT(alarms(), ElementsAre("node.missing likely leaf11"));
}

TEST_F(SimilarHosts, AGroupMayHaveNamesOfItsOwn) {
  fabric.describe_adapters([](const std::string& host, const std::string& device) {
    return fmt::format("{}-{} {}", static_cast<char>('a' + ((std::stoi(host.substr(3)) - 1) / 6)), host, device);
  });
  EXPECT_THAT(report().findings, IsEmpty());
  fabric.power_off("leaf24");
  EXPECT_THAT(alarms(), ElementsAre("node.missing likely leaf24"));
}

TEST_F(SimilarHosts, AListOfAdaptersShowsALostRail) {
  const auto listed_alarms = [&] {
    View list = fabric.scan();
    list.coverage = Coverage::Fragment;
    list.lists_all_adapters = true;
    std::erase_if(list.nodes, [](const NodeReading& node) { return node.identity.type == NodeType::Switch; });
    for (NodeReading& node : list.nodes) node.ports.clear();
    return told(Case{.now = {.views = {list}}});
  };
  EXPECT_THAT(listed_alarms(), IsEmpty());
  fabric.identity("gpu008 mlx5_4").description = factory;
  EXPECT_THAT(listed_alarms(), IsEmpty());
  fabric.unplug({"gpu008 mlx5_4"});
  EXPECT_THAT(listed_alarms(), ElementsAre("link.missing likely gpu008"));
}

TEST_F(SimilarHosts, ALostRailExplainsAJobsFailureOnThatRailAlone) {
  const auto alarms_with_failure_on = [&](const std::string& device) {
    more.now.observations = {listed_devices("gpu007", rails), gave_up("gpu007", "gpu008"), gave_up("gpu008", "gpu009")};
    for (Observation& message : std::span(more.now.observations).subspan(1)) message.fields.set("device", device);
    return alarms().size();
  };
  fabric.number_cards(rails);
  fabric.unplug({"gpu008 mlx5_4"});
  EXPECT_EQ(alarms_with_failure_on("mlx5_4"), 1);
  EXPECT_EQ(alarms_with_failure_on("mlx5_5"), 2);
  fabric.power_off("leaf11");
  EXPECT_EQ(alarms_with_failure_on("mlx5_4"), 1);
  EXPECT_EQ(alarms_with_failure_on("mlx5_5"), 2);
}

TEST_F(SimilarHosts, NearlyHalfOfAGroupMayBeMiscabledAlike) {
  fabric = RailFabric({.hosts_per_group = 12});
  for (int host = 1; host <= 5; ++host)
    fabric.swap_cables(fmt::format("gpu{:03} mlx5_4", host), fmt::format("gpu{:03} mlx5_5", host));
  EXPECT_THAT(first().hosts, ElementsAre("gpu001", "gpu002", "gpu003", "gpu004", "gpu005"));
}

TEST_F(SimilarHosts, APlanMayBeTheOneThatNumbersCards) {
  View plan = fabric.plan();
  for (NodeReading& node : plan.nodes) {
    const auto rail = std::ranges::find(rails, node.identity.device);
    if (rail != rails.end()) node.identity.device = fmt::format("HCA-{}", rail - rails.begin() + 1);
  }
  more.baseline.views = {plan};
  EXPECT_THAT(report().gaps, IsEmpty());
  fabric.swap_cables("gpu008 mlx5_4", "gpu008 mlx5_5");
  EXPECT_THAT(alarms(), ElementsAre(HasSubstr("cabling.moved certain")));
}

TEST_F(SimilarHosts, TwoDeadLeavesAreBothNamed) {
  fabric.power_off("leaf11");
  fabric.power_off("leaf13");
  EXPECT_THAT(first().suspects, ElementsAre(Field(&Suspect::name, "leaf11"), Field(&Suspect::name, "leaf13")));
  EXPECT_EQ(alarms().size(), 1);
}

TEST_F(SimilarHosts, AHungLeafExplainsItsSilentUplinks) {
  fabric.power_off("leaf11");
  for (int spine = 1; spine <= RailFabric::kSpines; ++spine) fabric.silence({fmt::format("spine{}", spine), 11});
  EXPECT_THAT(alarms(), ElementsAre("node.silent likely leaf11"));
}

TEST_F(SimilarHosts, ALeafThatAnswersIsNotCalledGone) {
  for (int port = 1; port <= 6; ++port) fabric.unplug({"leaf11", port});
  EXPECT_THAT(words(), HasSubstr("leaf11 has no link to any host"));
}

TEST_F(SimilarHosts, MoreEvidenceKeepsADeadLeafOneFinding) {
  const RailFabric sound = fabric;
  fabric.power_off("leaf11");
  const std::vector<Case> cases{{.before = {.views = {sound.scan()}}},
                                {.baseline = {.views = {sound.scan()}}},
                                {.baseline = {.views = {sound.plan()}}}};
  for (const Case& evidence : cases) {
    more = evidence;
    EXPECT_THAT(alarms(), ElementsAre("node.missing certain leaf11"));
  }
}

TEST_F(SimilarHosts, SwappedRailsSayWhichCablesToSwap) {
  for (const bool has_pattern : {true, false}) {
    fabric = RailFabric();
    if (!has_pattern) shuffle_ports(3);
    fabric.swap_cables("gpu008 mlx5_4", "gpu008 mlx5_5");
    EXPECT_THAT(alarms(), ElementsAre(HasSubstr("cabling.moved likely")));
    EXPECT_THAT(words(),
                HasSubstr(fmt::format("Swap the cables in leaf12 port {} and leaf11 port {}.",
                                      fabric.peer_of("gpu008 mlx5_4").port, fabric.peer_of("gpu008 mlx5_5").port)));
    EXPECT_THAT(words(), HasSubstr("PCI addresses"));
  }
}

TEST_F(SimilarHosts, RotatedRailsAreOneFinding) {
  for (std::size_t rail = 1; rail < rails.size(); ++rail) fabric.swap_cables("gpu008 mlx5_0", "gpu008 " + rails[rail]);
  EXPECT_THAT(alarms(), ElementsAre(HasSubstr("cabling.moved likely")));
  EXPECT_EQ(first().suspects.size(), 8);
  EXPECT_THAT(words(), HasSubstr("leaf16 port 2 to leaf09 port 2"));
}

TEST_F(SimilarHosts, OneCableMayBeInAnotherRailsOrGroupsLeaf) {
  for (const char* leaf : {"leaf12", "leaf03", "leaf21"}) {
    fabric.plug("gpu008 mlx5_4", {leaf, 20});
    EXPECT_THAT(alarms(), ElementsAre(fmt::format("cabling.moved likely {}/20", leaf)));
    EXPECT_THAT(words(), HasSubstr("belongs in leaf11 port 2"));
  }
  name_only_hosts();
  EXPECT_THAT(words(), HasSubstr("in leaf21 port 20 belongs in leaf11 port 2"));
}

TEST_F(SimilarHosts, CablesOfTwoHostsMayBeSwapped) {
  fabric.swap_cables("gpu008 mlx5_4", "gpu003 mlx5_4");
  EXPECT_THAT(words(), HasSubstr("Two cables of gpu003 and gpu008 are swapped"));
  EXPECT_EQ(alarms().size(), 1);
}

TEST_F(SimilarHosts, RailsThatShareALeafMayTradePorts) {
  fabric = RailFabric({.rails_per_leaf = 2});
  fabric.swap_cables("gpu008 mlx5_4", "gpu008 mlx5_5");
  EXPECT_THAT(report().findings, IsEmpty());
  fabric.swap_cables("gpu008 mlx5_4", "gpu008 mlx5_6");
  EXPECT_THAT(alarms(), ElementsAre(HasSubstr("cabling.moved likely")));
}

TEST_F(SimilarHosts, APlansDevicesAreLearntFromMostHosts) {
  more.baseline.views = {fabric.plan()};
  fabric.number_cards(rails);
  EXPECT_THAT(report().findings, IsEmpty());
  EXPECT_THAT(report().gaps, IsEmpty());
  fabric.swap_cables("gpu008 mlx5_4", "gpu008 mlx5_5");
  EXPECT_THAT(alarms(), ElementsAre(HasSubstr("cabling.moved certain")));
  fabric.swap_cables("gpu008 mlx5_4", "gpu008 mlx5_5");
  fabric.unplug({"gpu008 mlx5_4"});
  EXPECT_THAT(alarms(), ElementsAre(HasSubstr("link.missing certain")));
}

TEST_F(SimilarHosts, APlansDevicesAreAGapWhereNothingTellsThem) {
  const auto expect_gap = [&](const char* why) {
    EXPECT_THAT(report().gaps, ElementsAre(Field(&Gap::kind, GapKind::BaselineDevicesUnknown))) << why;
  };
  more.baseline.views = {fabric.plan()};
  name_only_hosts();
  expect_gap("descriptions name only hosts");
  fabric.describe_adapters([&](const std::string& /*host*/, const std::string& /*device*/) { return factory; });
  expect_gap("descriptions name nothing");
  fabric.number_cards(rails);
  for (int host = 1; host <= 18; ++host)
    fabric.swap_cables(fmt::format("gpu{:03} mlx5_4", host), fmt::format("gpu{:03} mlx5_5", host));
  expect_gap("all hosts are miscabled alike");
  fabric = RailFabric({.groups = 1, .hosts_per_group = 1});
  more.baseline.views = {fabric.plan()};
  fabric.number_cards(rails);
  expect_gap("there is one host");
}

TEST_F(SimilarHosts, TheHostsOwnOutputSettlesAPlanWhereDescriptionsSayNothing) {
  more.baseline.views = {fabric.plan()};
  fabric.describe_adapters([&](const std::string& /*host*/, const std::string& /*device*/) { return factory; });
  fabric.swap_cables("gpu008 mlx5_4", "gpu008 mlx5_5");
  for (int host = 1; host <= 7; ++host) more.now.views.push_back(fabric.seen_from(fmt::format("gpu{:03}", host)));
  EXPECT_THAT(report().gaps, ElementsAre(Field(&Gap::kind, GapKind::BaselineDevicesUnknown)));
  for (int host = 8; host <= 18; ++host) more.now.views.push_back(fabric.seen_from(fmt::format("gpu{:03}", host)));
  EXPECT_THAT(report().gaps, IsEmpty());
  EXPECT_THAT(alarms(), ElementsAre(HasSubstr("cabling.moved certain")));
}

TEST_F(SimilarHosts, ADeadLeafExplainsTheDownPortsThatItsHostsSee) {
  fabric.number_cards(rails);
  fabric.power_off("leaf11");
  for (int host = 1; host <= 18; ++host) more.now.views.push_back(fabric.seen_from(fmt::format("gpu{:03}", host)));
  EXPECT_THAT(alarms(), ElementsAre("node.missing likely leaf11"));
  EXPECT_THAT(words(), HasSubstr("rail mlx5_4"));
}

TEST_F(SimilarHosts, HalfOfTheUplinksIsAnAlarmAndOneFewerANote) {
  fabric.unplug({"leaf11", 41});
  EXPECT_THAT(report().findings, ElementsAre(Field(&Finding::severity, Severity::Info)));
  fabric.unplug({"leaf11", 43});
  EXPECT_THAT(alarms(), ElementsAre("cabling.uneven likely leaf11"));
  EXPECT_THAT(words(), HasSubstr("port 41 and port 43"));
  EXPECT_THAT(words(), HasSubstr("spine1 and spine3"));
  more.before.views = {RailFabric().scan()};
  EXPECT_THAT(alarms(), ElementsAre(HasSubstr("link.down")));
  more = {.baseline = {.views = {RailFabric().plan()}}};
  EXPECT_THAT(alarms(), ElementsAre(HasSubstr("link.missing certain")));
}

TEST_F(SimilarHosts, ALeafWithHalfOfTheHostsNeedsHalfOfTheUplinks) {
  for (const int port : {41, 42}) fabric.unplug({"leaf11", port});
  for (int host = 7; host <= 9; ++host) {
    for (const std::string& device : rails) fabric.unplug({fmt::format("gpu{:03} {}", host, device)});
  }
  EXPECT_THAT(alarms(), IsEmpty());
}

}  // namespace
}  // namespace ibwhy::test
