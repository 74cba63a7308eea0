#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <utility>

#include "base/strings.hpp"
#include "diagnose/diagnose.hpp"
#include "support/worded.hpp"

namespace ibwhy::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// Four leaves with three hosts each on ports 1 to 3, and uplinks from ports 11 and 12 to two spines.
class Cabling : public ::testing::Test {
 protected:
  Cabling() {
    for (int leaf = 1; leaf <= 4; ++leaf) {
      const std::string name = fmt::format("leaf{}", leaf);
      for (int port = 1; port <= 3; ++port) plug(at(fmt::format("cn{}{}", leaf, port), 1), at(name, port));
      for (int spine = 1; spine <= 2; ++spine) plug(at(name, 10 + spine), at(fmt::format("spine{}", spine), leaf));
    }
    case_.baseline.views = {fabric_};
  }

  PortRef at(const std::string& name, int port) {
    const auto [place, is_new] = indexes_.try_emplace(name, fabric_.nodes.size());
    const bool is_host = name.starts_with("cn");
    if (is_new) {
      fabric_.nodes.push_back({.identity = {.type = is_host ? NodeType::Adapter : NodeType::Switch,
                                            .guid = Guid{0x1000 + 16 * fabric_.nodes.size()},
                                            .description = !is_host              ? "MF0;" + name + ":MQM8700/U1"
                                                           : contains(name, " ") ? name
                                                                                 : name + " mlx5_0"}});
    }
    return {place->second, port};
  }
  NodeIdentity& identity(const std::string& name) { return fabric_.nodes[at(name, 0).node].identity; }
  PortReading& port(PortRef where) { return fabric_.nodes[where.node].port(where.port); }

  void plug(PortRef one, PortRef other) {
    port(one).peer = other;
    port(other).peer = one;
  }
  PortRef unplug(PortRef end) {
    const PortRef far = port(end).peer.value();
    port(end).peer = port(far).peer = std::nullopt;
    return far;
  }
  // Returns the ports that led to it.
  std::vector<PortRef> cut_off(const std::string& name, bool keeps_link) {
    std::vector<PortRef> ends;
    for (int number = 1; number <= 12; ++number) {
      if (port(at(name, number)).peer) ends.push_back(unplug(at(name, number)));
    }
    for (const PortRef end : ends) port(end).status.is_silent = keeps_link;
    return ends;
  }

  // The same cables as a person would list them: names in capitals, and no GUIDs.
  View& use_plan() {
    View& plan = case_.baseline.views.front() = fabric_;
    plan.coverage = Coverage::Plan;
    for (const auto& [name, index] : indexes_) {
      plan.nodes[index].identity = {.description = name};
      std::ranges::transform(name, plan.nodes[index].identity.description.begin(), ::toupper);
    }
    return plan;
  }

  // What a walk from the first host finds.
  View walked() const {
    std::map<std::uint32_t, std::uint32_t> kept{{indexes_.at("cn11"), 0}};
    View view = fabric_;
    view.nodes = {fabric_.nodes[indexes_.at("cn11")]};
    for (std::size_t next = 0; next < view.nodes.size(); ++next) {
      for (std::size_t index = 0; index < view.nodes[next].ports.size(); ++index) {
        const std::optional<PortRef> peer = view.nodes[next].ports[index].peer;
        if (!peer) continue;
        if (kept.try_emplace(peer->node, view.nodes.size()).second) view.nodes.push_back(fabric_.nodes[peer->node]);
        view.nodes[next].ports[index].peer->node = kept.at(peer->node);
      }
    }
    for (FormerPeer& former : view.former_peers) former.behind.node = kept.at(former.behind.node);
    return view;
  }

  std::vector<std::string> findings() {
    static const knowledge::Catalog kCatalog = knowledge::Catalog::load();
    case_.now.views = {walked()};
    report_ = diagnose::diagnose(case_, settings_, kCatalog);
    std::vector<std::string> lines;
    lines.reserve(report_.findings.size());
    for (const Finding& finding : report_.findings) lines.push_back(finding.id + ": " + finding.title);
    return lines;
  }

  View fabric_{.source = "fabric", .tool = "ibnetdiscover", .coverage = Coverage::Subnet};
  std::map<std::string, std::uint32_t> indexes_;
  Case case_;
  Settings settings_;
  Report report_;
};

