// The view of a sound host whose rails are RoCE, for tests to plant faults in.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "model/gap_kinds.hpp"
#include "support/host_verdicts.hpp"
#include "support/test_host.hpp"

namespace ibwhy::test {

struct RoceHost : TestHost {
  // Rail N has the interface ethN, with MTU 9000, PFC on priority 3 and an IPv4 address, and has carried traffic.
  explicit RoceHost(const std::string& name = "oak1", int cards = 8) : TestHost(name, cards) {
    for (int index = 0; index < cards; ++index) {
      use_ethernet(index, {4, Speed::HDR});
      const std::string interface = fmt::format("eth{}", index);
      machine.interfaces.push_back({.name = interface,
                                    .is_enabled = true,
                                    .has_carrier = true,
                                    .mtu = 9000,
                                    .megabits = 200'000,
                                    .pfc_priorities = 8,
                                    .trust = Trust::Dscp});
      roce(index) = {.port = 1, .interface = interface, .has_gid_table = true};
      add_gids(index, 0, GidScope::LinkLocal);
      add_gids(index, 2, GidScope::Ipv4);
      for (int counter = kStandardCounterCount; counter < kCounterCount; ++counter) {
        const auto which = static_cast<Counter>(counter);
        (quantity_of(which).aspect == Aspect::Frames ? wire(index).counters : counters(index)).set(which, 0);
      }
      counters(index).set(Counter::RdmaPacketsSent, 1'000'000);
    }
  }

  RoceReading& roce(int index) { return nodes.at(index).roce_of(1); }
  InterfaceReading& wire(int index) { return machine.interfaces.at(index); }
  Counters& counters(int index) { return nodes.at(index).port(1).counters; }

  void add_gids(int index, int slot, GidScope scope) {
    const std::string address = scope == GidScope::Ipv4 ? fmt::format("10.{}.0.7", index) : "fe80::7";
    roce(index).gids.push_back({slot, scope, RoceVersion::V1, address, roce(index).interface});
    roce(index).gids.push_back({slot + 1, scope, RoceVersion::V2, address, roce(index).interface});
  }
  void drop_address(int index) { roce(index).gids.resize(2); }
  void move_gid(int index) {
    drop_address(index);
    add_gids(index, 4, GidScope::Ipv4);
  }
  void pull_cable(int index) {
    port(index).state = PortState::Down;
    port(index).physical = PhysicalState::Disabled;
    wire(index).has_carrier = false;
  }
  void never_use(int index) {
    drop_address(index);
    counters(index).set(Counter::RdmaPacketsSent, 0);
  }
  // Its interface becomes a bond of two, which are the last interfaces of the host.
  void bond(int index, BondMode mode) {
    wire(index).bond_mode = mode;
    for (const char* letter : {"a", "b"}) {
      InterfaceReading member = wire(index);
      member.master = wire(index).name;
      member.name += letter;
      member.is_bond_member = true;
      member.aggregator = 1;
      machine.interfaces.push_back(member);
    }
  }
  // The same host so much later, when each rail has sent so many more packets.
  RoceHost later(double seconds, std::uint64_t packets = 10'000'000) const {
    RoceHost next = *this;
    next.time->seconds += seconds;
    for (int index = 0; index < std::ssize(nodes); ++index) next.count(index, Counter::RdmaPacketsSent, packets);
    return next;
  }
  void count(int index, Counter counter, std::uint64_t more) {
    Counters& own = quantity_of(counter).aspect == Aspect::Frames ? wire(index).counters : counters(index);
    own.set(counter, own.get(counter).value_or(0) + more);
  }
};

inline std::vector<RoceHost> roce_fleet(int hosts, int cards = 8) {
  std::vector<RoceHost> fleet;
  for (int number = 1; number <= hosts; ++number) fleet.emplace_back(fmt::format("oak{}", number), cards);
  return fleet;
}

inline Report judge_fleet(const std::vector<RoceHost>& fleet) { return judge_hosts({fleet.begin(), fleet.end()}); }

inline std::string steps_in(const Finding& finding) {
  std::string text;
  for (const Step& step : finding.next_steps) text += step.text + " " + step.command + "\n";
  return text;
}

inline bool is_noted(const Report& report, GapKind kind) {
  return std::ranges::count(report.not_checked, kind, &Gap::kind) > 0;
}

}  // namespace ibwhy::test
