// Rails in the map, in the table below it, and in lists.
#include <gmock/gmock.h>

#include "report/fabric_map.hpp"
#include "support/sample_report.hpp"

namespace ibwhy::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

constexpr int kHostsInGroup = 6;
constexpr int kRailCount = 8;
constexpr int kUnplugged = -1;

// Hosts gpu1... with rails r0 to r7. `leaf_of(host, rail, usual)` gives the number of each adapter's leaf, from 0.
Topology wired_by_rail(int groups, const std::function<int(int, int, int)>& leaf_of = {}) {
  Topology topology;
  std::map<int, std::uint32_t> leaves;
  const auto add = [&](const std::string& name, const std::string& host, int rail) {
    const NodeIdentity identity{.type = host.empty() ? NodeType::Switch : NodeType::Adapter,
                                .guid = {0x1000 + topology.nodes.size()},
                                .host = host};
    topology.nodes.push_back(
        {.identity = identity, .name = name, .tier = host.empty() ? 1 : 0, .rail = fmt::format("r{}", rail)});
    return static_cast<std::uint32_t>(topology.nodes.size() - 1);
  };
  for (int host = 1; host <= groups * kHostsInGroup; ++host) {
    for (int rail = 0; rail < kRailCount; ++rail) {
      const int usual = (host - 1) / kHostsInGroup * kRailCount + rail;
      const int leaf = leaf_of ? leaf_of(host, rail, usual) : usual;
      if (leaf == kUnplugged) continue;
      if (!leaves.contains(leaf)) leaves[leaf] = add(fmt::format("leaf{}", leaf), "", leaf % kRailCount);
      const std::string name = fmt::format("gpu{}", host);
      topology.links.push_back({.lower = {add(name, name, rail), 1}, .upper = {leaves[leaf], host}});
    }
  }
  return topology;
}

// From left to right.
std::vector<std::string> captions_in_row(const Report& report, int row) {
  std::map<double, std::string> by_place;
  for (const report::FabricMap::Box& box : report::map_fabric(report).boxes) {
    if (box.row != row) continue;
    by_place[box.x] = box.label + (box.rail.empty() ? "" : " " + box.rail) + (box.note.empty() ? "" : ", " + box.note) +
                      (box.alarm == 0 ? "" : " !");
  }
  std::vector<std::string> captions;
  captions.reserve(by_place.size());
  for (const auto& [place, caption] : by_place) captions.push_back(caption);
  return captions;
}

Finding alarm_about(const Suspect& suspect, const std::vector<std::string>& hosts) {
  return {.id = "any", .severity = Severity::Warning, .suspects = {suspect}, .hosts = hosts};
}

TEST(RailMap, PutsEachGroupOfHostsBelowItsLeaves) {
  const Report report{.topology = wired_by_rail(2)};
  const std::vector<std::string> leaves = captions_in_row(report, 1);
  ASSERT_EQ(leaves.size(), 16);
  EXPECT_EQ(leaves[7] + " | " + leaves[8], "leaf7 r7 | leaf8 r0");
  EXPECT_THAT(captions_in_row(report, 0), ElementsAre("gpu[1-6], 6 hosts", "gpu[7-12], 6 hosts"));
  EXPECT_THAT(rendered("html", report), Not(HasSubstr("<li class=\"absent")));
}

TEST(RailMap, JoinsNoGroupsForAStrayCable) {
  const auto strays = [](int host, int rail, int usual) { return host == 2 && rail == 3 ? 11 : usual; };
  Report report{.findings = {noisy_cable()}, .topology = wired_by_rail(2, strays)};
  report.topology.links[kRailCount + 3].findings = {0};
  EXPECT_THAT(captions_in_row(report, 0), ElementsAre("gpu[1,3-6], 5 hosts", "gpu2", "gpu[7-12], 6 hosts"));
  const std::string page = rendered("html", report);
  EXPECT_THAT(page, HasSubstr("<code>leaf3</code><small>5 of 6 hosts</small>"));
  EXPECT_THAT(page, HasSubstr("<code>leaf11</code><small>port 2</small><small>others: leaf3</small>"));
}

