#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "formats/roce_samples.hpp"
#include "formats/unused_interfaces.hpp"
#include "support/read_tool_output.hpp"

namespace ibwhy::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Texts = std::vector<std::string>;

// "mlx5_0 eth2 whole: 3 v2 10.1.0.7 eth2.7, ...", for each RoCE port.
Texts tables_in(const View& view) {
  Texts tables;
  for (const NodeReading& node : view.nodes) {
    for (const RoceReading& roce : node.roce) {
      Texts gids;
      for (const GidEntry& gid : roce.gids) {
        gids.emplace_back(
            trim(fmt::format("{} v{} {} {}", gid.index, static_cast<int>(gid.version), gid.address, gid.interface)));
      }
      tables.push_back(fmt::format("{} {} {}: {}", node.identity.device, roce.interface,
                                   roce.has_gid_table ? "whole" : "part", fmt::join(gids, ", ")));
    }
  }
  return tables;
}

std::vector<bool> whole_tables_in(const std::string& text) {
  std::vector<bool> are_whole;
  for (const View& view : read_output(text).views) {
    for (const NodeReading& node : view.nodes) {
      for (const RoceReading& roce : node.roce) are_whole.push_back(roce.has_gid_table);
    }
  }
  return are_whole;
}

// Its name, and every field that was read.
std::string summary_of(const InterfaceReading& interface) {
  std::string text = interface.name;
  const auto add_flag = [&](const char* name, std::optional<bool> flag) {
    if (flag) text += fmt::format(" {}{}", *flag ? "+" : "-", name);
  };
  const auto add = [&]<typename Value>(const char* name, const Value& value) {
    if (value != Value{}) text += fmt::format(" {}={}", name, value);
  };
  add_flag("enabled", interface.is_enabled);
  add_flag("carrier", interface.has_carrier);
  add_flag("address", interface.has_address);
  add("mtu", interface.mtu);
  add("speed", interface.megabits);
  add("pci", interface.pci);
  add("lower", interface.lower);
  add("master", interface.master);
  add("member", interface.is_bond_member);
  add("aggregator", interface.aggregator);
  if (interface.bond_mode != BondMode::Unknown) text += interface.bond_mode == BondMode::AllActive ? " all" : " one";
  if (interface.trust != Trust::Unknown) text += interface.trust == Trust::Dscp ? " dscp" : " pcp";
  if (interface.pfc_priorities) text += fmt::format(" pfc={:08b}", *interface.pfc_priorities);
  for (const auto& [counter, value] : interface.counters.non_zero())
    text += fmt::format(" {}={}", to_string(counter), value);
  return text;
}

Texts interfaces_in(const View& view) {
  Texts summaries;
  for (const InterfaceReading& interface : view.machine.interfaces) summaries.push_back(summary_of(interface));
  return summaries;
}

Texts interfaces_in(const std::string& text) { return interfaces_in(read_output(text).view()); }

Texts interfaces_in_file(const std::string& name, const std::string& text) {
  Read read;
  input::MemoryStream stream(name, text);
  const auto consumer = formats::make_consumer(name, read);
  text::read_lines(stream, std::array{consumer.get()});
  return interfaces_in(read.view());
}

Texts machines_in(const std::string& text) {
  Texts hosts;
  for (const View& view : read_output(text).views) hosts.push_back(view.host);
  return hosts;
}

std::string before(const std::string& text, const std::string& end) { return text.substr(0, text.find(end)); }

std::string with_prefix(const std::string& prefix, const std::string& text) {
  return prefix + replaced(text, "\n", "\n" + prefix) + "\n";
}

TEST(ShowGids, GivesTheTableOfEachEthernetPort) {
  const Read read = read_output(kShowGids);
  EXPECT_THAT(tables_in(read.view()),
              ElementsAre("mlx5_0 eth2 whole: 0 v1 fe80::ff:fe00:7 eth2, 1 v2 fe80::ff:fe00:7 eth2, "
                          "9 v1 10.1.0.7 eth2.7, 10 v2 10.1.0.7 eth2.7",
                          "mlx5_2 eth3 whole: 0 v1 fe80::ff:fe00:8 eth3, 1 v2 fe80::ff:fe00:8 eth3"));
  EXPECT_EQ(port_of(read.view().nodes.at(0), 1).status.layer, LinkLayer::Ethernet);
  EXPECT_EQ(port_of(read.view().nodes.at(1), 1).status.layer, LinkLayer::InfiniBand);
  EXPECT_THAT(read.not_checked, IsEmpty());
}

