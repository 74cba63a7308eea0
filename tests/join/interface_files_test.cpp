// Which machine gets a file that shows only network interfaces.
#include <gmock/gmock.h>

#include "join/cluster.hpp"

namespace ibwhy::test {
namespace {

View adapter_in(const std::string& file, const std::string& host = "") {
  View view{.source = file, .tool = "show_gids", .coverage = Coverage::Host, .host = host};
  view.nodes.push_back({.identity = {.type = NodeType::Adapter, .host = host, .device = "mlx5_0"}});
  view.nodes.back().port(1).status.layer = LinkLayer::Ethernet;
  return view;
}

View interface_in(const std::string& file) {
  View view{.source = file, .tool = "ip addr", .coverage = Coverage::Host};
  view.machine.interfaces.push_back({.name = "eth2"});
  return view;
}

// For each view, its host's name, or the file that stands for the host. Neither if it is the only one.
std::vector<std::string> hosts_of_views(std::vector<View> views) {
  const Evidence evidence{.views = std::move(views)};
  const join::Cluster cluster(evidence, Settings{});
  std::vector<std::string> hosts;
  hosts.reserve(evidence.views.size());
  for (const View& view : evidence.views) hosts.push_back(cluster.host_of(view).name + cluster.host_of(view).file);
  return hosts;
}

using testing::ElementsAre;

TEST(InterfaceFiles, DoNotSplitOneHost) {
  EXPECT_THAT(hosts_of_views({adapter_in("sos/infiniband/gids"), interface_in("sos/net/ip_address"),
                              interface_in("sos/net/ip_-d_address")}),
              ElementsAre("", "", ""));
}

TEST(InterfaceFiles, GoWithTheHostInTheirFolderOrWithTheirName) {
  EXPECT_THAT(hosts_of_views({adapter_in("a/ib/gids"), adapter_in("b/ib/gids"), interface_in("b/net/ip")}),
              ElementsAre("a/ib/gids", "b/ib/gids", "b/ib/gids"));
  EXPECT_THAT(hosts_of_views({adapter_in("elm1.gids"), adapter_in("elm2.gids"), interface_in("ip-addr-elm2.txt")}),
              ElementsAre("elm1.gids", "elm2.gids", "elm2.gids"));
  EXPECT_THAT(hosts_of_views({adapter_in("all", "elm1"), interface_in("elm1.ip")}), ElementsAre("elm1", "elm1"));
}

TEST(InterfaceFiles, OfAnotherHostStayApart) {
  EXPECT_THAT(hosts_of_views({adapter_in("elm1.gids"), interface_in("elm1.ip"), interface_in("elm2.ip")}),
              ElementsAre("", "", "elm2.ip"));
  EXPECT_THAT(hosts_of_views({adapter_in("gids"), interface_in("elm1.ip"), interface_in("elm2.ip")}),
              ElementsAre("", "elm1.ip", "elm2.ip"));
  EXPECT_THAT(hosts_of_views({adapter_in("a"), adapter_in("b"), interface_in("c")}), ElementsAre("a", "b", "c"));
}

}  // namespace
}  // namespace ibwhy::test
