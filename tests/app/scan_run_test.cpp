#include "app/scan_run.hpp"

#include <gmock/gmock.h>

#include <future>

#include "diagnose/diagnose.hpp"
#include "model/gap_kinds.hpp"
#include "support/fake_transport.hpp"
#include "support/worded.hpp"

namespace ibwhy::app {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class ScanRunTest : public testing::Test {
 protected:
  ScanRunTest() {
    for (fake::Node& node : fabric.nodes) node.name += node.is_switch() ? "" : " mlx5_0";
    for (fake::Node& node : other.nodes) node.guid += 0x100000;
    adapters.plug("mlx5_0", fabric, fabric.at("cn1"));
  }

  bool scan() {
    const os::Resolver resolver = [](const std::string& address) {
      return address == "192.0.2.8" ? std::optional<std::string>("cn8.example.org") : std::nullopt;
    };
    return scan_fabric(options, settings, {}, {adapters, resolver, "cn1", Moment{}}, evidence);
  }

  scan::LocalPort& plug_into_other_subnet(const std::string& device) {
    scan::LocalPort& port = adapters.plug(device, other, other.at("cn1"));
    port.guid = Guid{other.node("cn1").guid + 1};
    return port;
  }

  std::vector<std::string> switches_with_tables() const {
    std::vector<std::string> names;
    for (const NodeReading& node : evidence.views.at(0).nodes) {
      if (!node.table.empty()) names.push_back(node.identity.description);
    }
    return names;
  }