TEST(ShowGids, ATableIsWholeOnlyIfNoRowCanBeMissing) {
  const std::string text = kShowGids;
  EXPECT_THAT(whole_tables_in(before(text, "n_gids")), ElementsAre(true, false));
  EXPECT_THAT(whole_tables_in(text.substr(text.find("mlx5_0"))), ElementsAre(true, true));
  EXPECT_THAT(whole_tables_in(replaced(text, "found=7", "found=9")), ElementsAre(false, false));
  EXPECT_THAT(whole_tables_in("$ show_gids | head -9\n" + before(text, "n_gids")), ElementsAre(false, false));
  EXPECT_THAT(whole_tables_in(replaced(before(text, "n_gids"), "mlx5_1", "...\nmlx5_1")), ElementsAre(false, false));
  EXPECT_EQ(read_output(before(text, "n_gids")).not_checked.size(), 1U);
  EXPECT_EQ(read_output(before(text, "ffff:0a01")).gaps.size(), 1U);
  EXPECT_EQ(read_output(before(text, "n_gids")).gaps.size(), 1U) << "the last port's addresses may be cut off";
  EXPECT_THAT(read_output(before(text, "mlx5_1")).gaps, IsEmpty());
}

TEST(ShowGids, InfiniBandPortsAloneAreNothingToJudge) {
  const Read read = read_output(before(kShowGids, "mlx5_0") +
                                "mlx5_1\t1\t0\tfe80:0000:0000:0000:0002:c903:0000:0a11\t\t\tv1\t\nn_gids_found=1\n");
  EXPECT_THAT(read.views, IsEmpty());
  EXPECT_FALSE(read.is_recognised);
}

TEST(ShowGids, AnIwarpPortIsNoRocePort) {
  const std::string row = "cxgb4_0 1 0 0200:0000:0009:0000:0000:0000:0000:0000 v1 eth9\n";
  EXPECT_THAT(whole_tables_in(replaced(kShowGids, "n_gids_found=7", row + "n_gids_found=8")), ElementsAre(true, true));
}

TEST(ShowGids, AContainersInterfaceIsNotThePortsOwn) {
  EXPECT_THAT(tables_in(read_output("mlx5_0 1 5 fe80:0000:0000:0000:0000:00ff:fe00:0007 v2 net1\n"
                                    "mlx5_0 1 7 fd00:0001:0000:0000:0000:0000:0000:0007 v2 net1\n")
                            .view()),
              ElementsAre("mlx5_0  part: 5 v2 fe80::ff:fe00:7 net1, 7 v2 fd00:1::7 net1"));
}

TEST(RoceDevinfo, GivesGidsWithOrWithoutTheirTypes) {
  EXPECT_THAT(tables_in(read_output(kRoceDevinfo).view()),
              ElementsAre("mlx5_0  whole: 0 v1 fe80::ff:fe00:7, 1 v2 fe80::ff:fe00:7, 2 v1 10.1.0.7, 3 v2 10.1.0.7"));
  const std::string old = before(kRoceDevinfo, ", RoCE v1") + "\n\n";
  EXPECT_THAT(tables_in(read_output(old).view()), ElementsAre("mlx5_0  whole: 0 v0 fe80::ff:fe00:7"));
  EXPECT_THAT(tables_in(read_output(replaced(old, "Ethernet", "InfiniBand")).view()), IsEmpty());
  EXPECT_THAT(tables_in(read_output(replaced(old, "InfiniBand (0)", "iWARP (1)")).view()), IsEmpty());
  EXPECT_THAT(tables_in(read_output("hca_id: mlx5_0\nGID[  3]: ::ffff:10.1.0.7, RoCE v2\n\n").view()),
              ElementsAre("mlx5_0  part: 3 v2 10.1.0.7"));
}

TEST(RoceDevinfo, ATableThatIsCutOrFilteredIsNotWhole) {
  const std::string text = kRoceDevinfo;
  const std::string start = before(text, "\t\t\tGID[  2]");
  for (const std::string& part : {start, start + "...\n\n", start + "GI", replaced(text, "GID[  0]", "=> GID[  0]"),
                                  before(text, "0.7, RoCE") + "\n\n", "$ ibv_devinfo -v | grep -v v1\n" + text}) {
    EXPECT_THAT(whole_tables_in(part), ElementsAre(false)) << part;
  }
  EXPECT_EQ(read_output(start).gaps.size(), 1U) << "its addresses may be cut off";
  EXPECT_THAT(read_output(std::string(trim(text))).gaps, IsEmpty());
  EXPECT_THAT(whole_tables_in(start + "[root@elm1 ~]# \n"), ElementsAre(true));
}

