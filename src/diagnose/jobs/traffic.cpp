#include "diagnose/jobs/traffic.hpp"

#include <algorithm>

namespace ibwhy::diagnose {
namespace {

// A log may name only the hosts that failed. The job had others, whose silence counts in their favour.
constexpr std::size_t kSmallestJob = 16;
// More would cost time, and only make surer what is sure already.
constexpr std::size_t kMostBystanders = 64;

Lid first_lid(const join::Cluster& cluster, join::PortId port) { return cluster.port(port).status.lid.value_or(Lid{}); }

}  // namespace

Traffic::Traffic(const std::vector<FailedPair>& pairs, const std::set<std::string>& bystanders,
                 const join::Cluster& cluster)
    : cluster_(cluster) {
  for (const FailedPair& pair : pairs) {
    for (const PairEnd* end : {&pair.sender, &pair.peer}) {
      if (!end->host.empty()) hosts_.insert(end->host);
      rail_shares_[end->rail] += 0.5 / static_cast<double>(pairs.size());
    }
    add_circles(pair);
  }
  const std::size_t stride = bystanders.size() / kMostBystanders + 1;
  std::size_t index = 0;
  for (const std::string& host : bystanders) {
    if (index++ % stride == 0) hosts_.insert(host);
  }
  for (const std::string& host : hosts_) add_ports_of(host);
}

const std::string& Traffic::rail_of(join::PortId port) const {
  const join::Node& node = cluster_.node(port.node);
  return node.rail.empty() ? node.identity.device : node.rail;
}

void Traffic::add_circles(const FailedPair& pair) {
  routed_pairs_ += pair.ports.empty() ? 0 : 1;
  for (const auto& [from, to] : pair.ports) {
    Circle& circle = circles_[{cluster_.port(from).subnet, rail_of(from) == rail_of(to) ? rail_of(from) : ""}];
    circle.weight += 1 / static_cast<double>(pair.ports.size());
    circle.ports.insert({from, to});
  }
}

void Traffic::add_ports_of(const std::string& host) {
  for (const join::PortId port : join::local_endpoint(cluster_, {{"host", host}}).ports) {
    for (const std::string& rail : {rail_of(port), std::string()}) {
      const auto circle = circles_.find({cluster_.port(port).subnet, rail});
      if (circle != circles_.end()) circle->second.ports.insert(port);
    }
  }
}

double Traffic::host_count() const { return static_cast<double>(std::max(kSmallestJob, hosts_.size())); }

double Traffic::share_of_rail(const std::string& rail) const {
  if (rail.empty()) return 1;
  const auto unknown = rail_shares_.find("");
  return rail_shares_.at(rail) + (unknown == rail_shares_.end() ? 0 : unknown->second);
}

void Traffic::send(join::Flows& flows, join::Load& load) const {
  for (const auto& [key, circle] : circles_) {
    const std::vector ports(circle.ports.begin(), circle.ports.end());
    const double amount = circle.weight / routed_pairs_ / static_cast<double>(ports.size() * (ports.size() - 1));
    for (const join::PortId to : ports) flows.send(ports, amount, to, first_lid(cluster_, to), load);
  }
}

void send_pair(const FailedPair& pair, const join::Cluster& cluster, join::Flows& flows, join::Load& load) {
  for (const auto& [from, to] : pair.ports) {
    const double amount = 0.5 / static_cast<double>(pair.ports.size());
    flows.send({from}, amount, to, join::destination_lid(cluster.port(to), pair.messages.front()->fields), load);
    flows.send({to}, amount, from, first_lid(cluster, from), load);
  }
}

}  // namespace ibwhy::diagnose
