#include "diagnose/rules/messages/joint_outages.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "diagnose/rules/cables.hpp"
#include "diagnose/suspects.hpp"

namespace ibwhy::diagnose {
namespace {

constexpr std::size_t kFewestOfOneSwitch = 4;  // one module can carry two links

using Outages = std::vector<const Outage*>;

// Of outages in order of time, runs that start within `seconds` of their first.
std::vector<Outages> bursts_of(const Outages& outages, double seconds) {
  std::vector<Outages> bursts;
  for (const Outage* outage : outages) {
    if (bursts.empty() || outage->at - bursts.back().front()->at > seconds) bursts.emplace_back();
    bursts.back().push_back(outage);
  }
  return bursts;
}

bool is_of_a_link(const Outage* outage) { return outage->is_named || !outage->is_of_whole_node; }

std::size_t count_links(const Outages& outages) {
  std::set<LoggedCables::Id> links;
  for (const Outage* outage : outages) {
    if (is_of_a_link(outage)) links.insert(outage->cable);
  }
  return links.size();
}

class OutageJoiner {
 public:
  OutageJoiner(const std::vector<Outage>& outages, const LoggedCables& cables, const Context& context)
      : outages_(outages), cables_(cables), cluster_(context.cluster) {
    for (const Outage& outage : outages) {
      const LoggedCable& cable = cables[outage.cable];
      if (!cable.host().empty()) by_host_[host_key(cable.host())].push_back(&outage);
      for (const LoggedEnd& end : cable.ends) {
        if (end.is_switch())
          by_switch_.try_emplace(end.node_key(), &end, Outages{}).first->second.second.push_back(&outage);
      }
    }
    for (const auto& [host, of_host] : by_host_) adapters_[host] = count_adapters(host, of_host);
  }

  std::vector<JointOutage> join() {
    for (const Outage& outage : outages_) {
      if (cables_[outage.cable].is_whole_switch()) join_behind_switch(outage);
    }
    for (const auto& [host, of_host] : by_host_) {
      for (const Outages& burst : bursts_of(untaken(of_host), kShutdownSeconds)) join_on_host(burst);
    }
    for (JointOutage& joint : joints_) add_ports_that_led_to_host(joint);
    join_on_switches();
    for (const Outage& outage : outages_) {
      if (!taken_.contains(&outage)) joints_.push_back({.is_one_cable = true, .outages = {&outage}});
    }
    return std::move(joints_);
  }

 private:
  Outages untaken(Outages outages) const {
    std::erase_if(outages, [&](const Outage* outage) { return taken_.contains(outage); });
    return outages;
  }

  std::size_t count_adapters(const std::string& name, const Outages& of_host) const {
    const join::Host* host = cluster_.find_host(name);
    const auto is_cabled = [&](join::NodeId id) {
      return std::ranges::any_of(cluster_.node(id).ports, [](const join::Port& port) { return port.link.has_value(); });
    };
    const auto seen = host != nullptr ? std::ranges::count_if(host->adapters, is_cabled) : 0;
    return std::max(static_cast<std::size_t>(seen), count_links(of_host));
  }

  // A link that stays down when the others come back is a fault of its own.
  void take(JointOutage joint) {
    const auto ended = std::ranges::count_if(joint.outages, &Outage::has_ended);
    if (2 * ended > std::ssize(joint.outages)) {
      std::erase_if(joint.outages, [](const Outage* outage) { return outage->is_named && !outage->has_ended(); });
    }
    taken_.insert(joint.outages.begin(), joint.outages.end());
    joints_.push_back(std::move(joint));
  }

  Suspect switch_at(const LoggedEnd& end) const {
    if (const auto node = cables_.node_of(end)) return node_suspect(cluster_.node(*node));
    return {.type = SuspectType::Switch, .guid = end.end.guid, .name = end.end.name, .rack = end.end.rack};
  }

