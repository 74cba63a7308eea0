// The steps of the comparison with a baseline.
#pragma once

#include <set>
#include <string>

#include "diagnose/rule.hpp"
#include "diagnose/rules/cabling/layout.hpp"

namespace ibwhy::diagnose::cabling {

// What earlier steps have found a reason for, and later ones leave alone.
struct Accounted {
  std::set<join::PortId> ports;
  std::set<std::string> hosts;  // by host_key
};

// Among nodes that are there. Returns false, with a gap, if so few cables agree that the ports must be numbered in
// another way.
bool find_wrong_cables(const Layout& layout, const join::Cluster& cluster, Results& results);

void find_absent_switches(const Layout& layout, const join::Cluster& cluster, Accounted& accounted, Results& results);
void find_remembered_switches(const join::Cluster& cluster, Accounted& accounted, Results& results);
void find_absent_hosts(const Layout& layout, const join::Cluster& cluster, Accounted& accounted, Results& results);
void find_expected_hosts(const Context& context, const Accounted& accounted, Results& results);

void note_uneven_uplinks(const join::Cluster& cluster, Results& results);

// "leaf07 port 31 is down (polling)", or what else is known of a port that should have a cable.
Fact state_of(const join::Cluster& cluster, join::PortId port);
// Whether something that did not answer is plugged in there.
bool is_silent(const join::Port* port);

}  // namespace ibwhy::diagnose::cabling
