#include "join/ethernet.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "join/cluster.hpp"
#include "join/ordering.hpp"
#include "join/readings.hpp"

namespace ibwhy::join {
namespace {

using Views = std::vector<const View*>;

bool shows_roce(const View* view) {
  return !view->machine.interfaces.empty() ||
         std::ranges::any_of(view->nodes, [](const NodeReading& node) { return !node.roce.empty(); });
}

std::pair<std::string_view, std::uint32_t> place_in_inputs(const View* view) {
  if (!view->nodes.empty()) return {view->source, view->nodes.front().line};
  return {view->source, view->machine.interfaces.empty() ? 0 : view->machine.interfaces.front().line};
}

// A tool that was run for fewer or more machines than the others cannot be placed, unless there is only one with ports.
// That has the first output of each file; one that repeats it is another machine's.
void group_outputs(Views views, std::vector<Views>& groups) {
  std::ranges::stable_sort(views, {}, place_in_inputs);
  std::map<std::string_view, Views> by_tool;
  std::size_t machines = 1;
  for (const View* view : views) {
    by_tool[view->tool].push_back(view);
    if (!view->nodes.empty()) machines = std::max(machines, by_tool[view->tool].size());
  }
  const bool has_ports = std::ranges::any_of(views, [](const View* view) { return !view->nodes.empty(); });
  std::vector<Views> own(machines);
  for (const auto& [tool, outputs] : by_tool) {
    for (std::size_t index = 0; index < outputs.size(); ++index) {
      const bool is_first_of_file = index == 0 || outputs[index - 1]->source != outputs[index]->source;
      const bool fits = outputs.size() == machines || (machines == 1 && has_ports && is_first_of_file);
      (fits ? own[index % machines] : groups.emplace_back()).push_back(outputs[index]);
    }
  }
  std::ranges::copy_if(own, std::back_inserter(groups), [](const Views& group) { return !group.empty(); });
}

// Whoever pastes a session pastes it in the order in which it happened.
Views newest_first(Views views) {
  for (auto first = views.begin(); first != views.end();) {
    const auto last = std::find_if(first, views.end(), [&](const View* view) { return !is_one_text(**first, *view); });
    if (!(*first)->is_in_a_thread) std::ranges::stable_sort(first, last, std::greater(), place_in_inputs);
    first = last;
  }
  return views;
}

void merge_interface(const View& view, const InterfaceReading& read, Interface& merged) {
  const Source source{view.source, read.line};
  if (merged.mtu == 0 && (read.mtu != 0 || merged.source.name.empty())) merged.source = source;
  if (!merged.has_priorities()) merged.priority_source = source;
  if (merged.counters.empty()) {
    merged.counters = read.counters;
    merged.counter_source = source;
    merged.counter_time = view.time;
  }
  fill(merged.name, read.name);
  fill(merged.pci, read.pci);
  fill(merged.is_enabled, read.is_enabled);
  fill(merged.has_carrier, read.has_carrier);
  fill(merged.mtu, read.mtu);
  fill(merged.megabits, read.megabits);
  fill(merged.has_address, read.has_address);
  fill(merged.lower, read.lower);
  fill(merged.master, read.master);
  fill(merged.is_bond_member, read.is_bond_member);
  fill(merged.bond_mode, read.bond_mode);
  fill(merged.aggregator, read.aggregator);
  fill(merged.pfc_priorities, read.pfc_priorities);
  fill(merged.trust, read.trust);
}

void add_interfaces(Machine& machine) {
  for (const View* view : newest_first(machine.views)) {
    for (const InterfaceReading& read : view->machine.interfaces) {
      const std::string key = read.name.empty() ? fmt::format("#{}", machine.interfaces.size()) : read.name;
      merge_interface(*view, read, machine.interfaces[key]);
    }
  }
}

void add_gid_tables(Machine& machine) {
  for (const View* view : newest_first(machine.views)) {
    for (const NodeReading& node : view->nodes) {
      for (const RoceReading& read : node.roce) {
        RocePort& merged = machine.roce[{node.identity.device, read.port}];
        fill(merged.interface, read.interface);
        const bool is_settled = merged.has_gid_table || merged.routable_gid() != nullptr;
        if (is_settled || (!read.has_gid_table && !merged.gids.empty())) continue;
        merged.has_gid_table = read.has_gid_table;
        merged.gids = read.gids;
        merged.source = {view->source, read.line != 0 ? read.line : node.line};
      }
    }
  }
}

std::string interface_beneath(const HostPort& port, const RocePort& roce, const Machine& machine) {
  if (!roce.interface.empty()) return roce.interface;
  for (const GidEntry& gid : roce.gids) {
    const Interface* above = machine.find_interface(gid.interface);
    if (!gid.interface.empty()) return above != nullptr && !above->lower.empty() ? above->lower : gid.interface;
  }
  for (const auto& [name, interface] : machine.interfaces) {
    if (!interface.pci.empty() && interface.pci == port.node->identity.pci) return name;
  }
  return "";
}

Rate rate_of_total(std::uint64_t megabits) {
  constexpr std::uint32_t kMega = 1000;
  for (const Speed speed : {Speed::QDR, Speed::EDR, Speed::NDR}) {
    for (const std::uint8_t lanes : {1, 2, 4, 8}) {
      if (std::cmp_equal(nominal_gigabits({lanes, speed}), megabits / kMega)) return {lanes, speed};
    }
  }
  return {};
}

// A RoCE port has no state, rate or MTU of its own: the kernel takes them from the interface.
void complete_status(const Interface& interface, const std::vector<const Interface*>& wires, HostPort& port) {
  PortStatus& status = port.status;
  if (status.state == PortState::Unknown && interface.has_carrier)
    status.state = *interface.has_carrier ? PortState::Active : PortState::Down;
  // A bond has the rate of all its members when none is down, which is judged apart.
  const std::uint32_t fastest = std::ranges::max(wires, {}, &Interface::megabits)->megabits;
  const Rate rate = rate_of_total(fastest * (interface.bond_mode == BondMode::AllActive ? wires.size() : 1));
  // For most drivers, older kernels give every rate above 40 Gb/s as this one.
  const bool may_be_wrong = status.rate == Rate{4, Speed::EDR} || wires.size() > 1;
  if (rate.is_known() && (may_be_wrong || !status.rate.is_known())) status.rate = rate;
  if (interface.mtu != 0) status.mtu = roce_mtu(interface.mtu);
}

Aspects aspects_of_roce(const HostPort& port, const RocePort& roce, const Machine& machine) {
  Aspects aspects;
  aspects.add_if(port.status.state != PortState::Unknown, Aspect::PortState);
  aspects.add_if(port.gigabits() > 0, Aspect::Rate);
  aspects.add_if(port.status.mtu != 0, Aspect::LinkSettings);
  aspects.add_if(roce.has_gid_table || roce.routable_gid() != nullptr, Aspect::Gids);
  for (const Interface* wire : machine.wires_of(port)) {
    aspects.add(wire->counters.aspects());
    aspects.add_if(wire->has_priorities(), Aspect::Priorities);
    aspects.add_if(wire->is_bond_member && wire->name != roce.interface, Aspect::Bond);
  }
  return aspects;
}

void add_addresses(const RoceReading& roce, const std::string& host, std::vector<HostAlias>& aliases) {
  for (const GidEntry& gid : roce.gids) {
    if (gid.scope != GidScope::LinkLocal && gid.version != RoceVersion::V1) aliases.push_back({gid.address, host});
  }
}

}  // namespace

std::vector<Views> group_by_machine(const Cluster& cluster, const Views& unnamed) {
  std::map<std::string, Views> by_file;
  for (const View* view : unnamed) by_file[cluster.host_of(*view).file].push_back(view);
  std::erase_if(by_file, [](const auto& entry) { return std::ranges::none_of(entry.second, shows_roce); });
  std::vector<Views> groups;
  for (const View* view : unnamed) {
    const auto together = by_file.find(cluster.host_of(*view).file);
    if (together != by_file.end() && !view->is_live) continue;
    if (together != by_file.end()) std::erase(together->second, view);
    groups.push_back({view});
  }
  for (auto& [file, views] : by_file) group_outputs(std::move(views), groups);
  return groups;
}

std::vector<HostAlias> addresses_in_gids(const std::map<std::string, Host>& hosts) {
  std::vector<HostAlias> aliases;
  for (const auto& [key, host] : hosts) {
    if (!names_a_host(host.name)) continue;
    for (const View* view : host.views) {
      for (const NodeReading& node : view->nodes) {
        for (const RoceReading& roce : node.roce) add_addresses(roce, host.name, aliases);
      }
    }
  }
  return aliases;
}

void add_ethernet(Machine& machine) {
  add_interfaces(machine);
  add_gid_tables(machine);
  for (HostPort& port : machine.all_ports) {
    if (!port.is_ethernet()) continue;
    RocePort& roce = machine.roce[port.rail()];
    roce.interface = interface_beneath(port, roce, machine);
    if (const Interface* interface = machine.interface_of(port))
      complete_status(*interface, machine.wires_of(port), port);
    roce.aspects = aspects_of_roce(port, roce, machine);
  }
}

}  // namespace ibwhy::join
