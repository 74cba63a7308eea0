// Plans that spell names their own way, or say too little to show a moved cable.
#include <gmock/gmock.h>

#include "support/rail_test.hpp"
#include "support/worded.hpp"

namespace ibwhy::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class PlanSpelling : public RailTest {
 protected:
  struct End {
    std::string name;
    std::string device;
    int port = 0;
  };

  // The sound fabric's cables to hosts, with each end as `write` leaves it.
  template <typename Write>
  void plan(const Write& write) {
    fabric = sound;
    const View exact = sound.plan();
    View view{.source = "plan.csv", .coverage = Coverage::Plan};
    std::map<std::string, std::uint32_t> indexes;
    const auto add = [&](const End& end) {
      const auto [place, is_new] = indexes.try_emplace(end.name + "\n" + end.device, view.nodes.size());
      if (is_new) view.nodes.push_back({.identity = {.description = end.name, .device = end.device}});
      return PortRef{place->second, end.port};
    };
    for (const NodeReading& node : exact.nodes) {
      if (node.identity.device.empty()) continue;
      const PortRef peer = *node.ports.front().peer;
      End host{node.identity.description, node.identity.device};
      End leaf{exact.nodes[peer.node].identity.description, "", peer.port};
      write(host, leaf);
      const PortRef from = add(host);
      const PortRef to = add(leaf);
      view.nodes[from.node].port(from.port).peer = to;
    }
    more.baseline.views = {view};
  }

  void expect_only_a_swap_to_be_told() {
    EXPECT_THAT(alarms(), IsEmpty());
    EXPECT_THAT(worded(report().gaps), IsEmpty());
    EXPECT_THAT(worded(report().not_checked), Not(Contains(HasSubstr("switch ports"))));
    fabric.swap_cables("gpu002 mlx5_2", "gpu003 mlx5_2");
    EXPECT_THAT(alarms(), ElementsAre(HasSubstr("cabling.moved")));
  }

  const RailShape shape{.devices = {"mlx5_0", "mlx5_1", "mlx5_2", "mlx5_3", "mlx5_4", "mlx5_5", "mlx5_6", "mlx5_7"}};
  const RailFabric sound{shape};
};

TEST_F(PlanSpelling, RemarksAndSuffixesAreNoPartOfAName) {
  plan([](End& host, End& leaf) {
    host.name += "-ib";
    leaf.name += " (QM8700)";
  });
  expect_only_a_swap_to_be_told();
}

TEST_F(PlanSpelling, ANumberAfterASwitchsNameIsItsPort) {
  for (const char separator : {'-', '.', '_'}) {
    plan([&](End& /*host*/, End& leaf) { leaf.name += fmt::format("{}{}", separator, std::exchange(leaf.port, 0)); });
    expect_only_a_swap_to_be_told();
  }
}

TEST_F(PlanSpelling, AdaptersMayBeCountedAsPorts) {
  for (const int first : {0, 1}) {
    plan([&](End& host, End& /*leaf*/) {
      host.port = host.device.back() - '0' + first;
      host.device = host.port == 0 ? "0" : "";
    });
    expect_only_a_swap_to_be_told();
  }
}

TEST_F(PlanSpelling, OtherNamesForAllHostsAreAGap) {
  plan([](End& host, End& /*leaf*/) { host.name.replace(0, 3, "dgx"); });
  EXPECT_THAT(alarms(), IsEmpty());
  EXPECT_THAT(worded(report().gaps), ElementsAre(HasSubstr("\"dgx001\" is in the place of \"gpu001\"")));
}

TEST_F(PlanSpelling, OpenSwitchPortsAreAGapUnlessAllAre) {
  plan([](End& host, End& leaf) { leaf.port = host.name == "gpu002" ? 0 : leaf.port; });
  EXPECT_THAT(worded(report().gaps), ElementsAre(HasSubstr("port was not compared for 8 cables")));
  plan([](End& /*host*/, End& leaf) { leaf.port = 0; });
  EXPECT_THAT(worded(report().gaps), IsEmpty());
  EXPECT_THAT(worded(report().not_checked), Contains(HasSubstr("the switch ports of")));
}

}  // namespace
}  // namespace ibwhy::test