  // With a switch go its links, and whatever else fell in that sweep and is not known to hang elsewhere.
  void join_behind_switch(const Outage& gone) {
    const LoggedEnd& node = cables_[gone.cable].ends.front();
    const auto is_on_it = [&](const LoggedEnd& end) { return end.node_key() == node.node_key(); };
    JointOutage joint{.node = switch_at(node), .outages = {&gone}};
    for (const Outage& outage : between(outages_, gone.at - kShutdownSeconds, gone.at + kShutdownSeconds)) {
      const LoggedCable& cable = cables_[outage.cable];
      if (cable.is_whole_switch() || taken_.contains(&outage)) continue;
      const bool is_loose = cable.ends.size() == 1 && std::abs(outage.at - gone.at) <= kSweepSeconds;
      if (is_loose || std::ranges::any_of(cable.ends, is_on_it)) joint.outages.push_back(&outage);
    }
    std::ranges::stable_sort(joint.outages, {}, &Outage::at);
    joint.links = count_links(joint.outages);
    taken_.insert(&gone);
    take(std::move(joint));
  }

  // From the fabric, a host with one adapter looks the same as its cable, which is then the better suspect.
  void join_on_only_cable(Outages burst) {
    const auto of_host = std::ranges::stable_partition(burst, is_of_a_link);
    if (of_host.empty()) return;
    taken_.insert(burst.begin(), burst.end());
    joints_.push_back({.is_one_cable = true, .outages = {burst.front()}});
    joints_.back().outages.insert(joints_.back().outages.end(), of_host.begin(), of_host.end());
    for (const Outage* again : std::ranges::subrange(burst.begin() + 1, of_host.begin()))
      joints_.push_back({.is_one_cable = true, .outages = {again}});
  }

  void join_on_host(const Outages& burst) {
    const std::string& host = cables_[burst.front()->cable].host();
    const std::size_t links = count_links(burst);
    if (links == 1) return join_on_only_cable(burst);
    if (links > 1 && 2 * links <= adapters_.at(host_key(host))) return;
    const bool is_told = std::ranges::any_of(burst, &Outage::is_of_whole_node);
    const bool may_be_one_module = links == 2 && !is_told && cluster_.find_host(host) == nullptr;
    take({.node = host_suspect(host), .is_sure = !may_be_one_module, .links = links, .outages = burst});
  }

  // With no topology, OpenSM tells of a host's adapters and of the ports that lead to them, but not which is which.
  void add_ports_that_led_to_host(JointOutage& joint) {
    if (joint.node.type != SuspectType::Host) return;
    const auto is_adapter = [&](const Outage* outage) { return cables_[outage->cable].lacks_switch_end(); };
    const double last = joint.outages.back()->at;
    Outages ports;
    std::ptrdiff_t surplus = 0;
    for (const Outage& outage : between(outages_, joint.outages.front()->at - kSweepSeconds, last + kSweepSeconds)) {
      if (is_adapter(&outage) && !taken_.contains(&outage)) return;
      if (is_adapter(&outage)) --surplus;
      if (!cables_[outage.cable].lacks_far_end()) continue;
      ++surplus;
      if (!taken_.contains(&outage)) ports.push_back(&outage);
    }
    if (surplus > 0) return;
    ports.resize(std::min(std::ssize(ports), std::ranges::count_if(joint.outages, is_adapter)));
    taken_.insert(ports.begin(), ports.end());
    joint.outages.insert(joint.outages.end(), ports.begin(), ports.end());
    std::ranges::stable_sort(joint.outages, {}, &Outage::at);
  }

  // A link between switches is on two of them. The one that lost most links has it.
  void join_on_switches() {
    std::vector<std::pair<const LoggedEnd*, Outages>> bursts;
    for (const auto& [key, of_switch] : by_switch_) {
      for (Outages& burst : bursts_of(untaken(of_switch.second), kSweepSeconds))
        bursts.emplace_back(of_switch.first, std::move(burst));
    }
    std::ranges::stable_sort(bursts, std::greater(), [](const auto& burst) { return burst.second.size(); });
    for (const auto& [node, burst] : bursts) join_on_switch(*node, untaken(burst));
  }

