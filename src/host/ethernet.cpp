#include "host/ethernet.hpp"

#include <fmt/format.h>
#include <net/if.h>

#include <algorithm>

#include "base/strings.hpp"
#include "host/dcb.hpp"
#include "host/inventory.hpp"
#include "host/pci.hpp"
#include "host/statistics.hpp"
#include "model/sysfs_values.hpp"

namespace ibwhy::host {
namespace {

constexpr std::string_view kInterfaces = "sys/class/net/";

std::string value_at(const input::FileTree& tree, const std::string& path) {
  return std::string(trim(tree.read(path).value_or("")));
}

// Zero for what is no such number, as the speed of -1 of a link that is down.
std::uint32_t number_at(const input::FileTree& tree, const std::string& path) {
  const std::uint64_t number = parse_number(value_at(tree, path)).value_or(0);
  return number <= INT32_MAX ? static_cast<std::uint32_t>(number) : 0;
}

// A table has hundreds of slots and fills from the start. Only in a container can its addresses lie far down, behind
// those of others, which read as empty.
void read_gid_table(const input::FileTree& tree, const std::string& folder, RoceReading& roce) {
  constexpr int kEmptySlotsAtTheEnd = 8;
  const auto slots = static_cast<int>(tree.list(folder + "/gids").size());
  int end = slots;
  for (int index = 0; index < end; ++index) {
    const auto read = [&](const char* below) {
      const std::string file = fmt::format("{}/{}", below, index);
      if (const auto text = tree.read(folder + "/" + file)) set_from_sysfs(roce, file, *text);
    };
    read("gids");
    if (roce.gids.empty() || roce.gids.back().index != index) continue;
    read("gid_attrs/types");
    read("gid_attrs/ndevs");
    if (roce.gids.back().scope == GidScope::Ipv4) end = std::min(slots, index + 1 + kEmptySlotsAtTheEnd);
  }
  // A read that was cut off at the deadline must not look like a table without addresses.
  roce.has_gid_table = end > 0 && tree.read(fmt::format("{}/gids/{}", folder, end - 1)).has_value();
}

std::string interface_of(const input::FileTree& tree, const std::string& device, const RoceReading& roce) {
  if (!roce.gids.empty() && roce.gids.front().index == 0 && !roce.gids.front().interface.empty())
    return roce.gids.front().interface;
  const std::string folder = device + "/device/net/";
  const std::vector<std::string> names = tree.list(folder);
  // Several are the ports of one function, or stand for its virtual functions.
  const auto is_of_port = [&](const std::string& name) {
    return std::cmp_equal(number_at(tree, folder + name + "/dev_port") + 1, roce.port);
  };
  if (std::ranges::count_if(names, is_of_port) == 1) return *std::ranges::find_if(names, is_of_port);
  return value_at(tree, device + "/parent");  // of a software device
}

void read_link(const input::FileTree& tree, const std::string& folder, InterfaceReading& interface) {
  if (const auto flags = parse_hex(value_at(tree, folder + "/flags"))) interface.is_enabled = (*flags & IFF_UP) != 0;
  if (const auto carrier = parse_number(value_at(tree, folder + "/carrier"))) interface.has_carrier = *carrier != 0;
  if (interface.is_enabled == false) interface.has_carrier = false;
  interface.mtu = number_at(tree, folder + "/mtu");
  if (interface.has_carrier == true) interface.megabits = number_at(tree, folder + "/speed");
  for (const std::string_view file : {"carrier_down_count", "statistics/rx_crc_errors"}) {
    if (const auto count = parse_number(value_at(tree, fmt::format("{}/{}", folder, file))))
      interface.counters.set(*parse_interface_counter(file.substr(file.find('/') + 1)), *count);
  }
}

// NVIDIA's own driver has the trust in a file as well: "Trust state: dscp".
void read_priorities(const input::FileTree& tree, const std::string& folder, InterfaceReading& interface) {
  set_from_dcb_reply(interface, tree.read(std::string(kDcbFolder) + interface.name).value_or(""));
  const std::string state = value_at(tree, folder + "/qos/trust");
  if (const Trust trust = parse_trust(state.substr(state.find(':') + 1)); trust != Trust::Unknown)
    interface.trust = trust;
}

// Returns the names of the interfaces that go with it: its bond, or its members.
std::vector<std::string> read_bonding(const input::FileTree& tree, const std::string& folder,
                                      InterfaceReading& interface) {
  const std::string master = tree.link_target(folder + "/master").value_or("");
  interface.master = master.substr(master.rfind('/') + 1);
  interface.is_bond_member = tree.resolve(folder + "/bonding_slave").has_value();
  if (interface.is_bond_member) {
    interface.aggregator = number_at(tree, folder + "/bonding_slave/ad_aggregator_id");
    return {interface.master};
  }
  const std::string mode = value_at(tree, folder + "/bonding/mode");  // "802.3ad 4"
  interface.bond_mode = parse_bond_mode(mode.substr(0, mode.find(' ')));
  const std::string members = value_at(tree, folder + "/bonding/slaves");
  const std::vector<std::string_view> names = split_words(members);
  return {names.begin(), names.end()};
}

void read_interfaces(const input::FileTree& tree, const std::string& device, const std::string& first,
                     std::vector<InterfaceReading>& interfaces) {
  constexpr std::size_t kMostInterfaces = 64;
  std::vector<std::string> names{first};
  for (std::size_t next = 0; next < std::min(names.size(), kMostInterfaces); ++next) {
    InterfaceReading interface{.name = names[next]};
    if (interface.name.empty() || std::ranges::count(interfaces, interface.name, &InterfaceReading::name) > 0) continue;
    // A copy of sysfs may hold the interface only below its card.
    std::string folder = std::string(kInterfaces) + interface.name;
    if (!tree.resolve(folder)) folder = device + "/device/net/" + interface.name;
    const std::optional<std::string> resolved = tree.resolve(folder);
    if (!resolved) continue;  // it is in another network namespace
    if (const std::vector<PciFolder> chain = pci_folders_in(*resolved); !chain.empty())
      interface.pci = chain.back().address;
    read_link(tree, folder, interface);
    read_priorities(tree, folder, interface);
    std::ranges::move(read_bonding(tree, folder, interface), std::back_inserter(names));
    interfaces.push_back(std::move(interface));
  }
}

}  // namespace

void read_roce_port(const input::FileTree& tree, NodeReading& node, int port,
                    std::vector<InterfaceReading>& interfaces) {
  const std::string device = device_folder(node.identity.device);
  RoceReading& roce = node.roce_of(port);
  read_gid_table(tree, fmt::format("{}/ports/{}", device, port), roce);
  roce.interface = interface_of(tree, device, roce);
  // iWARP has no use for GIDs, and its one is made of the MAC address.
  if (contains(value_at(tree, device + "/node_type"), "RNIC")) roce = {.port = port, .interface = roce.interface};
  read_interfaces(tree, device, roce.interface, interfaces);
  for (const GidEntry& gid : roce.gids) read_interfaces(tree, device, gid.interface, interfaces);  // as of a VLAN
}

bool is_path_of_an_interface(const std::string& path) {
  return path.starts_with(kInterfaces) || path.starts_with(kDcbFolder) || path.starts_with(kStatisticsFolder) ||
         contains(path, "/device/net/");
}

}  // namespace ibwhy::host
