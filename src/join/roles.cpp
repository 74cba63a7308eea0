#include "join/roles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <span>

#include "base/majority.hpp"
#include "model/devices.hpp"

namespace ibwhy::join {
namespace {

using PortGroup = std::vector<HostPort>;

std::size_t count_up(const PortGroup& group) { return std::ranges::count_if(group, &HostPort::is_up); }

int top_rate(const PortGroup& group) { return std::ranges::max(group, {}, &HostPort::gigabits).gigabits(); }

Majority<Lid> managers_of(const PortGroup& group) {
  Majority<Lid> managers;
  for (const HostPort& port : group) {
    if (port.is_active() && port.status.sm_lid) managers.add(*port.status.sm_lid);
  }
  return managers;
}

// Many sites cable only the first port of each card.
void drop_spare_positions(PortGroup& group) {
  std::set<std::pair<char, int>> in_use;
  for (const HostPort& port : group) {
    if (port.is_up()) in_use.insert(port.position());
  }
  if (!in_use.empty()) std::erase_if(group, [&](const HostPort& port) { return !in_use.contains(port.position()); });
}

// Of one model, the few ports that answer to another manager, or are slow Ethernet beside fast, have another job.
void split_by_fabric(const PortGroup& model, std::vector<PortGroup>& groups) {
  const Majority<Lid> managers = managers_of(model);
  const bool has_fast_ports =
      std::ranges::any_of(model, [](const HostPort& port) { return port.is_up() && !port.has_onboard_rate(); });
  std::map<std::pair<Lid, bool>, PortGroup> by_fabric;
  for (const HostPort& port : model) {
    const bool is_elsewhere = managers.is_clear() && port.is_active() && port.status.sm_lid;
    by_fabric[{is_elsewhere ? *port.status.sm_lid : managers.leader(), has_fast_ports && port.has_onboard_rate()}]
        .push_back(port);
  }
  for (auto& [fabric, group] : by_fabric) groups.push_back(std::move(group));
}

std::map<CardModel, PortGroup> by_model(const PortGroup& ports) {
  std::map<CardModel, PortGroup> models;
  for (const HostPort& port : ports) models[port.model()].push_back(port);
  return models;
}

// Those with the most ports up come first.
std::vector<PortGroup> groups_of(const PortGroup& ports) {
  std::vector<PortGroup> groups;
  for (auto& [model, group] : by_model(ports)) {
    drop_spare_positions(group);
    split_by_fabric(group, groups);
  }
  std::ranges::stable_sort(groups, std::greater(),
                           [](const PortGroup& group) { return std::pair(count_up(group), top_rate(group)); });
  return groups;
}

// Of several groups of this size, the faster; and of equally fast ones, one that has lost a port.
const PortGroup* group_of_size(const std::vector<PortGroup>& groups, std::size_t size) {
  const auto rank = [](const PortGroup& group) { return std::pair(top_rate(group), group.size() - count_up(group)); };
  const PortGroup* best = nullptr;
  for (const PortGroup& group : groups) {
    const bool fits = group.size() == size && count_up(group) > 0;
    if (fits && (best == nullptr || rank(group) > rank(*best))) best = &group;
  }
  return best;
}

// A card that was replaced by another model, or rails on two subnets, make a second group that completes the first.
bool may_complete(const PortGroup& main, const PortGroup& other, const Machine& machine) {
  const auto ports_of_card = [&](const HostPort& port) {
    return std::ranges::count_if(machine.all_ports, [&](const HostPort& sibling) {
      return !sibling.node->identity.is_virtual_function &&
             pci_card(sibling.node->identity.pci) == pci_card(port.node->identity.pci);
    });
  };
  if (other.front().model() == main.front().model()) return !other.front().has_onboard_rate();
  // Two fabrics often have their managers at one LID. A card for storage then still differs by its second port.
  if (ports_of_card(other.front()) != ports_of_card(main.front())) return false;
  if (count_up(other) == 0) return other.front().model().first == main.front().model().first;
  return managers_of(other).leader() == managers_of(main).leader() && top_rate(other) == top_rate(main);
}

PortGroup completed(const std::vector<PortGroup>& groups, std::size_t wanted, const Machine& machine) {
  PortGroup rails = groups.front();
  for (const PortGroup& other : std::span(groups).subspan(1)) {
    if (may_complete(groups.front(), other, machine) && rails.size() + other.size() <= wanted)
      rails.insert(rails.end(), other.begin(), other.end());
  }
  return rails.size() == wanted ? rails : groups.front();
}

PortGroup choose_rails(const PortGroup& ports, const ExpectedPorts& expected, const Machine& machine) {
  std::vector<PortGroup> groups = groups_of(ports);
  const auto is_too_slow = [&](const PortGroup& group) { return top_rate(group) < expected.gigabits; };
  if (!std::ranges::all_of(groups, is_too_slow)) std::erase_if(groups, is_too_slow);
  if (const PortGroup* exact = group_of_size(groups, expected.count)) return *exact;
  // Rails come in powers of two. Seven alike and two others are not the eight that were asked for.
  // Half may be enough to tell: two rails and two storage ports are a common four, but four and four no common eight.
  constexpr std::size_t kManyRails = 8;
  const std::size_t fewest_alike = (expected.count / 2) + (expected.count < kManyRails ? 1 : 0);
  const bool means_one_kind =
      std::has_single_bit(expected.count) && !groups.empty() && count_up(groups.front()) >= fewest_alike;
  return means_one_kind ? completed(groups, expected.count, machine) : ports;
}

bool was_never_up(const HostPort& port) {
  return port.is_down() && !port.has_carried_rdma() && port.port->lid_count() == 0;
}

// Nothing if the expected number of ports could be of either layer.
std::optional<bool> expects_ethernet(const Machine& machine, const ExpectedPorts& expected) {
  constexpr std::size_t kManyRails = 8;
  const auto may_fit = [&](const HostPort& port) {
    return port.is_down() ||
           (port.gigabits() >= expected.gigabits && (expected.gigabits > 0 || !port.is_idle_ethernet()));
  };
  const std::size_t infiniband = std::ranges::count_if(machine.ports, may_fit);
  const std::size_t ethernet = std::ranges::count_if(machine.ethernet_ports, may_fit);
  // Storage on Ethernet must not stand in for InfiniBand rails of which some have gone.
  const bool is_too_few = 2 * infiniband < expected.count + (expected.count < kManyRails ? 0 : 1);
  if (is_too_few && 2 * ethernet > expected.count) return true;
  const std::size_t used = std::ranges::count_if(machine.ethernet_ports, &HostPort::has_carried_rdma);
  if (used == expected.count && infiniband < expected.count && std::ranges::all_of(machine.ports, was_never_up))
    return true;
  return infiniband == expected.count && used == 0 ? std::optional(false) : std::nullopt;
}

// The second port of a card is often left in InfiniBand mode, with no cable.
bool is_spare_beside_roce(const HostPort& port, const Machine& machine) {
  const auto is_busy_sibling = [&](const HostPort& other) {
    return other.is_up() && other.has_carried_rdma() &&
           pci_card(other.node->identity.pci) == pci_card(port.node->identity.pci);
  };
  return was_never_up(port) && std::ranges::any_of(machine.ethernet_ports, is_busy_sibling);
}

// Beside InfiniBand, Ethernet is for storage and management. So many fast ports are rails, though.
bool runs_jobs_on_ethernet(const Machine& machine, const ExpectedPorts& expected) {
  constexpr std::size_t kManyPorts = 6;
  constexpr int kFastGigabits = 100;
  if (machine.ports.empty()) return true;
  if (const auto is_expected = expected.count > 0 ? expects_ethernet(machine, expected) : std::nullopt)
    return *is_expected;
  std::set<PortKind> fast_kinds;
  for (const HostPort& port : machine.ethernet_ports) {
    if (port.is_down() ? port.has_carried_rdma() : port.gigabits() >= kFastGigabits) fast_kinds.insert(port.kind());
  }
  const std::size_t fast = std::ranges::count_if(
      machine.ethernet_ports, [&](const HostPort& port) { return fast_kinds.contains(port.kind()); });
  return (fast >= kManyPorts && fast > 2 * machine.ports.size()) ||
         std::ranges::all_of(machine.ports, [&](const HostPort& port) { return is_spare_beside_roce(port, machine); });
}

// A host's front end is fast Ethernet too. The rails are the kinds of port that have carried RDMA, and the commonest.
void drop_front_end(PortGroup& ports) {
  std::map<PortKind, std::size_t> sizes;
  std::set<PortKind> used;
  std::size_t largest = 0;
  for (const HostPort& port : ports) {
    const PortKind kind = port.kind();
    largest = std::max(largest, ++sizes[kind]);
    if (port.has_carried_rdma()) used.insert(kind);
  }
  std::erase_if(ports, [&](const HostPort& port) {
    const PortKind kind = port.kind();
    return !used.contains(kind) && (sizes.at(kind) < largest || (largest == 1 && !used.empty()));
  });
}

PortGroup rails_of(const Machine& machine, const ExpectedPorts& expected) {
  if (expected.count == 0 && !expected.names.empty()) {
    PortGroup named = machine.all_ports;
    std::erase_if(named, [&](const HostPort& port) { return !is_expected_by_name(port, expected); });
    return named;
  }
  PortGroup ports = machine.job_ports();
  if (expected.gigabits == 0) std::erase_if(ports, [](const HostPort& port) { return port.is_idle_ethernet(); });
  if (expected.count > 0) return choose_rails(ports, expected, machine);
  // Without the operator's word, nothing shows that an InfiniBand port is no rail.
  if (!machine.runs_jobs_on_ethernet) return ports;
  drop_front_end(ports);
  ports.insert(ports.end(), machine.ports.begin(), machine.ports.end());
  return ports;
}

Role role_beside_rails(const HostPort& port, const Machine& machine) {
  if (machine.manages_nvswitches(port.node->identity)) return Role::Management;
  if (port.node->identity.is_virtual_function) return Role::Virtual;
  return port.is_idle_ethernet() ? Role::Idle : Role::Storage;
}

// A slow port without RDMA traffic may be a rail that fell back, or one whose traffic no tool has shown.
bool may_be_a_rail_though_idle(const HostPort& port, const Machine& machine) {
  const auto is_busy = [](const HostPort& other) { return other.is_up() && !other.is_idle_ethernet(); };
  const auto is_busy_twin = [&](const HostPort& other) { return is_busy(other) && other.kind() == port.kind(); };
  if (!port.port->aspects.has(Aspect::Traffic) && !machine.is_live() &&
      std::ranges::none_of(machine.ethernet_ports, is_busy))
    return true;
  return port.model() != CardModel{} && std::ranges::count_if(machine.ethernet_ports, is_busy_twin) > 1;
}

bool is_roce_port(const HostPort& port, const Machine& machine, const ExpectedPorts& expected) {
  if (port.has_carried_rdma() || is_software_device(port.node->identity) || (expected.is_given() && port.is_rail()))
    return true;
  if (!machine.runs_jobs_on_ethernet) return false;
  if (port.is_idle_ethernet()) return may_be_a_rail_though_idle(port, machine);
  // The spare ports of an onboard card are as idle as the one that is up.
  return !port.is_down() || std::ranges::none_of(machine.ethernet_ports, [&](const HostPort& other) {
    return other.model() == port.model() && other.is_idle_ethernet() && !may_be_a_rail_though_idle(other, machine);
  });
}

}  // namespace

void assign_roles(Machine& machine, const ExpectedPorts& expected) {
  machine.runs_jobs_on_ethernet = runs_jobs_on_ethernet(machine, expected);
  std::set<const Port*> rails;
  for (const HostPort& rail : rails_of(machine, expected)) rails.insert(rail.port);
  for (PortGroup* ports : {&machine.all_ports, &machine.ports, &machine.ethernet_ports}) {
    for (HostPort& port : *ports)
      port.role = rails.contains(port.port) ? Role::Compute : role_beside_rails(port, machine);
  }
  std::ranges::copy_if(machine.ethernet_ports, std::back_inserter(machine.roce_ports),
                       [&](const HostPort& port) { return is_roce_port(port, machine, expected); });
}

bool is_expected_by_name(const HostPort& port, const ExpectedPorts& expected) {
  const std::string& device = port.node->identity.device;
  return std::ranges::count(expected.names, fmt::format("{}:{}", device, port.port->id.number)) > 0 ||
         (port.port->id.number == 1 && std::ranges::count(expected.names, device) > 0);
}

std::vector<HostPort> commonest_ports(const Machine& machine) {
  PortGroup commonest;
  for (auto& [model, group] : by_model(machine.ports)) {
    if (group.size() > commonest.size()) commonest = std::move(group);
  }
  for (auto& [model, group] : by_model(machine.ethernet_ports)) {
    if (group.size() > std::max(commonest.size(), 2 * machine.ports.size())) commonest = std::move(group);
  }
  return commonest;
}

}  // namespace ibwhy::join
