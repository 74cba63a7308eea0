// The part of the cluster that is judged: all of it, or the hosts of one job and the paths between them.
#pragma once

#include <set>
#include <string>

#include "diagnose/rule.hpp"

namespace ibwhy::diagnose {

class Scope {
 public:
  explicit Scope(const Context& context);

  bool is_everything() const { return hosts_.empty(); }
  bool lacks_a_host() const { return lacks_a_host_; }  // one that was chosen is not in the fabric
  bool has_host(const std::string& name) const { return is_everything() || hosts_.contains(host_key(name)); }
  bool has_link(join::LinkId link) const { return is_everything() || links_.contains(link); }
  bool has_node(join::NodeId node) const { return is_everything() || nodes_.contains(node); }

 private:
  void add_routes(const join::Cluster& cluster, const std::vector<join::PortId>& ports);

  std::set<std::string> hosts_;  // by host_key
  std::set<join::LinkId> links_;
  std::set<join::NodeId> nodes_;  // at their ends
  bool lacks_a_host_ = false;
};

}  // namespace ibwhy::diagnose
