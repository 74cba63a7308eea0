// What the scheduler says of each host.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "join/cluster.hpp"
#include "model/finding.hpp"

namespace ibwhy::diagnose {

struct ScheduledNode {
  std::string name;  // the scheduler's, which its commands take
  const ScheduledNodes* record = nullptr;

  // Down, drained, asleep or rebooting, so that it runs no job.
  bool is_out_of_service() const;
  Fact fact() const;
};

class NodeStates {
 public:
  explicit NodeStates(const join::Cluster& cluster);

  // Nothing if no input lists the host. Where inputs disagree, one that has it in service is believed.
  const ScheduledNode* find(std::string_view host) const;
  bool empty() const { return by_host_.empty(); }

 private:
  std::map<std::string, ScheduledNode> by_host_;  // by host_key, as is the next
  std::map<std::string, ScheduledNode> by_node_;  // those that the scheduler calls by another name
};

// The names in a hostlist of the evidence. A damaged snapshot may hold a malformed one, which names none.
std::vector<std::string> names_in(std::string_view hostlist);

}  // namespace ibwhy::diagnose
