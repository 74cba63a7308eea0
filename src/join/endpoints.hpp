// Finds the ports that a log line or an operator means.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "join/cluster.hpp"

namespace ibwhy::join {

struct Endpoint {
  std::string name;           // the host's, or else as logged: an address, "LID 1037"; empty if nothing was logged
  std::vector<PortId> ports;  // all that it may mean
  bool is_host = false;       // `name` is a host's name or IP address
  // As logged, seen or not. Of a peer that only its name tells, it is the one on the sender's rail.
  std::string device;
};

// Who logged a message, and whom it is about.
Endpoint local_endpoint(const Cluster& cluster, const Fields& fields);
Endpoint remote_endpoint(const Cluster& cluster, const Fields& fields);

// "cn012", "cn012:mlx5_1", an IP address, a GID, a GUID or a LID.
Endpoint find_endpoint(const Cluster& cluster, std::string_view name);

// The ports at either end that can have talked to each other: those on one subnet, and on one rail if that
// leaves any.
std::vector<std::pair<PortId, PortId>> port_pairs(const Cluster& cluster, const Endpoint& local,
                                                  const Endpoint& remote);

// Each of a port's LIDs has a route of its own: the logged one if it is among them, or else the first.
Lid destination_lid(const Port& port, const Fields& fields);

// The LIDs of every pair of ports between which the logs say that traffic failed.
std::vector<std::pair<Lid, Lid>> failed_lid_pairs(const Cluster& cluster);

// Other pairs among the same ports, whose routes show how busy each link is for no fault.
std::vector<std::pair<Lid, Lid>> lid_pairs_to_compare(const Cluster& cluster);

// The peers' IP addresses that no input maps to a host.
std::vector<std::string> unresolved_addresses(const Cluster& cluster);

}  // namespace ibwhy::join
