// Groups whose hosts share their leaves and disagree on which adapter goes to which.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "join/rails.hpp"

namespace ibwhy::join {

// One way to cable a host, and the hosts that follow it.
struct Wiring {
  std::map<std::string, NodeId> leaves;  // by place
  std::vector<const WiredHost*> hosts;
};

struct SplitGroup {
  Wiring favoured;  // by the other groups, or else by the order of names, or else by more hosts
  Wiring other;
  bool is_settled = false;  // so that the other way is a mistake
  bool is_usual = false;    // the family has several groups, and none is wired in one way
};

// Leaves out a group in which a clear majority is contradicted by nothing.
std::vector<SplitGroup> find_split_groups(const std::vector<WiredHost>& hosts, const Cluster& cluster);

}  // namespace ibwhy::join