TEST(RocePorts, IbdevToNetdevGivesInterfacesAndTheirCarriers) {
  const Read read = read_output("mlx5_0 port 1 ==> eth2 (Up)\nmlx5_1 port 1 ==> eth3 (Down)\n");
  EXPECT_THAT(tables_in(read.view()), ElementsAre("mlx5_0 eth2 part: ", "mlx5_1 eth3 part: "));
  EXPECT_THAT(interfaces_in(read.view()), ElementsAre("eth2 +carrier", "eth3 -carrier"));
  EXPECT_THAT(read.not_checked, IsEmpty());

  const Read mixed = read_output("mlx5_0 port 1 ==> ib0 (Down)\nmlx5_1 port 1 ==> eth3 (Down)\n");
  EXPECT_EQ(port_of(mixed.view().nodes.at(0), 1).status.layer, LinkLayer::InfiniBand);
  EXPECT_EQ(port_of(mixed.view().nodes.at(0), 1).status.state, PortState::Unknown);
  EXPECT_EQ(mixed.not_checked.size(), 1U);
}

TEST(RocePorts, RdmaLinkGivesTheInterfaceEvenIfMailWrappedIt) {
  for (const char* end : {" netdev eth2", "\nnetdev eth2", " netdev\neth2"}) {
    const Read read = read_output(std::string("link rxe0/1 state ACTIVE physical_state LINK_UP") + end + "\nThanks\n");
    EXPECT_THAT(tables_in(read.view()), ElementsAre("rxe0 eth2 part: ")) << end;
  }
}

TEST(RocePorts, ASysfsListingIsWholeWithEverySlot) {
  const auto tables = [](const std::string& files) {
    return tables_in(read_output(with_prefix("/sys/class/infiniband/rxe0/", files)).view());
  };
  const std::string used =
      "ports/1/gid_attrs/types/1:RoCE v2\nports/1/gid_attrs/ndevs/1:eth2\n"
      "ports/1/gids/1:0000:0000:0000:0000:0000:ffff:0a01:0007\n";
  const std::string empty = "ports/1/gids/0:0000:0000:0000:0000:0000:0000:0000:0000\n";
  EXPECT_THAT(tables(used + empty), ElementsAre("rxe0  whole: 1 v2 10.1.0.7 eth2"));
  EXPECT_THAT(tables(used), ElementsAre("rxe0  part: 1 v2 10.1.0.7 eth2"));
  EXPECT_THAT(tables(used + replaced(empty, "gids/0", "gids/2")), ElementsAre("rxe0  part: 1 v2 10.1.0.7 eth2"));
  EXPECT_THAT(tables(used + "node_type:4: RNIC"), IsEmpty());
  EXPECT_THAT(tables(empty + "ports/1/link_layer:InfiniBand"), IsEmpty());
}

TEST(IpAddr, GivesEthernetInterfacesOnly) {
  EXPECT_THAT(interfaces_in(kIpAddr), ElementsAre("eth2 +enabled +carrier -address mtu=9000",
                                                  "p3p1 +enabled -carrier -address mtu=1500 master=bond0 member=true",
                                                  "eth4 -enabled -carrier -address mtu=1500",
                                                  "eth2.7 +enabled +carrier +address mtu=9000 lower=eth2"));
}

TEST(IpAddr, AnAddressIsMissingOnlyIfItWouldHaveBeenShown) {
  const std::string heading = "2: eth2: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu 9000 qdisc mq state UP group default\n";
  const std::string record = heading + "    link/ether 02:00:00:00:00:07 brd ff:ff:ff:ff:ff:ff\n";
  const std::string local = "    inet6 fe80::ff:fe00:7/64 scope link\n";
  for (const std::string& text :
       {record, heading + local, record + "...\n" + local, record + "    inet 10.1.\n\n",
        "$ ip a | grep -v 10.1\n" + record + local, replaced(record, "UP g", "UP mode DEFAULT g") + "\n"}) {
    EXPECT_THAT(interfaces_in(text), ElementsAre("eth2 +enabled +carrier mtu=9000")) << text;
  }
  for (const std::string& text : {record + local, record + "\n", record + "$ date\n"})
    EXPECT_THAT(interfaces_in(text), ElementsAre("eth2 +enabled +carrier -address mtu=9000")) << text;
}

