#include "host/card.hpp"

#include <algorithm>
#include <array>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "host/ethernet.hpp"
#include "host/pci.hpp"
#include "host/statistics.hpp"
#include "model/devices.hpp"
#include "model/pci.hpp"
#include "model/phy_statistics.hpp"
#include "model/sysfs_values.hpp"

namespace ibwhy::host {
namespace {

constexpr std::array kDeviceFiles{"node_type", "node_guid", "sys_image_guid", "node_desc",
                                  "hca_type",  "board_id",  "fw_ver"};
constexpr std::array kInfinibandFiles{"gids/0", "lid", "sm_lid", "lid_mask_count"};

template <typename Reading>
void read_file(const input::FileTree& tree, const std::string& folder, const std::string& file, Reading& reading) {
  if (const auto text = tree.read(folder + "/" + file)) set_from_sysfs(reading, file, *text);
}

// A port whose link layer has been read, and whose other files ask the firmware.
struct PendingPort {
  std::size_t node = 0;
  int number = 0;
  std::string folder;
  bool is_ethernet = false;
  bool wants_counters = false;
};

void list_ports(const input::FileTree& tree, PendingPort like, NodeReading& node, std::vector<PendingPort>& pending) {
  const std::string folder = device_folder(node.identity.device) + "/ports";
  for (const std::string& name : tree.list(folder)) {
    const auto number = parse_number(name);
    if (!number || *number > limits::kPorts) continue;
    like.number = static_cast<int>(*number);
    like.folder = folder + "/" + name;
    PortReading& port = node.port(like.number);
    read_file(tree, like.folder, "link_layer", port);
    like.is_ethernet = port.status.layer == LinkLayer::Ethernet;
    pending.push_back(like);
  }
  node.identity.port_count = static_cast<int>(node.ports.size());
}

// Each read is a query to the firmware, so only counters that the rules know are asked for.
void read_counters(const input::FileTree& tree, const PendingPort& pending, PortReading& port) {
  for (const std::string below : {"counters/", "hw_counters/"}) {
    for (const std::string& name : tree.list(pending.folder + "/" + below)) {
      const std::optional<Counter> counter = counter_in_file(below + name);
      if (!counter) continue;
      // On Ethernet the volume is of RDMA's traffic alone, which tells a rail from a port that merely could be one.
      const Quantity& quantity = quantity_of(*counter);
      if (!pending.is_ethernet || quantity.meaning == Meaning::Volume || quantity.aspect == Aspect::Transport)
        read_file(tree, pending.folder, below + name, port);
    }
  }
}

void read_port(const input::FileTree& tree, const PendingPort& pending, PortReading& port) {
  const std::string& folder = pending.folder;
  for (const char* file : {"state", "phys_state", "rate"}) read_file(tree, folder, file, port);
  if (!pending.is_ethernet) {
    for (const char* file : kInfinibandFiles) read_file(tree, folder, file, port);
  }
  if (pending.wants_counters) read_counters(tree, pending, port);
}

void read_ports(const input::FileTree& tree, bool has_counters, CardReading& card) {
  std::vector<PendingPort> ports;
  for (std::size_t index = 0; index < card.nodes.size(); ++index) {
    NodeReading& node = card.nodes[index];
    // A link's errors are counted once: by the physical function, or in a guest by the only one there is.
    const bool wants_counters = has_counters && (!node.identity.is_virtual_function || index == 0);
    if (!is_all_ones_firmware(node.identity.firmware))
      list_ports(tree, {.node = index, .wants_counters = wants_counters}, node, ports);
  }
  // An Ethernet port may wait for the network lock, which must not keep the others from being read.
  std::ranges::stable_partition(ports, [](const PendingPort& port) { return !port.is_ethernet; });
  for (const PendingPort& pending : ports) {
    NodeReading& node = card.nodes[pending.node];
    PortReading& port = node.port(pending.number);
    read_port(tree, pending, port);
    // The file is there and the read fails once the driver has given the firmware up.
    if (port.status.state == PortState::Unknown && std::ranges::count(tree.list(pending.folder), "state") > 0) {
      card.unreadable_ports.push_back({node.identity.device, pending.number});
    }
  }
  for (const PendingPort& pending : ports) {
    if (pending.is_ethernet && pending.wants_counters)
      read_roce_port(tree, card.nodes[pending.node], pending.number, card.interfaces);
  }
}

// Last of all, since even an IPoIB interface waits for the network lock. A virtual function has no wire of its own.
void read_signals(const input::FileTree& tree, CardReading& card) {
  for (NodeReading& node : card.nodes) {
    const auto function = std::ranges::find(card.pci, node.identity.pci, &PciFunction::address);
    const PortReading* port = node.find_port(PhyStatistics::kPort);
    const bool is_mlx5 = function != card.pci.end() && function->driver == "mlx5_core";
    if (is_mlx5 && !node.identity.is_virtual_function && port != nullptr && has_link(port->status))
      read_bit_errors(tree, node);
  }
}

bool manages_nvswitches(const input::FileTree& tree, const Card& card, const CardReading& reading) {
  CardClues clues;
  for (const NodeReading& node : reading.nodes) clues.boards.push_back(node.identity.board);
  for (std::size_t index = 0; index < card.size(); ++index) {
    const PciFunction& function = reading.pci[index];
    if (function.is_virtual_function || !is_infiniband_class(class_of(function))) continue;
    clues.infiniband_functions.push_back(card[index].folder);
  }
  return is_nvswitch_card(clues, [&](const std::string& path) { return tree.read(path).value_or(""); });
}

NodeReading read_identity(const input::FileTree& tree, const std::string& device, const PciFunction& function) {
  NodeReading node{.identity = {.type = NodeType::Adapter, .device = device, .pci = function.address}};
  for (const char* file : kDeviceFiles) read_file(tree, device_folder(device), file, node.identity);
  if (function.device_id != 0) node.identity.device_id = function.device_id;
  node.identity.is_virtual_function = function.is_virtual_function || is_virtual_device(node.identity.device_id);
  return node;
}

PciFunction read_function(const input::FileTree& tree, const Function& function) {
  const bool is_virtual = !function.physical_function.empty();
  if (function.folder.empty()) return {.address = function.address, .is_virtual_function = is_virtual};
  PciFunction reading = read_pci_function(tree, {function.address, function.folder}, is_virtual);
  const std::vector<PciFolder> chain = pci_folders_in(function.folder);
  if (chain.size() > 1) reading.parent = chain[chain.size() - 2].address;
  if (!function.devices.empty() && reading.driver == "") reading.driver.reset();  // only a driver makes devices
  return reading;
}

void read_bridges(const input::FileTree& tree, const Function& function, std::vector<PciFunction>& into) {
  const std::vector<PciFolder> chain = pci_folders_in(function.folder);
  for (std::size_t below = chain.size(); below > 1; --below) {
    PciFunction& bridge = into.emplace_back(read_pci_function(tree, chain[below - 2], false));
    bridge.is_bridge = true;
    if (below > 2) bridge.parent = chain[below - 3].address;
  }
}

}  // namespace

CardReading read_card(const input::FileTree& tree, const Card& card) {
  CardReading reading;
  for (const Function& function : card) reading.pci.push_back(read_function(tree, function));
  read_bridges(tree, card.front(), reading.pci);
  for (std::size_t index = 0; index < card.size(); ++index) {
    for (const std::string& device : card[index].devices) {
      reading.nodes.push_back(read_identity(tree, device, reading.pci[index]));
    }
    for (const std::string& device : card[index].subfunction_devices) {
      reading.nodes.emplace_back(read_identity(tree, device, reading.pci[index])).identity.is_virtual_function = true;
    }
  }
  // A card that left the bus answers no query, and each would hold us for a minute.
  if (!reading.pci.front().reads_all_ones) {
    // Its firmware refuses to give counters, and the driver logs each refusal.
    const bool is_management = manages_nvswitches(tree, card, reading);
    for (std::size_t index = 0; index < card.size(); ++index) reading.pci[index].manages_nvswitches = is_management;
    read_ports(tree, !is_management, reading);
    if (!is_management) read_signals(tree, reading);
  }
  std::erase_if(reading.pci, [](const PciFunction& function) { return function.address.empty(); });
  return reading;
}

}  // namespace ibwhy::host
