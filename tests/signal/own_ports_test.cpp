#include <gmock/gmock.h>

#include <thread>

#include "app/own_registers.hpp"
#include "model/gap_kinds.hpp"
#include "support/signal_lab.hpp"
#include "support/worded.hpp"

namespace ibwhy::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// A host with eight adapters, each of which is one of the fake fabric's.
class OwnPorts : public testing::Test {
 protected:
  OwnPorts() {
    for (int index = 0; index < 8; ++index) {
      const fake::Node& node = fabric.nodes[index];
      const PortStatus status{.guid = Guid{node.guid + 1},
                              .lid = Lid{node.ports[1].lid},
                              .sm_lid = Lid{1},
                              .state = PortState::Active,
                              .physical = PhysicalState::LinkUp,
                              .layer = LinkLayer::InfiniBand,
                              .rate = {4, Speed::HDR}};
      host.nodes.push_back({.identity = {.type = NodeType::Adapter,
                                         .guid = Guid{node.guid},
                                         .device_id = 0x1021,
                                         .device = fmt::format("mlx5_{}", index),
                                         .pci = fmt::format("0000:{}0:00.0", index + 1)},
                            .ports = {{.number = 1, .status = status}}});
    }
  }

  std::unique_ptr<scan::Adapters> open() {
    auto adapters = std::make_unique<fake::Adapters>();
    for (std::uint32_t index = 0; index < 8; ++index) adapters->plug(fmt::format("mlx5_{}", index), fabric, {index, 1});
    adapters->refusal = refusal;
    return adapters;
  }

  Report check(const app::OpenAdapters& opener = {}, host::Deadline::duration time = 60s) {
    Case seen{.now = {.views = {host}}};
    app::read_own_registers(
        opener ? opener : [this] { return open(); }, std::chrono::steady_clock::now() + time, seen.now.views.front(),
        seen.now.not_checked);
    return diagnose::diagnose(seen, {}, SignalLab::catalog());
  }

  static std::size_t ports_read(const Report& report) {
    return report.checked.contains(Aspect::Signal) ? report.checked.at(Aspect::Signal) : 0;
  }

  fake::Fabric fabric = fake::with_registers(fake::fat_tree(2, 1, 4));
  View host{.source = "sysfs of gpu1", .coverage = Coverage::Host, .host = "gpu1", .is_live = true};
  std::optional<Gap> refusal;
};

TEST_F(OwnPorts, EveryPortsRatesAndModuleAreRead) {
  const Report report = check();
  EXPECT_EQ(findings_in(report), Lines{});
  EXPECT_EQ(std::tuple(ports_read(report), report.checked.at(Aspect::Module)), std::tuple(8, 8));
  EXPECT_THAT(worded(report.not_checked), IsEmpty());
}

TEST_F(OwnPorts, ABadRailIsNamedWithItsSerialNumber) {
  fake::set_rates(fake::phy_of(fabric.nodes[5], 1), 4e-5, 4e-9, 4e-10);
  const Report report = check();
  ASSERT_EQ(findings_in(report), Lines{"warning link.signal gpu1 mlx5_5/1"});
  EXPECT_EQ(report.findings[0].suspects[0].ends[0].serial, "cn6-1");
  EXPECT_THAT(report.findings[0].next_steps.at(1).command, HasSubstr("ibwhy host --interval"));
}

TEST_F(OwnPorts, WithoutRootTheyAreNotCheckedAndThatIsNoGap) {
  refusal = make_gap<GapKind::UmadNeedsRoot>({}, GapItem{"mlx5_0", 1});
  const Report report = check();
  EXPECT_EQ(report.verdict(), Verdict::Healthy);
  EXPECT_THAT(worded(report.not_checked), ElementsAre(HasSubstr("8 ports with FEC")));
}

TEST_F(OwnPorts, SilentFirmwareIsOneLine) {
  for (const int index : {2, 3}) fabric.nodes[index].registers.need_key = true;
  const Report report = check();
  EXPECT_EQ(std::tuple(report.verdict(), ports_read(report)), std::tuple(Verdict::Healthy, 6));
  EXPECT_THAT(worded(report.not_checked), testing::Contains(HasSubstr("gpu1 mlx5_2 port 1 and gpu1 mlx5_3 port 1")));
}

TEST_F(OwnPorts, ACardThatHangsOrIsAnotherMachinesIsNotAsked) {
  host.machine.hung_reads = {{.path = "/sys/x", .device = "mlx5_0", .pci = "0000:10:00.0"}};
  host.nodes[1].ports[0].status.guid = Guid{0x1234};
  EXPECT_EQ(ports_read(check()), 6);
}

TEST_F(OwnPorts, ADriverThatNeverReturnsIsLeftBehind) {
  const auto hang = [this] {
    std::this_thread::sleep_for(1h);
    return open();
  };
  EXPECT_THAT(worded(check(hang, 50ms).not_checked), testing::Contains(HasSubstr("silent or busy")));
}

}  // namespace
}  // namespace ibwhy::test
