// Follows every route from host to host through the forwarding tables.
#pragma once

#include <bitset>
#include <map>
#include <set>
#include <vector>

#include "join/cluster.hpp"

namespace ibwhy::diagnose {

// One direction of a link: twice its id, plus the index of the end that sends.
using Channel = std::uint32_t;

inline Channel channel_from(const join::Cluster& cluster, const join::Port& port) {
  return 2 * *port.link + (cluster.link(*port.link).ends[0] == port.id ? 0 : 1);
}
inline join::PortId sender_of(const join::Cluster& cluster, Channel channel) {
  return cluster.link(channel / 2).ends.at(channel % 2);
}

struct RouteSurvey {
  struct DeadEnd {
    std::vector<Lid> destinations;
    std::set<int> exits;  // the ports that the entries name
  };

  std::map<join::NodeId, DeadEnd> dead_ends;
  std::map<std::set<join::LinkId>, std::vector<Lid>> loops;
  // For each channel, the ports by which the routes that arrive over it go on to another switch.
  std::vector<std::bitset<256>> onward_ports;
  std::size_t unread_entries = 0;
};

RouteSurvey survey_routes(const join::Cluster& cluster);

// Up to a few cycles of channels, each of which waits for buffer space in the next.
std::vector<std::vector<Channel>> find_credit_loops(const join::Cluster& cluster, const RouteSurvey& survey);

}  // namespace ibwhy::diagnose
