// Which leaves the groups of a family lack: by the rails of the other groups, and by the holes in their own rows.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "diagnose/rules/cabling/absent_leaves.hpp"
#include "diagnose/rules/cabling/rail_steps.hpp"

namespace ibwhy::diagnose::cabling {

// The hosts of one group, and what they lack on one leaf.
struct Outage {
  std::vector<const join::WiredHost*> hosts;
  std::vector<const join::Node*> left;  // the leaves that they have
  std::set<std::string> places;         // none if no group has the rail
  std::set<std::string> devices;
  std::size_t owners = 0;  // hosts of other groups that have the places
  std::size_t leaves = 1;  // more if nothing tells several apart
  AbsentLeaf absent;
  bool is_shown = false;  // else the group may be meant to be so
};

std::vector<Outage> find_outages(const RailSurvey& survey);

}  // namespace ibwhy::diagnose::cabling
