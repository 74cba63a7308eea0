// What the failed pairs are compared with: the traffic that the same job sent without failing.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "diagnose/jobs/failed_pairs.hpp"
#include "join/flows.hpp"

namespace ibwhy::diagnose {

// Every host of the job is taken to talk to every other, on each rail as often as the failed pairs do.
class Traffic {
 public:
  // `bystanders` are the other hosts that wrote to the same logs.
  Traffic(const std::vector<FailedPair>& pairs, const std::set<std::string>& bystanders, const join::Cluster& cluster);

  double host_count() const;
  double share_of_rail(const std::string& rail) const;  // 1 for a rail that is not known
  // Adds the load of one pair on average, there and back.
  void send(join::Flows& flows, join::Load& load) const;

 private:
  // Ports that talk among themselves: those of one rail, or of a whole subnet.
  struct Circle {
    double weight = 0;
    std::set<join::PortId> ports;
  };

  void add_circles(const FailedPair& pair);
  void add_ports_of(const std::string& host);
  const std::string& rail_of(join::PortId port) const;

  const join::Cluster& cluster_;
  std::set<std::string> hosts_;
  std::map<std::string, double> rail_shares_;
  std::map<std::pair<std::uint32_t, std::string>, Circle> circles_;  // by subnet and rail
  double routed_pairs_ = 0;
};

// Adds the load of this pair, half for the way there and half for the acknowledgements.
void send_pair(const FailedPair& pair, const join::Cluster& cluster, join::Flows& flows, join::Load& load);

}  // namespace ibwhy::diagnose
