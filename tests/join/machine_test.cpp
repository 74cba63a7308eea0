#include <gtest/gtest.h>

#include "join/earlier.hpp"
#include "support/test_host.hpp"

namespace ibwhy::join {
namespace {

using ibwhy::test::TestHost;

std::vector<Role> roles_in(const View& host, const ExpectedPorts& expected = {}) {
  const Evidence evidence{.views = {host}};
  const Cluster cluster(evidence, {.expected_ports = expected});
  std::vector<Role> roles;
  for (const HostPort& port : cluster.machines().at(0).all_ports) roles.push_back(port.role);
  return roles;
}

TEST(Machine, EachPortHasARole) {
  using enum Role;
  TestHost host("oak1", 6);
  host.adapter(2).board = "MT_0000000223";
  host.use_ethernet(3, {1, Speed::EDR});
  host.adapter(4).is_virtual_function = true;
  host.card(5).manages_nvswitches = true;
  EXPECT_EQ(roles_in(host), (std::vector{Compute, Compute, Compute, Idle, Virtual, Management}));
  EXPECT_EQ(roles_in(host, {.count = 2}), (std::vector{Compute, Compute, Storage, Idle, Virtual, Management}));
  EXPECT_EQ(roles_in(host, {.names = {"mlx5_2"}}), (std::vector{Storage, Storage, Compute, Idle, Virtual, Management}));
}

TEST(Machine, EthernetPortsAreRailsWhereJobsRunOnThem) {
  TestHost host("oak1", 2);
  host.use_ethernet(0, {4, Speed::NDR});
  EXPECT_EQ(roles_in(host), (std::vector{Role::Storage, Role::Compute}));
  host.use_ethernet(1, {4, Speed::NDR});
  EXPECT_EQ(roles_in(host), (std::vector{Role::Compute, Role::Compute}));
}

TEST(Earlier, FindsACardByItsNameUnlessItsGuidShowsAnother) {
  const auto growth = [](Guid earlier_guid) {
    TestHost host("oak1", 1);
    host.nodes[0].port(1).counters.set(Counter::SymbolErrors, 30);
    const Evidence now{.views = {host}};
    host.nodes[0].port(1).counters.set(Counter::SymbolErrors, 10);
    host.adapter(0).guid = earlier_guid;
    const Evidence then{.views = {host}};
    const Cluster cluster(now, {});
    const Cluster before(then, {});
    const auto found = Earlier(cluster, before).growth(cluster.node(0).ports.at(0), Counter::SymbolErrors);
    return found ? std::optional(found->rise) : std::nullopt;
  };
  EXPECT_EQ(growth(TestHost("oak1", 1).adapter(0).guid), 20);
  EXPECT_EQ(growth(Guid{}), 20);
  EXPECT_EQ(growth(Guid{7}), std::nullopt);
}

}  // namespace
}  // namespace ibwhy::join
