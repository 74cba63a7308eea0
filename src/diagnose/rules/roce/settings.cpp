// RoCE ports whose MTU, priority flow control or trust differs from that of similar ones.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "diagnose/rules/roce/odd_ones.hpp"

namespace ibwhy::diagnose {
namespace {

// An interface's MTU matters to RDMA only in steps, so 4200 is as good as 9000.
void find_odd_mtus(const Context& context, Results& results) {
  std::vector<PortSetting> settings;
  for (const Machine& machine : context.cluster.machines()) {
    for (const HostPort& port : machine.roce_ports) {
      const std::uint16_t mtu = port.status.mtu;
      if (port.is_down() || mtu == 0) continue;
      const join::Interface* interface = machine.interface_of(port);
      settings.push_back({&machine,
                          &port,
                          machine.roce_of(port).interface,
                          {mtu, fmt::format("an RDMA MTU of {}", mtu)},
                          interface != nullptr && interface->mtu != 0 ? interface->source : port.sighting.source()});
    }
  }
  std::map<int, Majority<std::uint32_t>> interface_mtus;  // that give each RDMA MTU
  for (const PortSetting& setting : settings) {
    const join::Interface* interface = setting.machine->interface_of(*setting.port);
    if (interface != nullptr && interface->mtu != 0) interface_mtus[setting.value.rank].add(interface->mtu);
  }
  for (const OddSetting& odd : find_odd_ones(settings)) {
    Candidate candidate = about_setting("roce_mtu_differs", odd, Aspect::LinkSettings, context);
    const join::Interface* interface = odd.setting->machine->interface_of(*odd.setting->port);
    if (interface != nullptr && interface->mtu != 0)
      candidate.facts.push_back(
          {fmt::format("{} has MTU {}", interface->name, interface->mtu), to_string(interface->source)});
    if (const std::uint32_t usual = interface_mtus[odd.usual.rank].leader(); usual != 0)
      candidate.details.set("usual_mtu", std::uint64_t{usual});
    results.add(std::move(candidate));
  }
}

std::optional<SettingValue> pfc_of(const join::Interface& interface) {
  constexpr int kPriorities = 8;
  if (!interface.pfc_priorities) return std::nullopt;
  std::vector<int> lossless;
  for (int priority = 0; priority < kPriorities; ++priority) {
    if (((*interface.pfc_priorities >> priority) & 1) != 0) lossless.push_back(priority);
  }
  if (lossless.empty()) return SettingValue{0, "PFC off"};
  return SettingValue{
      1, fmt::format("PFC on {} {}", lossless.size() == 1 ? "priority" : "priorities", fmt::join(lossless, ", "))};
}

std::optional<SettingValue> trust_of(const join::Interface& interface) {
  if (interface.trust == Trust::Unknown) return std::nullopt;
  return interface.trust == Trust::Dscp ? SettingValue{1, "trust in DSCP"} : SettingValue{0, "trust in PCP"};
}

template <typename ValueOf>
std::vector<PortSetting> priority_settings(const Context& context, ValueOf value_of) {
  std::vector<PortSetting> settings;
  for (const Machine& machine : context.cluster.machines()) {
    const auto add = [&](const HostPort* port, const join::Interface& wire) {
      if (const auto value = value_of(wire))
        settings.push_back({&machine, port, wire.name, *value, wire.priority_source});
    };
    for (const HostPort& port : machine.roce_ports) {
      if (port.is_down()) continue;
      for (const join::Interface* wire : machine.wires_of(port)) add(&port, *wire);
    }
    for (const join::Interface* wire : machine.lossless_interfaces_without_port()) add(nullptr, *wire);
  }
  return settings;
}

// One script sets both, so a port that lacks both has one fault.
void find_odd_priorities(const Context& context, Results& results) {
  std::map<std::pair<const Machine*, std::string>, std::size_t> accused;
  for (const auto value_of : {pfc_of, trust_of}) {
    const std::vector<PortSetting> settings = priority_settings(context, value_of);
    for (const OddSetting& odd : find_odd_ones(settings)) {
      Candidate candidate = about_setting("roce_priorities_differ", odd, Aspect::Priorities, context);
      const auto [known, is_new] = accused.try_emplace(
          {odd.setting->machine, odd.setting->interface + to_string(odd.setting->source)}, results.candidates.size());
      if (is_new) {
        results.add(std::move(candidate));
      } else {
        results.candidates[known->second].facts.push_back(candidate.facts.front());
      }
    }
  }
}

}  // namespace

void find_odd_roce_settings(const Context& context, Results& results) {
  find_odd_mtus(context, results);
  find_odd_priorities(context, results);
}

}  // namespace ibwhy::diagnose