TEST_F(Cabling, AnUnchangedFabricAndNewCablesAreNoFinding) {
  EXPECT_THAT(findings(), IsEmpty());
  use_plan();
  plug(at("cn99", 1), at("leaf2", 7));
  EXPECT_THAT(findings(), IsEmpty());
  EXPECT_THAT(report_.gaps, IsEmpty());
}

TEST_F(Cabling, SaysWhereACableBelongs) {
  plug(unplug(at("leaf2", 3)), at("leaf3", 7));
  EXPECT_THAT(findings(), ElementsAre("cabling.moved: The cable in leaf3 port 7 belongs in leaf2 port 3"));
  EXPECT_EQ(report_.findings[0].next_steps.at(0).text, "Move the cable in leaf3 port 7 to leaf2 port 3.");
}

TEST_F(Cabling, ASwapIsOneFinding) {
  use_plan();
  const PortRef first = unplug(at("leaf2", 11));
  plug(at("leaf2", 11), unplug(at("leaf3", 11)));
  plug(at("leaf3", 11), first);
  EXPECT_THAT(findings(), ElementsAre("cabling.moved: The cables in spine1 port 2 and spine1 port 3 are swapped"));
  EXPECT_EQ(report_.findings[0].suspects.size(), 2U);
}

TEST_F(Cabling, AHostInAnUplinksPortIsMovedAndTheUplinkIsMissing) {
  unplug(at("leaf2", 11));
  plug(unplug(at("leaf2", 3)), at("leaf2", 11));
  EXPECT_THAT(findings(), ElementsAre(HasSubstr("leaf2 port 11 belongs in leaf2 port 3"), HasSubstr("link.missing")));
}

TEST_F(Cabling, AReplacedCardOrSwitchInTheRightPlaceIsNoFinding) {
  identity("cn21").guid = Guid{0x9001};
  identity("cn22") = {
      .type = NodeType::Adapter, .guid = Guid{0x9002}, .description = "MT4123 ConnectX6 Mellanox Technologies"};
  identity("leaf2") = {.type = NodeType::Switch, .guid = Guid{0x9003}, .description = "Quantum Mellanox Technologies"};
  std::swap(identity("cn31").guid, identity("cn41").guid);
  EXPECT_THAT(findings(), IsEmpty());
  use_plan();
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Cabling, ASwitchThatTwoSheetsNameIsOneSwitch) {
  View uplinks = use_plan();
  View hosts = uplinks;
  uplinks.source = "uplinks";
  const auto keep_ports = [](View& sheet, bool of_hosts) {
    for (NodeReading& node : sheet.nodes) {
      const auto is_host = [](const NodeReading& end) { return end.identity.description.starts_with("CN"); };
      if (!is_host(node)) node.identity.type = NodeType::Switch;
      std::erase_if(node.ports, [&](const PortReading& port) {
        return (is_host(node) || is_host(sheet.nodes[port.peer->node])) != of_hosts;
      });
    }
  };
  keep_ports(hosts, true);
  keep_ports(uplinks, false);
  case_.baseline.views = {hosts, uplinks};
  identity("leaf2").description = "Quantum Mellanox Technologies";
  EXPECT_THAT(findings(), IsEmpty());
  cut_off("spine2", false);
  EXPECT_THAT(findings(), ElementsAre(HasSubstr("SPINE2")));
}

TEST_F(Cabling, AnotherHostInItsPlaceIsNoReplacement) {
  unplug(at("leaf2", 1));
  plug(at("cn99", 1), at("leaf2", 1));
  EXPECT_THAT(findings(), ElementsAre("node.missing: Host cn21 is missing from the fabric"));
}

TEST_F(Cabling, APlanMaySpellNamesItsOwnWay) {
  View& plan = use_plan();
  plan.nodes[indexes_.at("leaf2")].identity.description = "Leaf-02.example.org";
  plan.nodes[indexes_.at("spine1")].identity.description = "CORE/L03/U1";
  identity("spine1").description = "MF0;core:MCS8500/L03/U1";
  plug(unplug(at("spine1", 2)), at("spine1", 9));
  EXPECT_THAT(findings(), ElementsAre(HasSubstr("core/L03 port 9 belongs in core/L03 port 2")));
}

