// What is read beneath a RoCE port.
#include <gtest/gtest.h>
#include <linux/dcbnl.h>
#include <linux/rtnetlink.h>

#include <algorithm>

#include "host/dcb.hpp"
#include "host/live.hpp"
#include "support/fake_sysfs.hpp"

namespace ibwhy::host {
namespace {

class RoceSysfs : public testing::Test {
 protected:
  static constexpr int kSlots = 40;

  RoceSysfs() {
    sysfs_.put(card_.port + "/link_layer", "Ethernet");
    for (int slot = 0; slot < kSlots; ++slot)
      sysfs_.put(fmt::format("{}/gids/{}", card_.port, slot), "0000:0000:0000:0000:0000:0000:0000:0000");
  }

  void add_gid(int slot, const std::string& gid, const std::string& interface) const {
    sysfs_.put(fmt::format("{}/gids/{}", card_.port, slot), gid);
    sysfs_.put(fmt::format("{}/gid_attrs/types/{}", card_.port, slot), "RoCE v2");
    sysfs_.put(fmt::format("{}/gid_attrs/ndevs/{}", card_.port, slot), interface);
  }
  std::string add_interface(const std::string& parent, const std::string& name) const {
    const std::string folder = parent + "/net/" + name;
    for (const auto& [file, text] :
         {std::pair("/flags", "0x1003"), {"/carrier", "1"}, {"/mtu", "9000"}, {"/speed", "400000"}})
      sysfs_.put(folder + file, text);
    sysfs_.link("sys/class/net/" + name, folder);
    return folder;
  }
  View read(double seconds = 60) const {
    Evidence evidence;
    read_live_machine({.root = sysfs_.path(), .seconds = seconds}, evidence);
    return evidence.views.at(0);
  }

