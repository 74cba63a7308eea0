#include "diagnose/rules/hosts/rails.hpp"

#include <algorithm>
#include <bit>
#include <span>

#include "diagnose/rules/majority.hpp"
#include "model/pci.hpp"

namespace ibwhy::diagnose {
namespace {

constexpr int kFastestOnboard = 25;  // Gb/s

using PortGroup = std::vector<HostPort>;

bool has_onboard_rate(const HostPort& port) {
  return port.status.layer == LinkLayer::Ethernet && port.is_up() && port.gigabits() <= kFastestOnboard;
}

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
    if (port.is_up()) in_use.insert(position_of(port));
  }
  if (!in_use.empty()) std::erase_if(group, [&](const HostPort& port) { return !in_use.contains(position_of(port)); });
}

// Of one model, the few ports that answer to another manager, or are slow Ethernet beside fast, have another job.
void split_by_fabric(const PortGroup& model, std::vector<PortGroup>& groups) {
  const Majority<Lid> managers = managers_of(model);
  const bool has_fast_ports = top_rate(model) > kFastestOnboard;
  std::map<std::pair<Lid, bool>, PortGroup> by_fabric;
  for (const HostPort& port : model) {
    const bool is_elsewhere = managers.is_clear() && port.is_active() && port.status.sm_lid;
    by_fabric[{is_elsewhere ? *port.status.sm_lid : managers.leader(), has_fast_ports && has_onboard_rate(port)}]
        .push_back(port);
  }
  for (auto& [fabric, group] : by_fabric) groups.push_back(std::move(group));
}

std::map<CardModel, PortGroup> by_model(const PortGroup& ports) {
  std::map<CardModel, PortGroup> models;
  for (const HostPort& port : ports) models[model_of(port)].push_back(port);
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
  if (model_of(other.front()) == model_of(main.front())) return !has_onboard_rate(other.front());
  // Two fabrics often have their managers at one LID. A card for storage then still differs by its second port.
  if (ports_of_card(other.front()) != ports_of_card(main.front())) return false;
  if (count_up(other) == 0) return model_of(other.front()).first == model_of(main.front()).first;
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

// Their ports cannot be seen, and another finding accuses them.
std::size_t broken_functions(const Machine& machine) {
  return std::ranges::count_if(machine.functions, [&](const auto& entry) {
    const auto& [address, function] = entry;
    const auto adapter = machine.adapter_at.find(address);
    const bool is_unread = adapter == machine.adapter_at.end() ||
                           machine.broken_devices.contains(adapter->second->identity.device) ||
                           adapter->second->ports.empty() || function->reads_all_ones;
    return is_unread && !function->is_virtual_function && !function->manages_nvswitches &&
           !machine.is_spare(*function) && machine.broken_cards.contains(std::string(pci_card(address)));
  });
}

}  // namespace

CardModel model_of(const HostPort& port) { return {port.node->identity.device_id, port.node->identity.board}; }

std::pair<char, int> position_of(const HostPort& port) {
  const NodeIdentity& identity = port.node->identity;
  return {identity.pci.empty() || identity.is_virtual_function ? '0' : identity.pci.back(), port.port->id.number};
}

bool is_idle_ethernet(const HostPort& port) {
  return has_onboard_rate(port) && port.port->counter(Counter::XmitData).value_or(0) == 0;
}

std::vector<HostPort> commonest_ports(const Machine& machine) {
  PortGroup commonest;
  for (auto& [model, group] : by_model(machine.ports)) {
    if (group.size() > commonest.size()) commonest = std::move(group);
  }
  return commonest;
}

bool RailCount::holds(const HostPort& port) const { return std::ranges::count(rails, port.port, &HostPort::port) > 0; }

bool may_be_a_rail(const HostPort& port, const RailCount& count, const Settings& settings) {
  const ExpectedPorts& expected = settings.expected_ports;
  if (expected.count > 0) return count.holds(port);
  return expected.names.empty() ? !is_idle_ethernet(port) : is_expected_by_name(port, settings);
}

RailCount count_rails(const Machine& machine, const Context& context) {
  const ExpectedPorts& expected = context.settings.expected_ports;
  RailCount count;
  if (expected.count == 0) return count;
  PortGroup ports;
  for (const HostPort& port : machine.job_ports()) {
    (expected.gigabits == 0 && is_idle_ethernet(port) ? count.idle : ports).push_back(port);
  }
  count.rails = choose_rails(ports, expected, machine);
  for (const HostPort& port : count.rails) {
    if (port.is_down() && (port.status.layer == LinkLayer::Ethernet || sign_of_use(port, context).empty())) {
      count.down.push_back(port);
    } else if (machine.has_settled(port, context.settings.thresholds) && port.gigabits() > 0 &&
               port.gigabits() < expected.gigabits) {
      count.slow.push_back(port);
    }
  }
  // A rail that another finding accuses is present.
  const std::size_t present = count.rails.size() - count.down.size() - count.slow.size();
  count.lacking = expected.count - std::min(expected.count, present + broken_functions(machine));
  return count;
}

}  // namespace ibwhy::diagnose
