#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "join/card_numbers.hpp"
#include "join/cluster.hpp"
#include "support/rail_fabric.hpp"

namespace ibwhy::join {
namespace {

using test::listed_devices;
using test::RailFabric;
using test::RailShape;
using testing::ElementsAre;

// As the shell sorts the twelve devices of a host with eight rails.
std::vector<std::string> sorted_by_shell() {
  return {"mlx5_0", "mlx5_1", "mlx5_10", "mlx5_11", "mlx5_2", "mlx5_3",
          "mlx5_4", "mlx5_5", "mlx5_6",  "mlx5_7",  "mlx5_8", "mlx5_9"};
}

class Rails : public testing::Test {
 protected:
  Node joined(const std::string& name) {
    Evidence all = more;
    all.views.push_back(fabric.scan());
    const Cluster cluster(all, {});
    return cluster.node(cluster.nodes_with_guid(fabric.identity(name).guid).at(0));
  }
  std::string device_of(const std::string& name) { return joined(name).identity.device; }

  RailFabric fabric;
  Evidence more;
};

TEST_F(Rails, AreOnAdaptersAndLeavesAndNotOnOtherHosts) {
  fabric.plug("login1 mlx5_0", {"leaf03", 20});
  fabric.swap_cables("gpu002 mlx5_4", "gpu002 mlx5_5");
  EXPECT_EQ(joined("gpu002 mlx5_4").rail, "mlx5_4");
  EXPECT_EQ(joined("leaf03").rail, "mlx5_4");
  EXPECT_EQ(joined("login1 mlx5_0").rail, "");
  EXPECT_EQ(joined("spine1").rail, "");
}

TEST_F(Rails, MayShareALeaf) {
  fabric = RailFabric({.rails_per_leaf = 2});
  EXPECT_EQ(joined("leaf04").rail, "mlx5_10, mlx5_11");
}

TEST_F(Rails, AreAbsentWhereEachHostIsOnOneLeaf) {
  fabric = RailFabric({.hosts_per_group = 4, .rails_per_leaf = 8});
  EXPECT_EQ(joined("gpu002 mlx5_4").rail, "");
  EXPECT_EQ(joined("leaf01").rail, "");
}

TEST_F(Rails, GoByLabelsWhileDevicesAreUnknown) {
  fabric.number_cards(sorted_by_shell());
  EXPECT_EQ(joined("leaf03").rail, "HCA-7");
  EXPECT_EQ(device_of("gpu002 mlx5_4"), "");
}

TEST_F(Rails, LearnDevicesFromOneSimilarHostEvenIfItIsMiscabled) {
  fabric.number_cards(sorted_by_shell());
  fabric.swap_cables("gpu001 mlx5_4", "gpu001 mlx5_5");
  more.views = {fabric.seen_from("gpu001")};
  EXPECT_EQ(device_of("gpu009 mlx5_4"), "mlx5_4");
  EXPECT_EQ(joined("leaf03").rail, "mlx5_4");
}

TEST_F(Rails, LearnDevicesFromAJobsListInEitherOrderOfCounting) {
  std::vector<std::string> rails_by_letter = RailShape().devices;
  std::ranges::sort(rails_by_letter);
  more.observations = {listed_devices("gpu001", RailShape().devices)};
  for (const auto& counted : {sorted_by_shell(), RailShape().devices, rails_by_letter}) {
    fabric.number_cards(counted);
    for (const std::string& device : RailShape().devices) EXPECT_EQ(device_of("gpu009 " + device), device);
  }
}

TEST_F(Rails, TakeNoWordFromTheOneAdapterThatRanTheScan) {
  fabric.number_cards(RailShape().devices);
  fabric.identity("gpu001 mlx5_0").device = "rdma0";
  EXPECT_EQ(device_of("gpu009 mlx5_0"), "");
  more.observations = {listed_devices("gpu002", RailShape().devices)};
  EXPECT_EQ(device_of("gpu009 mlx5_4"), "mlx5_4");
}

TEST_F(Rails, LeaveDevicesOpenWhereNothingTellsTheOrdersApart) {
  fabric.number_cards(RailShape().devices);
  for (int leaf = 1; leaf <= 24; ++leaf) fabric.identity(fmt::format("leaf{:02}", leaf)).description = "";
  more.observations = {listed_devices("gpu001", RailShape().devices)};
  EXPECT_EQ(device_of("gpu009 mlx5_0"), "mlx5_0");
  EXPECT_EQ(device_of("gpu009 mlx5_4"), "");
}

TEST_F(Rails, LearnNothingFromAListOfSomeDevices) {
  fabric.number_cards(RailShape().devices);
  more.observations = {listed_devices("gpu001", {"mlx5_3", "mlx5_4"})};
  EXPECT_EQ(device_of("gpu001 mlx5_3"), "");
  EXPECT_EQ(device_of("gpu001 mlx5_0"), "");
}

TEST_F(Rails, LearnDevicesFromHostsWhoseDescriptionsHaveThem) {
  fabric.number_cards(sorted_by_shell());
  for (const std::string& device : RailShape().devices)
    fabric.identity("gpu001 " + device).description = "gpu001 " + device;
  EXPECT_EQ(device_of("gpu009 mlx5_10"), "mlx5_10");
}

TEST_F(Rails, LendALeafsDeviceToAdaptersWithNoLabelOnlyIfHostsAgree) {
  fabric.describe_adapters([](const std::string& host, const std::string& /*device*/) { return host; });
  fabric.swap_cables("gpu001 mlx5_4", "gpu001 mlx5_5");
  more.views = {fabric.seen_from("gpu001")};
  EXPECT_EQ(device_of("gpu005 mlx5_4"), "");
  more.views.push_back(fabric.seen_from("gpu002"));
  EXPECT_EQ(device_of("gpu005 mlx5_4"), "");
  more.views.push_back(fabric.seen_from("gpu003"));
  EXPECT_EQ(device_of("gpu005 mlx5_4"), "mlx5_4");
  EXPECT_TRUE(joined("gpu005 mlx5_4").is_device_assumed);
}

TEST_F(Rails, LendALeafsDeviceToAFactoryDescriptionUnlessItIsOneTooMany) {
  fabric.plug("login1 mlx5_0", {"leaf05", 20});
  for (const char* name : {"gpu002 mlx5_4", "login1 mlx5_0"})
    fabric.identity(name).description = "MT4129 ConnectX7   Mellanox Technologies";
  EXPECT_EQ(device_of("gpu002 mlx5_4"), "mlx5_4");
  EXPECT_EQ(device_of("login1 mlx5_0"), "");
}

TEST(CardNumbers, CountEthernetDevicesAndFusedPorts) {
  const DeviceList list = parse_device_list("[0]mlx5_0+mlx5_1:1/IB/SHARP [1]mlx5_2:1/RoCE [2]mlx5_4:1/IB [RO]");
  EXPECT_THAT(list.others, ElementsAre("mlx5_2"));
  EXPECT_THAT(possible_numberings(list, {1, 2, 5}),
              ElementsAre(CardNumbering{{1, "mlx5_0"}, {2, "mlx5_1"}, {5, "mlx5_4"}}));
  EXPECT_THAT(possible_numberings(list, {2, 3, 6}), ElementsAre());
}

TEST(CardNumbers, AreNotMatchedWithTheDevicesOfAnotherPlane) {
  EXPECT_THAT(possible_numberings({.infiniband = {"mlx5_2", "mlx5_3"}}, {1, 2}), ElementsAre());
}

}  // namespace
}  // namespace ibwhy::join