  test::FakeSysfs sysfs_;
  test::FakeCard card_ = sysfs_.add_card(1);
};

TEST_F(RoceSysfs, ReadsTheGidsTheInterfaceAndTheDriversCounters) {
  const std::string folder = add_interface(card_.function, "eth1");
  add_gid(0, "fe80:0000:0000:0000:0202:c9ff:fe00:0001", "eth1");
  add_gid(31, "0000:0000:0000:0000:0000:ffff:0a01:0007", "pod3");
  sysfs_.put(folder + "/qos/trust", "Trust state: dscp");
  sysfs_.put(folder + "/statistics/rx_crc_errors", "12");
  sysfs_.put(card_.port + "/hw_counters/local_ack_timeout_err", "5");

  const View view = read();
  const RoceReading& roce = view.nodes.at(0).roce.at(0);
  EXPECT_EQ(roce.interface, "eth1");
  EXPECT_TRUE(roce.has_gid_table);
  ASSERT_EQ(roce.gids.size(), 2U);
  EXPECT_EQ(roce.gids[1], (GidEntry{31, GidScope::Ipv4, RoceVersion::V2, "10.1.0.7", "pod3"}));
  EXPECT_EQ(view.nodes[0].ports.at(0).counters.get(Counter::AckTimeouts), 5U);
  const InterfaceReading& interface = view.machine.interfaces.at(0);
  EXPECT_EQ(interface.pci, "0000:11:00.0");
  EXPECT_EQ(interface.mtu, 9000U);
  EXPECT_EQ(interface.megabits, 400'000U);
  EXPECT_EQ(interface.trust, Trust::Dscp);
  EXPECT_EQ(interface.counters.get(Counter::DamagedFrames), 12U);
}

TEST_F(RoceSysfs, ReadsTheMembersOfABond) {
  const std::string bond = add_interface("sys/devices/virtual", "bond0");
  sysfs_.put(bond + "/bonding/mode", "802.3ad 4");
  sysfs_.put(bond + "/bonding/slaves", "eth1 eth2");
  for (const std::string name : {"eth1", "eth2"}) {
    const std::string folder = add_interface(card_.function, name);
    sysfs_.link(folder + "/master", bond);
    sysfs_.put(folder + "/bonding_slave/ad_aggregator_id", "2");
  }
  sysfs_.put("sys/class/net/eth2/flags", "0x1802");
  add_gid(0, "fe80:0000:0000:0000:0202:c9ff:fe00:0001", "bond0");

  const std::vector<InterfaceReading> interfaces = read().machine.interfaces;
  ASSERT_EQ(interfaces.size(), 3U);
  EXPECT_EQ(interfaces[0].bond_mode, BondMode::AllActive);
  EXPECT_EQ(interfaces[1].master, "bond0");
  EXPECT_EQ(interfaces[1].aggregator, 2U);
  EXPECT_EQ(interfaces[2].has_carrier, false);
}

TEST_F(RoceSysfs, ATableWhoseReadingHungIsNotOneWithoutAddresses) {
  add_gid(0, "fe80:0000:0000:0000:0202:c9ff:fe00:0001", "eth1");
  sysfs_.make_hang(card_.port + "/gids/2");
  const View view = read(2);
  EXPECT_FALSE(view.nodes.at(0).roce.at(0).has_gid_table);
  EXPECT_TRUE(view.machine.hung_reads.at(0).is_of_ethernet_port);
}

TEST_F(RoceSysfs, AnotherMakersCardWithoutADeviceIsKnownByItsTwin) {
  sysfs_.put(card_.function + "/vendor", "0x14e4");
  sysfs_.put(card_.function + "/class", "0x020000");
  sysfs_.add_function("sys/devices/pci0000:70/0000:70:00.0", "0x14e4", "0x1021", "0x020000");
  sysfs_.add_function("sys/devices/pci0000:80/0000:80:00.0", "0x14e4", "0x165f", "0x020000");
  const std::vector<PciFunction> bus = read().machine.pci;
  EXPECT_EQ(std::ranges::count(bus, "0000:70:00.0", &PciFunction::address), 1);
  EXPECT_EQ(std::ranges::count(bus, "0000:80:00.0", &PciFunction::address), 0);
}

template <typename Struct>
std::string bytes_of(const Struct& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string attribute(std::uint16_t type, const std::string& payload) {
  std::string bytes = bytes_of(nlattr{static_cast<std::uint16_t>(sizeof(nlattr) + payload.size()), type}) + payload;
  bytes.resize(NLA_ALIGN(bytes.size()));
  return bytes;
}

std::string dcb_reply(std::uint8_t pfc, std::uint8_t selector) {
  const std::string table = attribute(DCB_ATTR_IEEE_APP, bytes_of(dcb_app{selector, 3, 26}));
  const std::string settings = attribute(DCB_ATTR_IEEE_PFC, bytes_of(ieee_pfc{.pfc_cap = 8, .pfc_en = pfc})) +
                               attribute(DCB_ATTR_IEEE_APP_TABLE, table);
  return bytes_of(nlmsghdr{.nlmsg_type = RTM_GETDCB}) + bytes_of(dcbmsg{}) + attribute(DCB_ATTR_IFNAME, "eth10") +
         attribute(DCB_ATTR_IEEE | NLA_F_NESTED, settings);
}

TEST(Dcb, AReplyGivesPfcAndTrustAndOneThatIsCutGivesNothing) {
  const std::string reply = dcb_reply(8, 5);
  InterfaceReading interface;
  for (std::size_t size = 0; size < reply.size(); ++size) set_from_dcb_reply(interface, reply.substr(0, size));
  EXPECT_EQ(interface, InterfaceReading{});
  set_from_dcb_reply(interface, reply);
  EXPECT_EQ(interface.pfc_priorities, 8);
  EXPECT_EQ(interface.trust, Trust::Dscp);
  set_from_dcb_reply(interface, dcb_reply(0, IEEE_8021QAZ_APP_SEL_ETHERTYPE));
  EXPECT_EQ(interface.pfc_priorities, 0);
  EXPECT_EQ(interface.trust, Trust::Pcp);
}

TEST(Dcb, TheKernelsRefusalForAnInterfaceWithoutItSetsNothing) {
  InterfaceReading interface;
  set_from_dcb_reply(interface, ask_for_dcb("lo").value_or(""));
  EXPECT_EQ(interface, InterfaceReading{});
}

}  // namespace
}  // namespace ibwhy::host
