// Links that go down together have one cause: the host or the switch that they share.
#pragma once

#include <vector>

#include "diagnose/rules/messages/outages.hpp"

namespace ibwhy::diagnose {

// One time that a cable, or the links of a host or switch, went down.
struct JointOutage {
  Suspect node;  // a host or switch, unless `is_one_cable`
  bool is_one_cable = false;
  bool is_sure = true;                 // that the node itself was out
  bool is_cut_off = false;             // a switch that lost only a few links, but all to other switches
  bool may_be_restarts = false;        // of the hosts on a switch
  std::size_t links = 1;               // that were seen to go down
  std::vector<const Outage*> outages;  // in order of time, or the cable's own first
};

// Each outage is in exactly one.
std::vector<JointOutage> join_outages(const std::vector<Outage>& outages, const LoggedCables& cables,
                                      const Context& context);

}  // namespace ibwhy::diagnose