TEST(IpAddr, AnIpv4AddressCountsWhateverItsScope) {
  EXPECT_EQ(interfaces_in(replaced(kIpAddr, "scope global", "scope link")), interfaces_in(kIpAddr));
}

TEST(IpLink, GivesBondsBusAddressesAndDamagedFrames) {
  const std::string member = "eth2 +enabled +carrier mtu=4200 pci=0000:3b:00.0 master=bond0 member=true aggregator=2";
  const std::string bond = "bond0 +enabled +carrier mtu=4200 all";
  EXPECT_THAT(interfaces_in(kIpLinkDetails), ElementsAre(member + " DamagedFrames=11", bond));
  EXPECT_THAT(interfaces_in(replaced(kIpLinkDetails, "\n    ", "\\    ")), ElementsAre(member, bond));
}

TEST(IpLink, TheEndsOfAVethPairSitOnNothing) {
  const std::string flags = ": <BROADCAST,MULTICAST> mtu 1500\n";
  std::string text = "2: v1@v0" + flags + "3: v0@v1" + flags + "4: net1@if9" + flags;
  for (int index = 5; index < 5000; ++index) text += fmt::format("{0}: veth{0}@if2{1}", index, flags);
  EXPECT_THAT(interfaces_in(text), ElementsAre("v1 -enabled -carrier mtu=1500", "v0 -enabled -carrier mtu=1500",
                                               "net1 -enabled -carrier mtu=1500"));
}

TEST(IpBrief, GivesStatesAndAddresses) {
  EXPECT_THAT(interfaces_in(kIpBriefLink), ElementsAre("eth2 +enabled +carrier", "eth3 +enabled -carrier"));
  EXPECT_THAT(interfaces_in(kIpBriefAddr), ElementsAre("eth2 +enabled +carrier -address", "eth3 -carrier -address",
                                                       "eth2.7 +enabled +carrier +address lower=eth2"));
  EXPECT_THAT(interfaces_in("$ ip -6 -br a\neth2 UP fe80::ff:fe00:7/64\n"), ElementsAre("eth2 +enabled +carrier"));
  EXPECT_THAT(read_output(std::string(kIpBriefLink) + "Nodes:\nelm3 DOWN\n").views, testing::SizeIs(1));
}

TEST(Ethtool, GathersItsThreeOutputsUnderOneName) {
  EXPECT_THAT(
      interfaces_in(fmt::format("[root@elm1 ~]# ethtool eth2\n{}[root@elm1 ~]# ethtool -i eth2\ndriver: mlx5_core\n"
                                "bus-info: 0000:3b:00.0\n[root@elm1 ~]# ethtool -S eth2\n{}",
                                kEthtool, kEthtoolStatistics)),
      ElementsAre("eth2 +carrier speed=100000 pci=0000:3b:00.0 DamagedFrames=41 CarrierLosses=3"));
  EXPECT_THAT(interfaces_in("Settings for eth3:\nSpeed: Unknown!\nLink detected: no (No cable)\n"),
              ElementsAre("eth3 -carrier"));
  EXPECT_THAT(interfaces_in("$ sudo ethtool eth3 | grep Speed\n Speed: 25000Mb/s\n"), ElementsAre("eth3 speed=25000"));
}

TEST(Ethtool, CountersNeedANameFromTheCommandOrTheFile) {
  const std::string text = kEthtoolStatistics;
  EXPECT_THAT(read_output(text).views, IsEmpty());
  EXPECT_THAT(read_output("$ for i in eth2 eth3; do ethtool -S $i; done\n" + text + text).views, IsEmpty());
  EXPECT_THAT(interfaces_in_file("sos_commands/networking/ethtool_-S_eth2", text),
              ElementsAre("eth2 DamagedFrames=41 CarrierLosses=3"));
}

