// Which names may stand for a machine in a command. Anyone who can run a job or own a host chooses what is logged.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "diagnose/rule.hpp"

namespace ibwhy::diagnose {

// One host's name or address, and nothing that a shell, ssh or a scheduler would expand.
bool is_plain_host(std::string_view name);

class HostNames {
 public:
  explicit HostNames(const Context& context);

  // A container's or a pod's name, which neither ssh nor a scheduler knows.
  bool is_pod(const std::string& name) const;
  // These hosts as Slurm knows them, without any name that could mean something other than one node.
  std::string scheduler_hostlist(const std::vector<std::string>& hosts) const;

 private:
  const join::Cluster& cluster_;
  std::set<std::string> machines_;  // by host_key
};

}  // namespace ibwhy::diagnose