TEST(RailMap, CountsAnAdapterWithAnUnusualNameForItsLeafsRail) {
  Report report{.topology = wired_by_rail(1)};
  report.topology.nodes[report.topology.links[3].lower.node].rail.clear();
  EXPECT_THAT(captions_in_row(report, 0), ElementsAre("gpu[1-6], 6 hosts"));
  EXPECT_THAT(rendered("html", report), Not(HasSubstr("5 of 6")));
}

TEST(RailMap, NamesOnlyTheLeavesOfTheSuspectGroupAmongMany) {
  Report report{.findings = {noisy_cable()}, .topology = wired_by_rail(40)};
  report.topology.links[20UL * kHostsInGroup * kRailCount].findings = {0};
  const std::vector<std::string> leaves = captions_in_row(report, 1);
  EXPECT_THAT(leaves, ::testing::IsSupersetOf({"leaf160 r0", "leaf167 r7", "80, switches"}));
  EXPECT_EQ(leaves.size(), 8 + 4);
  EXPECT_THAT(rendered("html", report), HasSubstr("<summary>39 other groups"));
}

TEST(RailMap, MarksAHostThatLacksARail) {
  const auto unplugs = [](int host, int rail, int usual) { return host == 9 && rail == 5 ? kUnplugged : usual; };
  const Report report{.findings = {alarm_about({.type = SuspectType::Adapter, .host = "gpu9"}, {"gpu9"})},
                      .topology = wired_by_rail(2, unplugs)};
  EXPECT_THAT(captions_in_row(report, 0), ::testing::Contains("gpu9, lacks r5 !"));
  EXPECT_THAT(rendered("html", report), HasSubstr("<li class=\"absent odd warning\"><i>r5</i>"));
}

TEST(RailMap, KeepsThePlaceOfADeadLeaf) {
  const auto kills = [](int /*host*/, int /*rail*/, int usual) { return usual == 18 ? kUnplugged : usual; };
  const Report report{.findings = {alarm_about({.type = SuspectType::Switch}, {"gpu13", "gpu14"})},
                      .topology = wired_by_rail(4, kills)};
  EXPECT_THAT(captions_in_row(report, 1),
              ElementsAre("8, switches", "8, switches", "leaf16 r0", "leaf17 r1", "none r2 !", "leaf19 r3", "leaf20 r4",
                          "leaf21 r5", "leaf22 r6", "leaf23 r7", "8, switches"));
}

TEST(RailMap, TakesAGroupWithHalfTheRailsForAnotherKind) {
  const auto halves = [](int host, int rail, int usual) { return host > 6 && rail > 3 ? kUnplugged : usual; };
  const std::vector<report::RailGroup> groups = report::group_by_rails({.topology = wired_by_rail(2, halves)});
  ASSERT_EQ(groups.size(), 2);
  EXPECT_THAT(groups[1].rails, ElementsAre("r0", "r1", "r2", "r3"));
  EXPECT_THAT(groups[1].absent.rails, IsEmpty());
}

TEST(RailMap, TakesARailsNameForText) {
  Report report{.topology = wired_by_rail(1)};
  for (Topology::Node& node : report.topology.nodes) {
    node.rail += "<u>";
    node.name += "<u>";
    if (node.tier == 0) node.identity.host += "<u>";
  }
  EXPECT_THAT(rendered("html", report), ::testing::AllOf(HasSubstr("r0&lt;u&gt;"), Not(HasSubstr("<u>"))));
}

TEST(RailMap, IsLeftOutWithNoRails) {
  EXPECT_THAT(rendered("html", {.topology = FatTree(1, 4, 2, 4).topology}), Not(HasSubstr("id=\"rails\"")));
}

TEST(RailLists, EndWithTheRail) {
  for (const auto what : {report::Inventory::Hosts, report::Inventory::Switches}) {
    std::ostringstream out;
    report::render_inventory(wired_by_rail(1), what, report::InventoryFormat::Csv, out);
    EXPECT_THAT(out.str(), ::testing::AllOf(HasSubstr(",rail\n"), HasSubstr(",r7\n")));
  }
}

}  // namespace
}  // namespace ibwhy::test
