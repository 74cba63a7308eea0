// The steps of the comparison with a baseline.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "diagnose/rule.hpp"
#include "diagnose/rules/cabling/layout.hpp"

namespace ibwhy::diagnose::cabling {

// What earlier steps have found a reason for, and later ones leave alone.
struct Accounted {
  std::set<join::PortId> ports;
  std::set<std::string> hosts;            // by host_key
  std::set<std::string> behind_switches;  // hosts with an adapter behind a switch that is gone or silent
  std::set<join::NodeId> moved_adapters;
  std::set<join::NodeId> known_adapters;  // that the baseline names beyond doubt
  std::set<join::NodeId> known_leaves;    // whose uplinks it has
  // For each host, the switch at the end of each of its cables in the baseline, if that switch is there.
  std::map<std::string, std::multiset<std::optional<join::NodeId>>> host_cables;

  std::multiset<std::optional<join::NodeId>> cables_of(const std::string& host) const {
    const auto found = host_cables.find(host_key(host));
    return found == host_cables.end() ? decltype(found->second)() : found->second;
  }
};

// Among nodes that are there. Returns false, with a gap, if so few cables agree that the ports must be numbered in
// another way.
bool find_wrong_cables(const Layout& layout, const join::Cluster& cluster, Accounted& accounted, Results& results);

void find_absent_switches(const Layout& layout, const join::Cluster& cluster, Accounted& accounted, Results& results);
void find_remembered_switches(const join::Cluster& cluster, Accounted& accounted, Results& results);
void find_absent_hosts(const Layout& layout, const join::Cluster& cluster, Accounted& accounted, Results& results);
void find_expected_hosts(const Context& context, const Accounted& accounted, Results& results);

// Where no baseline has a say, similar hosts and similar leaves show what is right.
void compare_similar_hosts(const Context& context, const Accounted& accounted, Results& results);
void compare_uplinks(const Context& context, const Accounted& accounted, Results& results);

// "leaf07 port 31 is down (polling)", or what else is known of a port that should have a cable.
Fact state_of(const join::Cluster& cluster, join::PortId port);
// Whether something that did not answer is plugged in there.
bool is_silent(const join::Port* port);

// By host_key, as the subnet administrator remembers them.
std::set<std::string> hosts_behind_silent_ports(const join::Cluster& cluster);
// Those whose description names no host.
std::size_t count_unnamed_adapters(const join::Cluster& cluster);

}  // namespace ibwhy::diagnose::cabling