  fake::Fabric fabric = fake::fat_tree(4, 2, 3);
  fake::Fabric other = fake::fat_tree(2, 1, 2);
  fake::Adapters adapters;
  ScanOptions options;
  Settings settings;
  Evidence evidence;
};

TEST_F(ScanRunTest, ScansEachSubnetOnce) {
  adapters.plug("mlx5_1", fabric, fabric.at("cn7"));
  plug_into_other_subnet("mlx5_2");
  ASSERT_TRUE(scan());
  EXPECT_THAT(evidence.views, ElementsAre(testing::Field(&View::source, "scan from mlx5_0 port 1"),
                                          testing::Field(&View::source, "scan from mlx5_2 port 1")));
  EXPECT_EQ(evidence.views[1].nodes.size(), other.nodes.size());
  EXPECT_THAT(evidence.gaps, IsEmpty());
  EXPECT_THAT(switches_with_tables(), IsEmpty());
}

TEST_F(ScanRunTest, AnAdapterThatCannotBeReadIsAGap) {
  adapters.plug("mlx5_1", fabric, fabric.at("cn7")).layer = LinkLayer::Unknown;
  ASSERT_TRUE(scan());
  EXPECT_THAT(worded(evidence.gaps), ElementsAre(HasSubstr("mlx5_1 cannot be read")));
}

TEST_F(ScanRunTest, APortThatCannotSendSmpsIsAGap) {
  plug_into_other_subnet("mlx5_1").sends_smps = false;
  ASSERT_TRUE(scan());
  EXPECT_THAT(worded(evidence.gaps), ElementsAre(HasSubstr("`sudo rdma dev add smi_mlx5_1 type SMI parent mlx5_1`")));
}

TEST_F(ScanRunTest, APortThatCannotSendSmpsIsNoGapIfALaterPortReachesIt) {
  plug_into_other_subnet("mlx5_1").sends_smps = false;
  adapters.plug("mlx5_2", other, other.at("cn3"));
  ASSERT_TRUE(scan());
  EXPECT_THAT(evidence.gaps, IsEmpty());
}

TEST_F(ScanRunTest, APortThatCannotSendSmpsIsNoGapIfItIsVirtualDownEthernetOrNotAskedFor) {
  const auto plug_mute = [&](const std::string& device) -> scan::LocalPort& {
    scan::LocalPort& port = plug_into_other_subnet(device);
    port.sends_smps = false;
    return port;
  };
  plug_mute("mlx5_1").has_physical_function = true;
  plug_mute("mlx5_2").physical = PhysicalState::Polling;
  plug_mute("mlx5_3").layer = LinkLayer::Ethernet;
  ASSERT_TRUE(scan());
  plug_mute("mlx5_4");
  options.device = "mlx5_0";
  ASSERT_TRUE(scan());
  EXPECT_THAT(evidence.gaps, IsEmpty());
  EXPECT_THAT(worded(evidence.not_checked), testing::Not(testing::Contains(testing::ContainsRegex("mlx5_[1-4]"))));
}

TEST_F(ScanRunTest, APortThatMayHaveLinkIsAGap) {
  plug_into_other_subnet("mlx5_1").physical = PhysicalState::ErrorRecovery;
  plug_into_other_subnet("mlx5_2").physical = PhysicalState::Unknown;
  ASSERT_TRUE(scan());
  EXPECT_THAT(worded(evidence.gaps),
              ElementsAre(HasSubstr("mlx5_1 port 1 was recovering"), HasSubstr("mlx5_2 port 1 cannot be read")));
}

TEST_F(ScanRunTest, APlaneWithoutLinkIsAGap) {
  plug_into_other_subnet("mlx5_1").sends_smps = false;
  plug_into_other_subnet("smi0");
  plug_into_other_subnet("smi1").physical = PhysicalState::Polling;
  options.device = "mlx5_1";
  ASSERT_TRUE(scan());
  EXPECT_THAT(worded(evidence.gaps), ElementsAre(HasSubstr("smi1 port 1, a plane of mlx5_1, has no link")));
}

TEST_F(ScanRunTest, NvswitchAndOmniPathPortsAreListedAsNotChecked) {
  plug_into_other_subnet("mlx5_1").manages_nvswitches = true;
  plug_into_other_subnet("hfi1_0");
  ASSERT_TRUE(scan());
  EXPECT_EQ(evidence.views.size(), 1);
  EXPECT_THAT(evidence.gaps, IsEmpty());
  EXPECT_THAT(worded(evidence.not_checked),
              testing::IsSupersetOf({HasSubstr("NVSwitch management ports (mlx5_1 port 1"),
                                     HasSubstr("Omni-Path ports (hfi1_0 port 1")}));
}

TEST_F(ScanRunTest, AnNvswitchPortIsScannedFromOnlyByName) {
  adapters = {};
  plug_into_other_subnet("mlx5_1").manages_nvswitches = true;
  EXPECT_FALSE(scan());
  EXPECT_THAT(worded(std::exchange(evidence, {}).gaps), ElementsAre(HasSubstr("manage this machine's NVSwitches")));
  options.device = "mlx5_1";
  ASSERT_TRUE(scan());
  EXPECT_THAT(evidence.gaps, IsEmpty());
  EXPECT_THAT(worded(evidence.not_checked), testing::Not(testing::Contains(HasSubstr("NVSwitch"))));
}

TEST_F(ScanRunTest, ScansEachPlaneOfAnAdapterThroughItsManagementDevice) {
  std::vector planes(2, fake::fat_tree(2, 1, 2));
  for (std::size_t plane = 0; plane < planes.size(); ++plane) {
    for (fake::Node& node : planes[plane].nodes) node.guid += 0x100000 * (plane + 1);
    adapters.plug("smi" + std::to_string(plane), planes[plane], planes[plane].at("cn1")).guid = Guid{7};
  }
  scan::LocalPort& data = adapters.plug("mlx5_1", planes[0], planes[0].at("cn1"));
  data.guid = Guid{7};
  data.sends_smps = false;
  options.device = "mlx5_1";
  ASSERT_TRUE(scan());
  EXPECT_THAT(evidence.views, ElementsAre(testing::Field(&View::source, "scan from smi0 port 1"),
                                          testing::Field(&View::source, "scan from smi1 port 1")));
  EXPECT_THAT(evidence.gaps, IsEmpty());
  for (const View& view : evidence.views) {
    EXPECT_EQ(view.nodes.size(), planes[0].nodes.size());
    EXPECT_EQ(view.nodes.front().identity.device, "mlx5_1");
  }
}

TEST_F(ScanRunTest, AnInterruptionAtAnyPointRaisesNoAlarmAndRepairsNothing) {
  const auto catalog = knowledge::Catalog::load({});
  options.reads_routes = true;
  ASSERT_TRUE(scan());
  Case readings{.before = std::exchange(evidence, {})};
  // The same errors are on the fabric all along.
  for (NodeReading& node : readings.before.views.at(0).nodes) {
    if (node.identity.description == "leaf3") node.port(4).counters.set(Counter::SymbolErrors, 9000);
  }
  fabric.port("leaf3", 4).counters[Counter::SymbolErrors] = 9000;
  int interruptions = 0;
  for (int checks = 0;; checks += 7, ++interruptions) {
    int left = checks;
    readings.now = {};
    scan_fabric(options, settings, {.is_interrupted = [&] { return --left < 0; }}, {adapters, {}, "cn1", Moment{}},
                readings.now);
    if (readings.now.gaps.empty()) break;
    const Report report = diagnose::diagnose(readings, settings, catalog);
    EXPECT_EQ(report.verdict(), Verdict::Unknown) << checks;
    EXPECT_THAT(report.findings, testing::Each(testing::Field(&Finding::id, testing::Ne("fault.gone")))) << checks;
  }
  EXPECT_GT(interruptions, 10);
}

TEST_F(ScanRunTest, SaysOnceWhyNoPortOpens) {
  adapters.plug("mlx5_1", fabric, fabric.at("cn7"));
  adapters.refusal = make_gap<GapKind::UmadNeedsRoot>({}, "mlx5_0");
  EXPECT_FALSE(scan());
  EXPECT_THAT(worded(evidence.gaps), ElementsAre(HasSubstr("no permission")));
  EXPECT_THAT(evidence.views, IsEmpty());
}

TEST_F(ScanRunTest, ReadsTheRouteToAPeerThatIsLoggedByAddress) {
  evidence.observations.push_back({.kind = "completion.error",
                                   .symptom = "retry_exceeded",
                                   .fields = {{"host", "cn5"}, {"peer", "192.0.2.8"}, {"status", 12U}}});
  ASSERT_TRUE(scan());
  EXPECT_THAT(evidence.aliases, ElementsAre(HostAlias{"192.0.2.8", "cn8.example.org"}));
  EXPECT_THAT(switches_with_tables(), ElementsAre("spine1", "leaf2", "leaf3"));
}

TEST_F(ScanRunTest, ReadsTheRoutesAmongChosenHosts) {
  settings.only_hosts = {"cn4", "cn12:mlx5_0"};
  ASSERT_TRUE(scan());
  EXPECT_THAT(switches_with_tables(), ElementsAre("spine1", "leaf2", "leaf4"));
}

TEST(Resolver, LeavesALookupThatHangsBehind) {
  std::promise<void> release;
  const os::Resolver hanging = [released = release.get_future().share()](const std::string& address) {
    released.wait();
    return std::optional(address);
  };
  EXPECT_THAT(os::resolve_addresses({"192.0.2.1"}, hanging, 10ms), IsEmpty());
  release.set_value();
}

}  // namespace
}  // namespace ibwhy::app