TEST_F(Cabling, AHostThatShowsThroughAnotherAdapterLacksOnlyACable) {
  plug(at("cn21 mlx5_1", 1), at("leaf3", 7));
  case_.baseline.views = {fabric_};
  unplug(at("leaf3", 7));
  EXPECT_THAT(findings(), ElementsAre(HasSubstr("link.missing")));
  unplug(at("leaf2", 1));
  EXPECT_THAT(findings(), ElementsAre("node.missing: Host cn21 is missing from the fabric"));
}

TEST_F(Cabling, AnAbsenceFromAFragmentMeansNothing) {
  unplug(at("leaf2", 11));
  EXPECT_THAT(findings(), ElementsAre(HasSubstr("between leaf2 port 11 and spine1 port 2 is missing")));
  fabric_.coverage = Coverage::Fragment;
  cut_off("leaf3", false);
  EXPECT_THAT(findings(), IsEmpty());
  EXPECT_THAT(worded(report_.not_checked), Contains(HasSubstr("no input shows the whole fabric")));
}

TEST_F(Cabling, ALinkThatAnEarlierReadingHadIsReportedOnce) {
  case_.before = case_.baseline;
  port(unplug(at("leaf2", 11))).status.state = PortState::Down;
  EXPECT_THAT(findings(), ElementsAre(HasSubstr("link.down")));
}

TEST_F(Cabling, ADeadSwitchIsOneFindingWithItsHosts) {
  use_plan();
  settings_.expected_hosts = {"cn31", "cn11"};
  cut_off("leaf3", false);
  EXPECT_THAT(findings(), ElementsAre("node.missing: Switch LEAF3 is gone from the fabric"));
  EXPECT_THAT(report_.findings[0].hosts, ElementsAre("CN31", "CN32", "CN33"));
}

TEST_F(Cabling, AHungSwitchIsKnownFromABaselineAnEarlierReadingOrTheAdministrator) {
  const auto is_one_finding = ElementsAre("node.silent: Switch leaf3 has link and does not answer");
  const std::vector<PortRef> ends = cut_off("leaf3", true);
  EXPECT_THAT(findings(), is_one_finding);
  case_.before = std::exchange(case_.baseline, {});
  EXPECT_THAT(findings(), is_one_finding);
  case_.before = {};
  for (const PortRef end : {ends[3], ends[4]})
    fabric_.former_peers.push_back({.behind = end, .identity = identity("leaf3")});
  EXPECT_THAT(findings(), is_one_finding);
}

TEST_F(Cabling, OneSilentLinkToASwitchThatAnswersElsewhereIsTheLinksFault) {
  port(unplug(at("leaf3", 11))).status.is_silent = true;
  EXPECT_THAT(findings(), ElementsAre(HasSubstr("link.silent")));
}

TEST_F(Cabling, APlanOfAnotherFabricIsAGap) {
  for (NodeReading& node : use_plan().nodes) node.identity.description.insert(0, "x");
  EXPECT_THAT(findings(), IsEmpty());
  EXPECT_THAT(worded(report_.gaps), ElementsAre(HasSubstr("few or none of the 18 nodes")));
}

TEST_F(Cabling, ExpectedHostsNeedNoBaseline) {
  case_.baseline = {};
  settings_.expected_hosts = {"CN11.example.org", "cn77"};
  EXPECT_THAT(findings(), ElementsAre("node.missing: Host cn77 is missing from the fabric"));
  identity("cn12").description = "localhost HCA-1";
  findings();
  EXPECT_EQ(report_.findings.at(0).confidence, Confidence::Possible);
}

TEST_F(Cabling, WithNoBaselineALeafWithOneUplinkOfTwoIsAnAlarm) {
  case_.baseline = {};
  EXPECT_THAT(findings(), IsEmpty());
  unplug(at("leaf2", 11));
  EXPECT_THAT(findings(),
              ElementsAre("cabling.uneven: Switch leaf2 has 1 of the 2 uplinks that similar switches have"));
  EXPECT_TRUE(report_.findings[0].is_alarm());
}

}  // namespace
}  // namespace ibwhy::test
