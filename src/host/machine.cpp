#include "host/machine.hpp"

#include <set>

#include "base/strings.hpp"
#include "host/card.hpp"
#include "host/surroundings.hpp"
#include "model/description.hpp"
#include "model/gap_kinds.hpp"
#include "model/pci.hpp"

namespace ibwhy::host {
namespace {

std::string read_line(const input::FileTree& tree, const std::string& path) {
  const std::string text = tree.read(path).value_or("");
  return std::string(trim(std::string_view(text).substr(0, text.find('\n'))));
}

// The soft limit, which is the one that a job meets: "Max locked memory  65536  unlimited  bytes".
std::optional<std::uint64_t> read_memlock(const input::FileTree& tree) {
  constexpr std::string_view kLabel = "Max locked memory";
  const std::string text = tree.read("proc/self/limits").value_or("");
  for (const std::string_view line : split(text, '\n')) {
    if (!line.starts_with(kLabel)) continue;
    const auto words = split_words(line.substr(kLabel.size()));
    if (!words.empty()) return words[0] == "unlimited" ? MachineReading::kUnlimited : parse_number(words[0]);
  }
  return std::nullopt;
}

std::optional<double> read_uptime(const input::FileTree& tree) {
  const std::string text = read_line(tree, "proc/uptime");
  const auto whole_seconds = parse_number(std::string_view(text).substr(0, text.find_first_of(". ")));
  return whole_seconds ? std::optional(static_cast<double>(*whole_seconds)) : std::nullopt;
}

std::string host_in_descriptions(const std::vector<NodeReading>& nodes) {
  for (const NodeReading& node : nodes) {
    if (std::string host = host_in_description(node.identity.description); !host.empty()) return host;
  }
  return "";
}

// An older driver does not count the bits. The card has counted its errors since it started, unless they were cleared.
void date_counts_from_boot(NodeReading& node, std::optional<double> uptime) {
  for (SignalReading& signal : node.signals) {
    if (!signal.bits && uptime > 0) signal.seconds = uptime;
  }
}

}  // namespace

View read_machine(const input::FileTree& tree) {
  View view{.coverage = Coverage::Host, .host = read_line(tree, "proc/sys/kernel/hostname")};
  view.machine.boot_id = read_line(tree, "proc/sys/kernel/random/boot_id");
  view.machine.uptime_seconds = read_uptime(tree);
  view.machine.memlock_bytes = read_memlock(tree);
  view.machine.is_exempt_from_memlock = is_exempt_from_memlock(tree);
  view.machine.is_container = is_container(tree);
  view.machine.vendor_tools = find_vendor_tools(tree);
  return view;
}

std::vector<GapItem> add_cards(const input::FileTree& tree, const Inventory& inventory, View& view) {
  std::vector<GapItem> unreadable;
  std::set<std::string> seen;  // cards behind one PCIe switch share bridges, and cards may share a bond
  for (const Card& card : inventory.cards) {
    CardReading reading = read_card(tree, card);
    for (PciFunction& function : reading.pci) {
      if (seen.insert(function.address).second) view.machine.pci.push_back(std::move(function));
    }
    for (InterfaceReading& interface : reading.interfaces) {
      if (seen.insert(interface.name).second) view.machine.interfaces.push_back(std::move(interface));
    }
    for (NodeReading& node : reading.nodes) {
      date_counts_from_boot(node, view.machine.uptime_seconds);
      view.nodes.push_back(std::move(node));
    }
    unreadable.insert(unreadable.end(), reading.unreadable_ports.begin(), reading.unreadable_ports.end());
  }
  view.machine.excluded = inventory.excluded;
  if (view.host.empty()) view.host = host_in_descriptions(view.nodes);
  for (NodeReading& node : view.nodes) node.identity.host = view.host;
  return unreadable;
}

void add_view(View view, const std::vector<GapItem>& unreadable_ports, Evidence& evidence) {
  if (!unreadable_ports.empty()) {
    evidence.gaps.push_back(make_gap<GapKind::DriverGaveNoState>({view.source}, unreadable_ports));
  }
  add_pci_observations(view, evidence);
  evidence.views.push_back(std::move(view));
}

}  // namespace ibwhy::host
