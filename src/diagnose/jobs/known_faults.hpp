// The faults that other evidence shows, by the part that they are on, and how much each raises the odds against it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "diagnose/jobs/failed_pairs.hpp"
#include "diagnose/pipeline/fault.hpp"

namespace ibwhy::diagnose {

struct KnownFault {
  const Fault* fault = nullptr;
  double factor = 1;             // by which it multiplies the odds that its part is the culprit
  double doubtful_factor = 1;    // the same, where it is not known that its time fits
  bool is_of_an_uplink = false;  // of the switch, and so of no pair that stays below it

  KnownFault scaled(double share) const { return {fault, factor * share, doubtful_factor * share, is_of_an_uplink}; }
};
using Suspicions = std::vector<KnownFault>;

class KnownFaults {
 public:
  // Keeps those that can explain a failure of this family.
  KnownFaults(const std::vector<Fault>& faults, const std::string& family, const Context& context,
              const PlaceFinder& places);

  Suspicions of_host(const std::string& host) const;  // that are not on one of its adapters
  Suspicions of_port(const PairEnd& end) const;
  Suspicions of_link(join::LinkId link) const;
  // Its own, and those of uplinks that went down: the routes have changed since, so the tables do not show them.
  Suspicions of_switch(join::NodeId node) const;

 private:
  struct OnMachine {
    KnownFault known;
    MachinePart part;
  };

  void add(KnownFault known);
  void add_lost_uplink(KnownFault known);

  const join::Cluster& cluster_;
  const PlaceFinder& places_;
  std::map<std::string, Suspicions> by_host_;
  std::map<std::string, std::vector<OnMachine>> by_host_of_adapter_;
  std::map<join::LinkId, Suspicions> by_link_;
  std::map<join::NodeId, Suspicions> by_switch_;
};

}  // namespace ibwhy::diagnose