TEST(MlnxQos, GivesTrustAndLosslessPriorities) {
  const std::string text = kMlnxQos;
  for (const char* command :
       {"# mlnx_qos -i eth2", "mlnx_qos --interface=eth2", "me@login:~$ ssh elm1 'mlnx_qos -i eth2'"})
    EXPECT_THAT(interfaces_in(command + ("\n" + text)), ElementsAre("eth2 dscp pfc=01001000")) << command;
  EXPECT_THAT(
      interfaces_in("$ for i in eth2 eth3; do mlnx_qos -i $i; done\n" + text + replaced(text, ": dscp", ": pcp")),
      ElementsAre(" dscp pfc=01001000", " pcp pfc=01001000"));
  EXPECT_EQ(read_output(before(text, "1   0   0   1   0\n")).gaps.size(), 1U);
}

TEST(BondStatus, GivesEachMember) {
  const Texts named{"bond0 +carrier all", "eth2 +carrier speed=100000 master=bond0 member=true aggregator=1",
                    "eth3 -carrier master=bond0 member=true aggregator=2"};
  EXPECT_EQ(interfaces_in(std::string("# cat /proc/net/bonding/bond0\n") + kBondStatus), named);
  EXPECT_EQ(interfaces_in_file("copy/proc/net/bonding/bond0", kBondStatus), named);
  EXPECT_THAT(interfaces_in(kBondStatus), ElementsAre("eth2 +carrier speed=100000 member=true aggregator=1",
                                                      "eth3 -carrier member=true aggregator=2"));
}

TEST(Interfaces, CountOnlyBesideAnEthernetPort) {
  Read alone = read_output(std::string(kIpAddr) + kEthtool + kBondStatus + kIpBriefAddr + kMlnxQos);
  EXPECT_FALSE(alone.is_recognised);
  EXPECT_TRUE(formats::drop_unused_interfaces(alone));
  EXPECT_THAT(alone.views, IsEmpty());
  Read beside = read_output(std::string(kIpAddr) + kShowGids);
  EXPECT_FALSE(formats::drop_unused_interfaces(beside));
  EXPECT_EQ(beside.views.size(), 2U);
  Read priorities = read_output(std::string(kMlnxQos) + kMlnxQos);
  EXPECT_FALSE(formats::drop_unused_interfaces(priorities));
}

struct RoceTool {
  const char* command;
  const char* output;
};

class EachRoceTool : public testing::TestWithParam<RoceTool> {};
INSTANTIATE_TEST_SUITE_P(RoceTools, EachRoceTool,
                         testing::Values(RoceTool{"show_gids", kShowGids}, RoceTool{"ibv_devinfo -v", kRoceDevinfo},
                                         RoceTool{"ibdev2netdev", "mlx5_0 port 1 ==> eth2 (Up)\n"},
                                         RoceTool{"ip a", kIpAddr}, RoceTool{"ip -d link", kIpLinkDetails},
                                         RoceTool{"ip -br a", kIpBriefAddr}, RoceTool{"ip -br link", kIpBriefLink},
                                         RoceTool{"ethtool eth2", kEthtool},
                                         RoceTool{"ethtool -S eth2", kEthtoolStatistics},
                                         RoceTool{"mlnx_qos -i eth2", kMlnxQos},
                                         RoceTool{"cat /proc/net/bonding/bond0", kBondStatus}));

TEST_P(EachRoceTool, TellsHostsApart) {
  const std::string command = GetParam().command + std::string("\n");
  const std::string output = GetParam().output;
  EXPECT_THAT(machines_in("[root@elm1 ~]# " + command + output + "me@elm2:~$ sudo " + command + output),
              ElementsAre("elm1", "elm2"));
  EXPECT_THAT(machines_in("$ clush -a " + command + with_prefix("elm1: ", output) + with_prefix("elm2: ", output)),
              ElementsAre("elm1", "elm2"));
  EXPECT_THAT(machines_in("[root@elm1 ~]# " + command + output + output), ElementsAre("elm1", ""));
}

TEST_P(EachRoceTool, GivesTheSameInEveryForm) {
  const std::string text = fmt::format("$ {}\n{}", GetParam().command, GetParam().output);
  const View plain = read_output(text).view();
  for (const std::string& form : {replaced(text, "\t", " "), replaced(text, "\n", "\r\n"), replaced(text, "\n", "\n\n"),
                                  with_prefix("> ", text), wrapped(replaced(text, "\t", "    "), 72)}) {
    const View view = read_output(form).view();
    EXPECT_EQ(tables_in(view), tables_in(plain)) << form;
    EXPECT_EQ(interfaces_in(view), interfaces_in(plain)) << form;
  }
}

}  // namespace
}  // namespace ibwhy::test
