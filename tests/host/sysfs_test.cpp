#include "host/sysfs.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include "host/live.hpp"
#include "input/disk_tree.hpp"
#include "input/memory_tree.hpp"
#include "support/fake_sysfs.hpp"
#include "support/worded.hpp"

namespace ibwhy::host {
namespace {

using test::FakeCard;
using test::FakeSysfs;

constexpr double kAmpleSeconds = 60;
constexpr double kShortSeconds = 2;

Evidence read_live(const FakeSysfs& sysfs, double seconds = kAmpleSeconds, std::vector<std::string> excluded = {}) {
  Evidence evidence;
  read_live_machine({.root = sysfs.path(), .seconds = seconds, .excluded = std::move(excluded)}, evidence);
  return evidence;
}

View view_of(const FakeSysfs& sysfs) { return read_live(sysfs).views.at(0); }

TEST(Sysfs, ReadsACardItsPortAndItsBridge) {
  const FakeSysfs sysfs;
  sysfs.add_card(1);
  sysfs.add_function("sys/devices/pci0000:70/0000:70:00.0", "0x10de", "0x2330", "0x030200");  // a GPU

  const View view = view_of(sysfs);
  EXPECT_TRUE(view.is_live);
  EXPECT_EQ(view.host, "birch3");
  ASSERT_EQ(view.nodes.size(), 1U);
  EXPECT_EQ(view.nodes[0].identity.pci, "0000:11:00.0");
  EXPECT_EQ(view.nodes[0].identity.guid, Guid{0xaa00000000000001});
  const PortReading& port = view.nodes[0].ports.at(0);
  EXPECT_EQ(port.status.state, PortState::Active);
  EXPECT_EQ(port.status.rate, (Rate{4, Speed::NDR}));
  EXPECT_EQ(port.status.lid, Lid{0x21});
  EXPECT_EQ(port.status.guid, Guid{0xaa00000000000011});
  EXPECT_EQ(port.counters.get(Counter::SymbolErrors), 7U);
  ASSERT_EQ(view.machine.pci.size(), 2U);
  EXPECT_EQ(view.machine.pci[0].driver, "mlx5_core");
  EXPECT_EQ(view.machine.pci[0].link, (PciLink{32, 16}));
  EXPECT_EQ(view.machine.pci[0].parent, view.machine.pci[1].address);
  EXPECT_TRUE(view.machine.pci[1].is_bridge);
}

TEST(Sysfs, ASavedCopyReadsAsTheLiveTreeDoes) {
  const FakeSysfs sysfs;
  sysfs.add_card(1);
  sysfs.add_card(2);
  Evidence saved;
  read_saved_tree(input::DiskTree(sysfs.path()), "copy", saved);

  EXPECT_FALSE(saved.views.at(0).is_live);
  EXPECT_EQ(saved.views[0].nodes, view_of(sysfs).nodes);
  EXPECT_FALSE(std::exchange(saved.views[0].machine.has_checked_access, true));
  EXPECT_EQ(saved.views[0].machine, view_of(sysfs).machine);
}

TEST(Sysfs, ACopyWithoutLinksSaysNothingOfDrivers) {
  input::MemoryTree tree;
  tree.add_file("sys/class/infiniband/mlx4_0/ports/1/state", "1: DOWN");
  tree.add_file("sys/class/infiniband/mlx4_0/device/uevent", "PCI_ID=15B3:1003\nPCI_SLOT_NAME=0000:06:00.0\n");
  tree.add_file("sys/bus/pci/devices/0000:07:00.0/class", "0x0c0600");
  Evidence evidence;
  read_saved_tree(tree, "copy", evidence);

  const View& view = evidence.views.at(0);
  EXPECT_EQ(view.nodes.at(0).identity.pci, "0000:06:00.0");
  EXPECT_EQ(view.machine.pci.at(1).driver, std::nullopt);
  EXPECT_TRUE(evidence.gaps.empty());
}

TEST(Sysfs, ReadsProc) {
  const FakeSysfs sysfs;
  sysfs.add_card(1);
  sysfs.put("proc/sys/kernel/hostname", "alder9.example.org");
  sysfs.put("proc/sys/kernel/random/boot_id", "6f1c");
  sysfs.put("proc/uptime", "8123.55 60211.10");
  sysfs.put("proc/self/limits", "Max open files  1024  4096  files\nMax locked memory  65536  unlimited  bytes");

  const View view = view_of(sysfs);
  EXPECT_EQ(view.nodes.at(0).identity.host, "alder9.example.org");
  EXPECT_EQ(view.machine.boot_id, "6f1c");
  EXPECT_EQ(view.machine.uptime_seconds, 8123);
  EXPECT_EQ(view.machine.memlock_bytes, 65536U);
}

TEST(Sysfs, ReadsWhatOlderKernelsPrint) {
  const FakeSysfs sysfs;
  const FakeCard card = sysfs.add_card(1);
  sysfs.put(card.port + "/rate", "10 Gb/sec (4X)");
  sysfs.put(card.port + "/counters/symbol_error", "N/A (no PMA)");
  sysfs.put(card.function + "/current_link_speed", "8 GT/s");
  sysfs.put(card.function + "/max_link_speed", "Unknown speed");
  sysfs.put(card.function + "/aer_dev_correctable", "Receiver Error 12\nBad TLP 0\nTOTAL_ERR_COR 11");

  const View view = view_of(sysfs);
  EXPECT_EQ(view.nodes.at(0).ports.at(0).status.rate, (Rate{4, Speed::SDR}));
  EXPECT_EQ(view.nodes[0].ports[0].counters.get(Counter::SymbolErrors), std::nullopt);
  EXPECT_EQ(view.machine.pci.at(0).link.gigatransfers, 8);
  EXPECT_EQ(view.machine.pci[0].best_link.gigatransfers, 0);
  EXPECT_EQ(view.machine.pci[0].errors.correctable,
            (std::map<std::string, std::uint64_t>{{"Receiver Error", 12}, {"TOTAL", 11}}));
}

TEST(Sysfs, DoesNotQueryACardThatLeftTheBus) {
  const FakeSysfs sysfs;
  const FakeCard card = sysfs.add_card(1);
  sysfs.write(card.function + "/config", std::string(64, '\xff'));
  sysfs.make_hang(card.port + "/state");

  const View view = view_of(sysfs);
  EXPECT_TRUE(view.machine.pci.at(0).reads_all_ones);
  EXPECT_TRUE(view.machine.hung_reads.empty());
}

TEST(Sysfs, AVirtualFunctionHasNotLeftTheBus) {
  const FakeSysfs sysfs;
  const FakeCard card = sysfs.add_card(1);
  const std::string function = card.bridge + "/0000:11:01.2";
  sysfs.add_function(function, "0x15b3", "0x101e", "0x020700");
  sysfs.write(function + "/config", std::string(4, '\xff') + std::string(60, '\0'));
  sysfs.link(function + "/physfn", card.function);

  const View view = view_of(sysfs);
  EXPECT_TRUE(view.machine.pci.at(1).is_virtual_function);
  EXPECT_FALSE(view.machine.pci[1].reads_all_ones);
}

TEST(Sysfs, FindsACardWithNoDriver) {
  const FakeSysfs sysfs;
  const FakeCard card = sysfs.add_card(1);
  for (const std::string& path : {card.function + "/driver", card.device, std::string("sys/class/infiniband")})
    sysfs.remove(path);

  EXPECT_EQ(view_of(sysfs).machine.pci.at(0).driver, "");
}

TEST(Sysfs, NoAdapterIsAGapThatSaysSo) {
  const FakeSysfs sysfs;
  EXPECT_NE(worded(read_live(sysfs).gaps).at(0).find("no InfiniBand or RDMA adapter"), std::string::npos);
}

TEST(Sysfs, AStateThatFailsToReadIsAGapAndAnAbsentOneIsNot) {
  const FakeSysfs sysfs;
  const FakeCard card = sysfs.add_card(1);
  sysfs.remove(card.port + "/state");
  EXPECT_TRUE(read_live(sysfs).gaps.empty());
  sysfs.put(card.port + "/state/file", "a folder opens, and fails to read");
  EXPECT_NE(worded(read_live(sysfs).gaps).at(0).find("mlx5_1 port 1"), std::string::npos);
}

TEST(Sysfs, HungCardsHideNoOther) {
  const FakeSysfs sysfs;
  sysfs.make_hang(sysfs.add_card(1).function + "/config");
  sysfs.make_hang(sysfs.add_card(2).port + "/rate");
  sysfs.add_card(3);

  const Evidence evidence = read_live(sysfs, kShortSeconds);
  const View& view = evidence.views.at(0);
  ASSERT_EQ(view.machine.hung_reads.size(), 2U);
  EXPECT_EQ(view.machine.hung_reads[0].pci, "0000:11:00.0");
  EXPECT_EQ(view.machine.hung_reads[1],
            (HungRead{"/sys/class/infiniband/mlx5_2/ports/1/rate", "mlx5_2", "0000:21:00.0"}));
  EXPECT_EQ(view.nodes.at(1).ports.at(0).status.state, PortState::Active);  // read before the hang
  EXPECT_EQ(view.nodes.at(2).ports.at(0).counters.get(Counter::SymbolErrors), 7U);
  EXPECT_TRUE(evidence.gaps.empty());
}

// A second function of the card, with a device of its own.
FakeCard add_second_function(const FakeSysfs& sysfs, const FakeCard& first) {
  FakeCard second = first;
  second.function.back() = '1';
  second.device = second.function + "/infiniband/mlx5_9";
  second.port = second.device + "/ports/1";
  sysfs.add_function(second.function, "0x15b3", "0x1021", "0x020700");
  sysfs.link(second.device + "/device", second.function);
  sysfs.link("sys/class/infiniband/mlx5_9", second.device);
  sysfs.put(second.port + "/state", "4: ACTIVE");
  return second;
}

TEST(Sysfs, AnEthernetPortIsReadLastAndItsHangIsMarked) {
  const FakeSysfs sysfs;
  const FakeCard ethernet = sysfs.add_card(1);
  add_second_function(sysfs, ethernet);
  sysfs.put(ethernet.port + "/link_layer", "Ethernet");
  sysfs.make_hang(ethernet.port + "/state");

  const View view = read_live(sysfs, kShortSeconds).views.at(0);
  EXPECT_TRUE(view.machine.hung_reads.at(0).is_of_ethernet_port);
  EXPECT_EQ(view.nodes.at(1).ports.at(0).status.state, PortState::Active);
}

TEST(Sysfs, ReadsNoCounterOfTheCardThatManagesNvswitches) {
  const FakeSysfs sysfs;
  const FakeCard card = sysfs.add_card(1);
  const FakeCard second = add_second_function(sysfs, card);
  const auto has_counters = [&] { return !view_of(sysfs).nodes.at(0).ports.at(0).counters.empty(); };
  sysfs.put(second.function + "/vpd", "V0 PCIeGen5");
  EXPECT_TRUE(has_counters());
  sysfs.put(second.function + "/vpd", "VA MLX:MN=MLNX:SMDL=SW_MNG");
  EXPECT_FALSE(has_counters());
  sysfs.remove(second.function + "/vpd");
  sysfs.put(card.device + "/board_id", "MT_0000001121");
  EXPECT_FALSE(has_counters());
  EXPECT_TRUE(view_of(sysfs).machine.pci.at(1).manages_nvswitches);
}

TEST(Sysfs, OnlyTheMachinesOwnRootIsExemptFromMemlock) {
  const FakeSysfs sysfs;
  const auto is_exempt = [&] { return view_of(sysfs).machine.is_exempt_from_memlock; };
  sysfs.put("proc/self/status", "Uid:\t0\t0\t0\t0\nCapEff:\t00000000a80425fb");  // Docker's default
  EXPECT_FALSE(is_exempt());
  sysfs.put("proc/self/status", "Uid:\t0\t0\t0\t0\nCapEff:\t000001ffffffffff");
  sysfs.put("proc/self/uid_map", "         0          0 4294967295");
  EXPECT_TRUE(is_exempt());
  sysfs.put("proc/self/uid_map", "         0       1000          1");
  EXPECT_FALSE(is_exempt());
}

TEST(Sysfs, ANodeImageBuiltWithDockerIsNoContainer) {
  const FakeSysfs sysfs;
  sysfs.put(".dockerenv", "");
  sysfs.put("proc/self/mountinfo", "22 1 0:20 / / rw - tmpfs tmpfs rw");
  EXPECT_FALSE(view_of(sysfs).machine.is_container);
  sysfs.put("proc/self/mountinfo",
            "90 80 8:1 /var/lib/docker/containers/1/hostname /etc/hostname rw - ext4 /dev/sda1 rw");
  EXPECT_TRUE(view_of(sysfs).machine.is_container);
}

TEST(Sysfs, FindsWhatKeepsProgramsFromADeviceFile) {
  using Obstacles = std::vector<Obstacle>;
  const FakeSysfs sysfs;
  for (const int index : {0, 1})
    sysfs.put(fmt::format("{}/infiniband_verbs/uverbs{}/ibdev", sysfs.add_card(index).function, index),
              fmt::format("mlx5_{}", index));
  const auto obstacles = [&] { return view_of(sysfs).machine.obstacles; };
  sysfs.put("dev/mapper/control", "");
  EXPECT_EQ(obstacles(), Obstacles{}) << "a copy with little of dev";
  sysfs.put("dev/infiniband/umad0", "");
  EXPECT_EQ(obstacles(), (Obstacles{{Obstacle::Kind::NoDeviceFile, "/dev/infiniband/uverbs*", ""}}));
  sysfs.put("dev/infiniband/uverbs0", "");
  EXPECT_EQ(obstacles(), (Obstacles{{Obstacle::Kind::NoDeviceFile, "/dev/infiniband/uverbs1", "mlx5_1"}}));
  sysfs.put("dev/infiniband/uverbs1", "");
  EXPECT_EQ(obstacles(), Obstacles{});
  std::filesystem::permissions(sysfs / "dev/infiniband/uverbs1", std::filesystem::perms::none);
  EXPECT_EQ(obstacles().at(0).kind, ::geteuid() == 0 ? Obstacle::Kind::RootOnly : Obstacle::Kind::Denied);
}

TEST(Sysfs, FindsAMissingLibraryOrProvider) {
  const FakeSysfs sysfs;
  sysfs.add_card(0);
  const auto missing = [&] {
    const std::vector<Obstacle> obstacles = view_of(sysfs).machine.obstacles;
    return obstacles.empty() ? "" : obstacles.front().path;
  };
  sysfs.put("usr/lib/os-release", "");
  EXPECT_EQ(missing(), "") << "a copy without libraries";
  sysfs.put("usr/lib/aarch64-linux-gnu/libc.so.6", "");
  EXPECT_EQ(missing(), "libibverbs.so.1");
  sysfs.put("etc/ld.so.cache", "/opt/rdma/lib/libibverbs.so.1");
  EXPECT_EQ(missing(), "");
  sysfs.put("usr/lib/aarch64-linux-gnu/libibverbs.so.1", "");
  sysfs.put("usr/lib/aarch64-linux-gnu/libibverbs/libmlx4-rdmav34.so", "");
  EXPECT_EQ(missing(), "libmlx5-rdmav*.so");
  sysfs.put("usr/lib/aarch64-linux-gnu/libibverbs/libmlx5-rdmav34.so", "");
  sysfs.put("etc/libibverbs.d/mlx4.driver", "driver mlx4");
  EXPECT_EQ(missing(), "/etc/libibverbs.d/mlx5.driver");
  sysfs.put("etc/libibverbs.d/mlx5.driver", "driver mlx5");
  EXPECT_EQ(missing(), "");
}

TEST(Sysfs, AHangWhileListingIsAGap) {
  const FakeSysfs sysfs;
  sysfs.make_hang(sysfs.add_card(1).bridge + "/class");

  EXPECT_NE(worded(read_live(sysfs, kShortSeconds).gaps).at(0).find("did not finish"), std::string::npos);
}

TEST(Sysfs, TouchesNothingOfAnExcludedCard) {
  for (const char* name : {"mlx5_1", "11:00.0"}) {
    const FakeSysfs sysfs;
    const FakeCard card = sysfs.add_card(1);
    for (const char* file : {"/class", "/vendor", "/config"}) sysfs.make_hang(card.function + file);
    sysfs.make_hang(card.port + "/state");
    sysfs.add_card(2);

    const Evidence evidence = read_live(sysfs, kAmpleSeconds, {name});
    const View& view = evidence.views.at(0);
    EXPECT_EQ(view.machine.excluded, (std::vector<std::string>{"mlx5_1", "0000:11:00.0"}));
    EXPECT_EQ(view.nodes.size(), 1U);
    EXPECT_TRUE(view.machine.hung_reads.empty() && evidence.gaps.empty());
    EXPECT_EQ(worded(evidence.not_checked), std::vector{std::string(name) + " (--exclude)"});
  }
}

}  // namespace
}  // namespace ibwhy::host
