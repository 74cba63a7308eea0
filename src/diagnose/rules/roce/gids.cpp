// RoCE ports that have no GID which can be routed, or have it at another index than similar ones.
#include <fmt/format.h>

#include <algorithm>

#include "base/strings.hpp"
#include "diagnose/rules/roce/odd_ones.hpp"

namespace ibwhy::diagnose {
namespace {

// Such an address comes and goes with its pod, whose interface the host does not have.
bool is_of_a_pod(const Machine& machine, const GidEntry* gid) {
  return gid != nullptr && machine.is_live() && !machine.interfaces.empty() && !gid->interface.empty() &&
         machine.find_interface(gid->interface) == nullptr;
}

// A member of a bond or a bridge has no address of its own. One of a VRF has, which shows on the other members.
bool should_have_address(const Machine& machine, const HostPort& port) {
  const auto has_master = [&](const HostPort& one) {
    const join::Interface* interface = machine.interface_of(one);
    return interface != nullptr && !interface->master.empty();
  };
  const auto is_addressed_member = [&](const HostPort& other) {
    return has_master(other) && !machine.interface_of(other)->is_bond_member &&
           machine.roce_of(other).routable_gid() != nullptr;
  };
  const auto serves_a_pod = [&](const HostPort& other) {
    return is_of_a_pod(machine, machine.roce_of(other).routable_gid());
  };
  return !port.is_down() && (!has_master(port) || std::ranges::any_of(machine.roce_ports, is_addressed_member)) &&
         std::ranges::none_of(machine.roce_ports, serves_a_pod);
}

// Nothing if neither the GID table nor the interface's addresses were read.
std::optional<bool> has_address(const Machine& machine, const HostPort& port) {
  const join::RocePort& roce = machine.roce_of(port);
  // The oldest cards have RoCE v1 alone, which nothing routes.
  const auto is_v1 = [](const GidEntry& gid) { return gid.version == RoceVersion::V1; };
  if (!roce.gids.empty() && std::ranges::all_of(roce.gids, is_v1)) return std::nullopt;
  if (roce.routable_gid() != nullptr || roce.has_gid_table) return roce.routable_gid() != nullptr;
  const join::Interface* interface = machine.interface_of(port);
  if (interface == nullptr) return std::nullopt;
  const bool has_vlan = std::ranges::any_of(machine.interfaces, [&](const auto& entry) {
    return entry.second.lower == interface->name && entry.second.has_address.value_or(true);
  });
  return has_vlan ? std::nullopt : interface->has_address;
}

// The addresses are then on the virtual functions, inside guests or pods.
bool has_virtual_functions(const Machine& machine, const HostPort& port) {
  return !port.node->identity.is_virtual_function && std::ranges::any_of(machine.functions, [&](const auto& entry) {
    return entry.second->is_virtual_function &&
           entry.second->parent == machine.functions.at(port.node->identity.pci)->parent;
  });
}

Candidate without_address(const Machine& machine, const HostPort& port, const Context& context) {
  const join::RocePort& roce = machine.roce_of(port);
  Candidate candidate = about_adapter("roce_port_without_address", machine, port, context.cluster);
  const std::string name = name_with_interface(port, roce.interface);
  const char* lack = roce.gids.empty() ? "has no GID" : "has only link-local GIDs";
  candidate.facts = {roce.has_gid_table
                         ? Fact{fmt::format("{} {}", name, lack), to_string(roce.source)}
                         : Fact{name + " has no IP address", to_string(machine.interface_of(port)->source)}};
  return candidate;
}

void judge_lack_of_address(const Machine& machine, const HostPort& port, const Majority<bool>& similar_hosts,
                           const Context& context, Results& results) {
  const auto is_addressed = [&](const HostPort& other) { return has_address(machine, other) == true; };
  const std::size_t twins = std::ranges::count_if(
      machine.roce_ports, [&](const HostPort& other) { return is_addressed(other) && other.kind() == port.kind(); });
  const bool is_exception = similar_hosts.is_clear() ? similar_hosts.leader() : twins > 0;
  const bool is_needed = (context.settings.expected_ports.is_given() && port.is_rail()) || port.has_carried_rdma();
  const bool has_others = std::ranges::any_of(machine.roce_ports, [&](const HostPort& other) {
    return is_addressed(other) && (other.is_rail() || !port.is_rail());
  });
  // A container is shown only its own addresses.
  if (has_others && (machine.is_confined() || (!is_needed && !is_exception))) return;
  Candidate candidate = without_address(machine, port, context);
  if (similar_hosts.is_clear() && is_exception) {
    candidate.facts.push_back({fmt::format("{} of {} similar hosts have an address there",
                                           similar_hosts.leading_votes(), similar_hosts.total()),
                               ""});
  } else if (twins > 0) {
    candidate.facts.push_back(
        {fmt::format("{} in the host {} one", counted(twins, "similar port"), twins == 1 ? "has" : "have"), ""});
  }
  // Within one Ethernet segment the link-local GID works, and a few sites use no other.
  if (!is_exception) candidate.confidence = Confidence::Possible;
  if (is_exception && is_needed && port.is_rail()) candidate.severity = Severity::Critical;
  results.add(std::move(candidate));
}

void find_ports_without_address(const Context& context, Results& results) {
  SimilarHosts<join::Rail, bool> addressed;
  for (const Machine& machine : context.cluster.machines()) {
    for (const HostPort& port : machine.roce_ports) {
      if (const std::optional<bool> has_one = has_address(machine, port)) addressed.add(machine, port.rail(), *has_one);
    }
  }
  for (const Machine& machine : context.cluster.machines()) {
    for (const HostPort& port : machine.roce_ports) {
      if (!should_have_address(machine, port) || has_address(machine, port) != false) continue;
      if (machine.functions.contains(port.node->identity.pci) && has_virtual_functions(machine, port)) continue;
      judge_lack_of_address(machine, port, addressed.at(machine, port.rail()), context, results);
    }
  }
}

std::string entry_at(const join::RocePort& roce, int index) {
  const auto found = std::ranges::find(roce.gids, index, &GidEntry::index);
  if (found == roce.gids.end()) return "empty";
  if (found->scope == GidScope::LinkLocal) return "a link-local GID";
  return found->version == RoceVersion::V1 ? "RoCE v1" : "the address " + found->address;
}

void find_odd_gid_indexes(const Context& context, Results& results) {
  std::vector<PortSetting> settings;
  for (const Machine& machine : context.cluster.machines()) {
    for (const HostPort& port : machine.roce_ports) {
      const join::RocePort& roce = machine.roce_of(port);
      const GidEntry* gid = roce.routable_gid();
      if (port.is_down() || gid == nullptr || gid->version != RoceVersion::V2 || is_of_a_pod(machine, gid)) continue;
      // An index moves up when an address comes back while its old slot is still in use.
      settings.push_back({&machine,
                          &port,
                          roce.interface,
                          {-gid->index, fmt::format("the RoCE v2 GID at index {}", gid->index)},
                          roce.source});
    }
  }
  for (const OddSetting& odd : find_odd_ones(settings)) {
    const join::RocePort& roce = odd.setting->machine->roce_of(*odd.setting->port);
    const int usual = -odd.usual.rank;
    Candidate candidate = about_setting("roce_gid_index_differs", odd, Aspect::Gids, context);
    candidate.details.set("usual_index", std::to_string(usual));
    if (roce.has_gid_table)
      candidate.facts.push_back(
          {fmt::format("index {} is {} there", usual, entry_at(roce, usual)), to_string(roce.source)});
    results.add(std::move(candidate));
  }
}

}  // namespace

void find_gid_faults(const Context& context, Results& results) {
  find_ports_without_address(context, results);
  find_odd_gid_indexes(context, results);
}

}  // namespace ibwhy::diagnose
