#include <gmock/gmock.h>

#include "join/cluster.hpp"
#include "support/fat_tree.hpp"

namespace ibwhy::join {
namespace {

using ibwhy::test::FatTree;
using Names = std::vector<std::string>;

// The fabric has n11 to n64.
Names spelt(const Names& names, std::vector<HostAlias> aliases, const Names& authors = {}) {
  Evidence evidence{.views = {FatTree().view}, .aliases = std::move(aliases)};
  for (const std::string& author : authors) evidence.observations.push_back({.fields = {{"host", author}}});
  const Cluster cluster(evidence, {});
  Names spellings;
  for (const std::string& name : names) spellings.push_back(cluster.host_name(name));
  return spellings;
}

TEST(HostNames, AreSpeltAsTheFabricHasThem) {
  for (const std::string name : {"n21.cluster.local", "N21", "n21.ib.", "n21-ib0", "n21-mgmt.example.org", "n21-eth0",
                                 "n21_bond0", "n21ib", "mgmt-n21"}) {
    EXPECT_THAT(spelt({"192.0.2.5", name}, {{"192.0.2.5", name}}, {"N21.example.org"}), testing::Each("n21")) << name;
    EXPECT_EQ(spelt({name}, {}), Names{"n21"}) << name;
  }
}

TEST(HostNames, ReachTheFabricThroughAnyNameOfALine) {
  const std::vector<HostAlias> lines{{"192.0.2.5", "u7.rack1"},
                                     {"n21", "u7.rack1"},
                                     {"oak", "u7.rack1"},
                                     {"192.0.2.6", "u7.rack2"},
                                     {"n22", "u7.rack2"}};
  EXPECT_EQ(spelt({"192.0.2.5", "oak", "u7.rack1", "192.0.2.6"}, lines), (Names{"n21", "n21", "n21", "n22"}));
}

TEST(HostNames, OutsideTheFabricAreSpeltAsInTheLogElseShort) {
  const std::vector<HostAlias> line{{"192.0.2.5", "gpu4.example.org"}, {"gpu4", "gpu4.example.org"}};
  EXPECT_THAT(spelt({"192.0.2.5", "GPU4"}, line), testing::Each("gpu4"));
  EXPECT_THAT(spelt({"192.0.2.5", "gpu4"}, line, {"gpu4.site"}), testing::Each("gpu4.site"));
  EXPECT_EQ(spelt({"192.0.2.5"}, {{"192.0.2.5", "gpu4.example.org"}}, {"gpu4"}), Names{"gpu4"});
}

TEST(HostNames, MayHaveSeveralLinesAndSpellingsOfAnAddress) {
  const std::vector<HostAlias> lines{
      {"192.0.2.5", "n21-mgmt"}, {"192.0.2.5", "n21.example.org"}, {"2001:0DB8:0::5", "n21"}};
  EXPECT_THAT(spelt({"192.0.2.5", "::ffff:c000:205", "2001:db8::5%ib0"}, lines), testing::Each("n21"));
}

TEST(HostNames, InMessagesAreThoseOfTheirHosts) {
  Evidence evidence{.views = {FatTree().view}, .aliases = {{"192.0.2.5", "n22"}}};
  for (const std::string host : {"n21-mgmt", "192.0.2.5", "n23.example.org", "gateway", "localhost"})
    evidence.observations.push_back({.fields = {{"host", host}}});
  const Cluster cluster(evidence, {});
  Names hosts;
  for (const Observation* seen : cluster.observations()) hosts.push_back(seen->fields.text("host"));
  EXPECT_THAT(hosts, testing::UnorderedElementsAre("n21", "n22", "n23.example.org", "gateway", "localhost"));
}

TEST(HostNames, OfDifferentHostsStayApart) {
  const std::vector<HostAlias> twins{{"192.0.2.5", "gpu4.east"}, {"192.0.2.6", "gpu4.west"}};
  const Names apart{"gpu4.east", "gpu4.west"};
  EXPECT_EQ(spelt({"192.0.2.5", "192.0.2.6"}, twins), apart);
  EXPECT_EQ(spelt({"192.0.2.5", "192.0.2.6"}, twins, apart), apart);

  EXPECT_EQ(spelt({"mgmt-n21"}, {}, {"mgmt-n21"}), Names{"mgmt-n21"});

  const Names names{"n21", "n22", "login", "n21-b", "ufm-mgmt", "192.0.2.9"};
  EXPECT_EQ(spelt(names, {{"n22", "n21"}, {"login", "n11"}, {"login", "n12"}}), names);
}

}  // namespace
}  // namespace ibwhy::join
