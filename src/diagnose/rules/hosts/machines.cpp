#include "diagnose/rules/hosts/machines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/strings.hpp"
#include "diagnose/suspects.hpp"
#include "model/devices.hpp"
#include "model/pci.hpp"
#include "model/sysfs_values.hpp"

namespace ibwhy::diagnose {
namespace {

void index_bus(Machine& machine) {
  const auto bus = std::ranges::find_if(machine.views, [](const View* view) { return !view->machine.pci.empty(); });
  if (bus == machine.views.end()) return;
  machine.bus = *bus;
  for (const PciFunction& function : machine.bus->machine.pci) {
    machine.functions.emplace(function.address, &function);
    if (function.manages_nvswitches) machine.management_cards.emplace(pci_card(function.address));
  }
}

void note_broken_cards(Machine& machine) {
  for (const auto& [address, function] : machine.functions) {
    const bool lacks_driver = function->driver == "" && !function->is_virtual_function && !machine.is_spare(*function);
    if (!function->is_bridge && (function->reads_all_ones || lacks_driver))
      machine.broken_cards.emplace(pci_card(address));
  }
}

std::vector<HostPort> own_ports(const Machine& machine, bool wants_ethernet) {
  std::vector<HostPort> ports = machine.all_ports;
  std::erase_if(ports, [&](const HostPort& port) {
    return (port.status.layer == LinkLayer::Ethernet) != wants_ethernet ||
           machine.manages_nvswitches(port.node->identity);
  });
  const auto is_virtual = [](const HostPort& port) { return port.node->identity.is_virtual_function; };
  if (!std::ranges::all_of(ports, is_virtual)) std::erase_if(ports, is_virtual);
  return ports;
}

void note_broken(const NodeIdentity& identity, Machine& machine) {
  if (!identity.pci.empty()) machine.broken_cards.emplace(pci_card(identity.pci));
  if (!identity.device.empty()) machine.broken_devices.insert(identity.device);
}

bool is_broken(const Machine& machine, const NodeIdentity& identity) {
  if (machine.broken_devices.contains(identity.device)) return true;
  // A function that has a device has a driver, whatever its siblings lack.
  const auto function = machine.functions.find(identity.pci);
  return function != machine.functions.end() && function->second->reads_all_ones;
}

void add_ports(const join::Cluster& cluster, const View& view, std::set<join::PortId>& seen, Machine& machine) {
  for (std::uint32_t index = 0; index < view.nodes.size(); ++index) {
    const join::Node& node = cluster.node(cluster.node_of(view, index));
    if (node.is_switch() || is_broken(machine, node.identity)) continue;
    for (const PortReading& reading : view.nodes[index].ports) {
      const join::Port* port = node.find_port(reading.number);
      if (port == nullptr || !seen.insert(port->id).second) continue;
      // Trimmed pastes from two hosts can look like one adapter, so one that names no host speaks for itself.
      const bool is_superseded = port->sightings.front().view->is_live();
      PortStatus status = machine.name.empty() && !is_superseded ? reading.status : port->status;
      status.layer = port->status.layer;
      machine.all_ports.push_back({&node, port, status, {&view, &reading}});
    }
  }
}

Machine machine_of(const join::Cluster& cluster, std::string name, std::vector<const View*> views) {
  if (views.front()->is_live()) views.resize(1);
  Machine machine{.name = std::move(name), .views = std::move(views)};
  index_bus(machine);
  for (const HungRead& read : machine.reading().hung_reads) {
    if (!read.is_of_ethernet_port) note_broken({.device = read.device, .pci = read.pci}, machine);
  }
  std::set<join::NodeId> adapters;
  for (const View* view : machine.views) {
    for (std::uint32_t index = 0; index < view->nodes.size(); ++index) {
      const join::Node& node = cluster.node(cluster.node_of(*view, index));
      if (!adapters.insert(node.id).second) continue;
      machine.adapters.push_back(&node);
      if (!node.identity.pci.empty()) machine.adapter_at.emplace(node.identity.pci, &node);
      if (is_all_ones_firmware(node.identity.firmware)) note_broken(node.identity, machine);
    }
  }
  std::set<join::PortId> seen;
  for (const View* view : machine.views) add_ports(cluster, *view, seen, machine);

  machine.ports = own_ports(machine, false);
  machine.ethernet_ports = own_ports(machine, true);
  note_broken_cards(machine);
  return machine;
}

bool was_up_before(const HostPort& port, const join::Cluster& before) {
  std::vector<join::NodeId> nodes = before.nodes_with_guid(port.node->any_guid());
  const join::Host* host = before.find_host(port.node->identity.host);
  if (nodes.empty() && host != nullptr && !port.node->any_guid()) nodes = host->adapters;
  return std::ranges::any_of(nodes, [&](join::NodeId id) {
    const join::Node& node = before.node(id);
    const join::Port* earlier = node.find_port(port.port->id.number);
    const bool is_same = node.any_guid() || node.identity.device == port.node->identity.device;
    return is_same && earlier != nullptr && (earlier->status.state > PortState::Down || earlier->link);
  });
}

}  // namespace

int nominal_gigabits(Rate rate) {
  const double lane = lane_gigabits(rate.speed);
  const double round =
      rate.speed >= Speed::EDR ? 25 * std::floor(lane / 25) : (rate.speed >= Speed::QDR ? std::floor(lane) : lane);
  return static_cast<int>(rate.lanes * round);
}

int HostPort::gigabits() const { return is_up() ? nominal_gigabits(status.rate) : 0; }

std::string HostPort::name() const {
  const NodeIdentity& identity = node->identity;
  const std::string& device = identity.device.empty() ? identity.pci : identity.device;
  return device.empty() ? "the port" : fmt::format("{} port {}", device, port->id.number);
}

std::string HostPort::full_name() const {
  return node->identity.host.empty() ? name() : name() + " of " + node->identity.host;
}

std::string HostPort::state_text() const {
  if (status.physical == PhysicalState::Unknown) return std::string(to_string(status.state));
  return fmt::format("{}/{}", to_string(status.state), to_string(status.physical));
}

Fact HostPort::fact(const std::string& text) const { return {full_name() + " " + text, to_string(sighting.source())}; }

bool Machine::is_confined() const {
  const auto is_virtual = [](const join::Node* node) { return node->identity.is_virtual_function; };
  const auto is_physical = [](const auto& entry) {
    return !entry.second->is_bridge && !entry.second->is_virtual_function;
  };
  // The driver that made a virtual function's device has made its card's too.
  const bool sees_only_its_own =
      !adapters.empty() && std::ranges::all_of(adapters, is_virtual) && std::ranges::any_of(functions, is_physical);
  return reading().is_container || sees_only_its_own;
}

bool Machine::is_booting(const Thresholds& thresholds) const {
  const std::optional<double> uptime = reading().uptime_seconds;
  return uptime && *uptime < static_cast<double>(thresholds.boot_seconds);
}

bool Machine::manages_nvswitches(const NodeIdentity& adapter) const {
  return is_nvswitch_board(adapter.board) || management_cards.contains(std::string(pci_card(adapter.pci)));
}

// Beside InfiniBand, Ethernet is for storage and management. So many fast ports are rails, though.
bool Machine::runs_jobs_on_ethernet() const {
  constexpr std::size_t kManyPorts = 6;
  constexpr int kFastGigabits = 100;
  const std::size_t fast =
      std::ranges::count_if(ethernet_ports, [](const HostPort& port) { return port.gigabits() >= kFastGigabits; });
  return ports.empty() || (fast >= kManyPorts && fast > 2 * ports.size());
}

double Machine::port_gigabits(std::string_view card) const {
  double fastest = 0;
  for (const HostPort& port : all_ports) {
    const double coding = port.status.rate.speed <= Speed::QDR ? 0.8 : 0.94;
    if (port.is_up() && pci_card(port.node->identity.pci) == card)
      fastest = std::max(fastest, gigabits(port.status.rate) * coding);
  }
  return fastest;
}

bool Machine::is_spare(const PciFunction& function) const {
  if (class_of(function) != kEthernetClass) return false;
  bool has_other_kind = false;
  bool has_twin = false;
  for (const auto& [address, other] : functions) {
    if (other->is_bridge || other->is_virtual_function || other == &function) continue;
    const bool is_working = other->driver != "";
    if (is_infiniband_class(class_of(*other)) && !other->manages_nvswitches) return true;
    has_twin |= is_working && other->device_id == function.device_id;
    has_other_kind |= is_working && other->device_id != function.device_id;
  }
  return !ports.empty() || (has_other_kind && !has_twin);
}

const PciFunction* Machine::bridge_above(const PciFunction& function) const {
  const auto found = functions.find(function.parent);
  return function.parent.empty() || found == functions.end() ? nullptr : found->second;
}

std::vector<const PciFunction*> Machine::cards() const {
  std::vector<const PciFunction*> cards;
  if (bus == nullptr) return cards;
  std::set<std::string_view> seen;
  for (const PciFunction& function : bus->machine.pci) {
    if (function.is_bridge || function.is_virtual_function) continue;
    if (function.address.empty() || seen.insert(pci_card(function.address)).second) cards.push_back(&function);
  }
  return cards;
}

Suspect Machine::suspect(const PciFunction& function) const {
  const auto adapter = adapter_at.find(function.address);
  Suspect suspect = adapter != adapter_at.end()
                        ? node_suspect(*adapter->second)
                        : Suspect{.type = SuspectType::Adapter, .host = name, .pci = function.address};
  if (is_all_ones_firmware(suspect.firmware)) suspect.firmware.clear();
  return suspect;
}

Fact Machine::fact(const PciFunction& function, const std::string& text) const {
  const std::string subject = function.address.empty() ? "the card" : function.address;
  return {
      fmt::format("{}{}{}{} {}", function.is_bridge ? "bridge " : "", subject, name.empty() ? "" : " in ", name, text),
      to_string(Source{bus->source, function.line})};
}

std::vector<Machine> machines_of(const join::Cluster& cluster) {
  std::vector<Machine> machines;
  for (const auto& [key, host] : cluster.hosts()) {
    if (!host.name.empty() && !host.views.empty()) machines.push_back(machine_of(cluster, host.name, host.views));
    if (!host.name.empty()) continue;
    for (const View* view : host.views) machines.push_back(machine_of(cluster, "", {view}));
  }
  return machines;
}

Candidate about_port(const std::string& symptom, const HostPort& port, const join::Cluster& cluster) {
  return {.symptom = symptom,
          .suspects = {link_suspect(cluster, port.port->id), node_suspect(*port.node)},
          .details = {{"port_name", port.full_name()}, {"state", port.state_text()}}};
}

std::string sign_of_use(const HostPort& port, const Context& context) {
  // A port keeps its LID when it goes down.
  if (port.status.lid && port.status.lid->is_assigned())
    return fmt::format("it still has LID {}", port.status.lid->value);
  const auto counter = [&](Counter which) { return port.port->counter(which).value_or(0); };
  if (counter(Counter::LinkDowned) > 0) return "its link went down " + counted(counter(Counter::LinkDowned), "time");
  if (counter(Counter::XmitData) > 0 || counter(Counter::RcvData) > 0) return "it has carried traffic";
  if (was_up_before(port, context.before)) return "it was up in the earlier reading";
  return port.port->link ? "another input shows a cable at it" : "";
}

bool is_expected_by_name(const HostPort& port, const Settings& settings) {
  const std::string& device = port.node->identity.device;
  const std::vector<std::string>& names = settings.expected_ports.names;
  return std::ranges::count(names, fmt::format("{}:{}", device, port.port->id.number)) > 0 ||
         (port.port->id.number == 1 && std::ranges::count(names, device) > 0);
}

}  // namespace ibwhy::diagnose