  // The ports of a switch whose links were down at some time during a burst, if only since before it.
  std::set<int> ports_down_during(const LoggedEnd& node, const Outages& burst) const {
    std::set<int> ports;
    for (const Outage* outage : by_switch_.at(node.node_key()).second) {
      if (outage->at > burst.back()->at) break;
      if (outage->back_at && *outage->back_at < burst.front()->at) continue;
      for (const LoggedEnd& end : cables_[outage->cable].ends) {
        if (end.node_key() == node.node_key()) ports.insert(end.end.port);
      }
    }
    return ports;
  }

  // The manager sees nothing behind the last uplink, so a dead leaf's other links are never logged.
  bool is_cut_off_by(const LoggedEnd& node, const Outages& burst) const {
    const std::optional<join::NodeId> known = cables_.node_of(node);
    const auto is_trunk = [&](const Outage* outage) { return cables_[outage->cable].joins_switches(); };
    if (!known || !cluster_.node(*known).is_in_whole_subnet || std::ranges::count_if(burst, is_trunk) < 2) return false;
    const std::set<int> down = ports_down_during(node, burst);
    return std::ranges::none_of(cluster_.node(*known).ports, [&](const join::Port& port) {
      return leads_to_a_switch(cluster_, port) && !down.contains(port.id.number);
    });
  }

  // Of two switches that only these links join, either may be the one.
  bool is_far_switch_cut_off_too(const LoggedEnd& node, const Outages& burst) const {
    return std::ranges::any_of(cables_[burst.front()->cable].ends, [&](const LoggedEnd& end) {
      return end.is_switch() && end.node_key() != node.node_key() &&
             (!cables_.node_of(end) || is_cut_off_by(end, burst));
    });
  }

  void join_on_switch(const LoggedEnd& node, const Outages& burst) {
    const std::size_t links = count_links(burst);
    const bool is_cut_off = links > 1 && is_cut_off_by(node, burst);
    if (links < (is_cut_off ? 2 : kFewestOfOneSwitch)) return;
    std::set<std::string> far_nodes;
    bool may_be_restarts = true;
    for (const Outage* outage : burst) {
      const LoggedCable& cable = cables_[outage->cable];
      for (const LoggedEnd& end : cable.ends) {
        if (end.node_key() != node.node_key()) far_nodes.insert(end.node_key());
      }
      const bool has_other_rails = !cable.host().empty() && adapters_.at(host_key(cable.host())) > 1;
      if (cable.joins_switches() || has_other_rails) may_be_restarts = false;
    }
    if (far_nodes.size() == 1 && (!is_cut_off || is_far_switch_cut_off_too(node, burst))) return;
    const std::optional<join::NodeId> known = cables_.node_of(node);
    const auto is_cabled = [](const join::Port& port) { return port.link.has_value(); };
    const auto cabled = known ? std::ranges::count_if(cluster_.node(*known).ports, is_cabled) : 0;
    const bool has_lost_most = !may_be_restarts && 2 * links >= static_cast<std::size_t>(cabled);
    take({.node = switch_at(node),
          .is_sure = has_lost_most || is_cut_off,
          .is_cut_off = is_cut_off && !has_lost_most,
          .may_be_restarts = may_be_restarts,
          .links = links,
          .outages = burst});
  }

  const std::vector<Outage>& outages_;
  const LoggedCables& cables_;
  const join::Cluster& cluster_;
  std::map<std::string, Outages> by_host_;
  std::map<std::string, std::pair<const LoggedEnd*, Outages>> by_switch_;
  std::map<std::string, std::size_t> adapters_;  // by host: as many as the log or a topology shows
  std::set<const Outage*> taken_;
  std::vector<JointOutage> joints_;
};

}  // namespace

std::vector<JointOutage> join_outages(const std::vector<Outage>& outages, const LoggedCables& cables,
                                      const Context& context) {
  return OutageJoiner(outages, cables, context).join();
}

}  // namespace ibwhy::diagnose
