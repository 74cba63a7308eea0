#include "diagnose/rules/cabling/outages.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "base/majority.hpp"
#include "base/vectors.hpp"
#include "join/card_numbers.hpp"
#include "model/description.hpp"

namespace ibwhy::diagnose::cabling {
namespace {

using join::NodeId;
using join::WiredHost;

constexpr std::size_t kFewestBehindALeaf = 3;
constexpr std::size_t kMostRails = 8;

// The hosts that have the same usual leaves.
struct HostGroup {
  std::map<std::string, NodeId> rails;  // by place
  std::vector<const join::Node*> leaves;
  std::vector<const WiredHost*> hosts;
};

// A leaf that has kept only one of its hosts is nobody's usual leaf, and is alive all the same.
void add_thinly_used_leaves(HostGroup& group, const std::set<NodeId>& usual, const join::HostFamily& family) {
  for (const WiredHost* host : group.hosts) {
    for (const join::Plug& plug : host->plugs) {
      const bool is_rail = join::is_named_by_leaf(plug.place) ? !std::has_single_bit(group.rails.size())
                                                              : family.rails.contains(plug.place);
      if (is_rail && !usual.contains(plug.leaf.node)) group.rails.emplace(plug.place, plug.leaf.node);
    }
  }
}

// Without the login nodes and servers on their leaves, and with the fullest group first.
std::vector<HostGroup> host_groups(const join::HostFamily& family, const join::Cluster& cluster) {
  std::map<std::map<std::string, NodeId>, std::vector<const WiredHost*>> by_rails;
  std::set<NodeId> usual;
  for (const WiredHost& host : family.hosts) {
    std::map<std::string, NodeId> rails = host.usual_leaves;
    std::erase_if(rails, [&](const auto& rail) { return !family.rails.contains(rail.first); });
    for (const auto& [place, leaf] : rails) usual.insert(leaf);
    if (!rails.empty() && 2 * host.plugs.size() > rails.size()) by_rails[rails].push_back(&host);
  }
  std::vector<HostGroup> groups;
  for (auto& [rails, hosts] : by_rails) {
    HostGroup& group = groups.emplace_back(HostGroup{.rails = rails, .hosts = std::move(hosts)});
    add_thinly_used_leaves(group, usual, family);
    for (const auto& [place, leaf] : group.rails) {
      if (std::ranges::count(group.leaves, &cluster.node(leaf)) == 0) group.leaves.push_back(&cluster.node(leaf));
    }
  }
  std::ranges::stable_sort(groups, std::greater(),
                           [](const HostGroup& group) { return std::pair(group.rails.size(), group.hosts.size()); });
  return groups;
}

LeafGroups leaves_beside(const HostGroup& group, const HostGroup& model, NodeId wanted, const join::Cluster& cluster) {
  LeafGroups groups{.model_of_absent = &cluster.node(wanted)};
  for (const auto& [place, leaf] : group.rails) {
    if (!model.rails.contains(place) || std::ranges::count(groups.left, &cluster.node(leaf)) > 0) continue;
    groups.left.push_back(&cluster.node(leaf));
    groups.models.push_back(&cluster.node(model.rails.at(place)));
  }
  return groups;
}

// A device that a job has listed as active on one of these hosts, if it is the only one that the fabric lacks.
std::set<std::string> listed_and_absent(const std::vector<const WiredHost*>& hosts, const RailSurvey& survey) {
  std::set<std::string> names;
  for (const WiredHost* host : hosts) names.insert(host_key(host->name));
  std::set<std::string> devices;
  for (const Observation* seen : survey.context.cluster.observations()) {
    if (seen->fields.has("devices") && names.contains(host_key(seen->fields.text("host"))))
      devices.merge(join::parse_device_list(seen->fields.text("devices")).infiniband);
  }
  for (const auto& [place, device] : survey.family.devices) devices.erase(device);
  return devices.size() == 1 ? devices : std::set<std::string>();
}

// Other hosts on the same leaves, such as those of another family, show whether the group has one more.
bool has_leaf_after_all(const HostGroup& group, const join::Cluster& cluster) {
  std::set<const join::Host*> own;
  Majority<std::size_t> plug_counts;
  for (const WiredHost* host : group.hosts) {
    own.insert(cluster.find_host(host->name));
    plug_counts.add(host->plugs.size());
  }
  std::set<const join::Host*> fuller;
  for (const join::Port& port : group.leaves.front()->ports) {
    const std::optional<join::PortId> peer = cluster.peer(port);
    const join::Host* host = peer ? cluster.find_host(cluster.node(peer->node).identity.host) : nullptr;
    if (host == nullptr || own.contains(host)) continue;
    const std::vector<join::Plug> plugs = join::plugs_of(cluster, *host);
    const auto is_in_subnet = [&](const join::Plug& plug) { return cluster.port(plug.leaf).subnet == port.subnet; };
    if (std::cmp_greater(std::ranges::count_if(plugs, is_in_subnet), plug_counts.leader())) fuller.insert(host);
  }
  return fuller.size() >= kFewestBehindALeaf;
}

std::size_t count_shown(const std::vector<Outage>& outages) {
  return std::ranges::count_if(outages, &Outage::is_shown);
}

class OutageSearch {
 public:
  explicit OutageSearch(const RailSurvey& survey)
      : survey_(survey),
        cluster_(survey.context.cluster),
        groups_(host_groups(survey.family, cluster_)),
        has_labels_(!join::is_named_by_leaf(survey.family.rails.begin()->first)) {
    for (const OddHost& odd : survey.odd_hosts) {
      if (odd.intent != Intent::Unlikely) continue;
      for (const Lack& lack : odd.lacks) plain_lacks_.emplace(odd.host, lack.place);
    }
  }

  std::vector<Outage> run() const {
    std::vector<Outage> all;
    for (const HostGroup& group : groups_) {
      if (group.hosts.size() < kFewestBehindALeaf || has_leaf_after_all(group, cluster_)) continue;
      std::vector<Outage> outages = has_labels_ ? rails_of_other_groups(group) : std::vector<Outage>();
      add_holes(group, outages);
      settle_the_untraced(group, outages);
      if (std::optional<Outage> rest = rest_of_a_whole_group(group, outages)) outages.push_back(std::move(*rest));
      move_to_end(outages, all);
    }
    return all;
  }

 private:
  // No group need be whole: each rail's model is the fullest group that has it.
  std::vector<Outage> rails_of_other_groups(const HostGroup& group) const {
    std::map<std::pair<const HostGroup*, NodeId>, std::set<std::string>> lacking;
    for (const auto& [place, name] : survey_.family.rails) {
      const auto model =
          std::ranges::find_if(groups_, [&](const HostGroup& other) { return other.rails.contains(place); });
      if (model != groups_.end() && !group.rails.contains(place))
        lacking[{&*model, model->rails.at(place)}].insert(place);
    }
    std::vector<Outage> outages;
    for (const auto& [model, places] : lacking) {
      Outage outage = outage_at(places, group);
      if (outage.hosts.size() < kFewestBehindALeaf || 2 * outage.hosts.size() <= group.hosts.size()) continue;
      const LeafGroups leaves = leaves_beside(group, *model.first, model.second, cluster_);
      if (leaves.left.empty()) continue;
      outage.absent = trace_absent_leaf(leaves, model.first->leaves.size() - 1, cluster_);
      outage.is_shown |= outage.absent.has_left_traces;
      outages.push_back(std::move(outage));
    }
    return outages;
  }

  Outage outage_at(const std::set<std::string>& places, const HostGroup& group) const {
    const std::string& first = *places.begin();
    Outage outage{.left = group.leaves, .places = places};
    for (const std::string& place : places) outage.devices.insert(device_at(survey_.family, place));
    for (const WiredHost* host : group.hosts) {
      if (plug_at(*host, first) == nullptr) outage.hosts.push_back(host);
    }
    for (const HostGroup& other : groups_) outage.owners += other.rails.contains(first) ? other.hosts.size() : 0;
    const auto lacks_plainly = [&](const WiredHost* host) { return plain_lacks_.contains({host, first}); };
    outage.is_shown = 2 * std::ranges::count_if(outage.hosts, lacks_plainly) > std::ssize(outage.hosts);
    return outage;
  }

  // A hole that no other group's rail accounts for is a leaf of a rail that has no name.
  void add_holes(const HostGroup& group, std::vector<Outage>& outages) const {
    std::vector<AbsentLeaf> holes = holes_among(group.leaves, cluster_);
    std::erase_if(holes, [&](const AbsentLeaf& hole) {
      const auto known = std::ranges::find_if(outages, [&](const Outage& one) { return one.absent.is_same_as(hole); });
      if (known != outages.end()) known->is_shown = true;
      return known != outages.end();
    });
    const auto is_adrift = [](const Outage& outage) { return outage.is_shown && !outage.absent.is_located(); };
    const auto adrift = std::ranges::count_if(outages, is_adrift);
    if (adrift == 1 && holes.size() == 1) std::ranges::find_if(outages, is_adrift)->absent = holes.front();
    if (adrift > 0) return;
    const std::set<std::string> devices =
        holes.size() == 1 ? listed_and_absent(group.hosts, survey_) : std::set<std::string>();
    for (AbsentLeaf& hole : holes) {
      outages.push_back({.hosts = group.hosts,
                         .left = group.leaves,
                         .devices = devices,
                         .absent = std::move(hole),
                         .is_shown = true});
    }
  }

  // A group that has lost a leaf is held to the others, and so is one that their rails would bring to eight. If the
  // leaves that are shown to be gone would make it whole, it may be a smaller kind, and the rest stay in doubt.
  void settle_the_untraced(const HostGroup& group, std::vector<Outage>& outages) const {
    std::erase_if(outages, [](const Outage& outage) { return !outage.is_shown && outage.absent.is_slot_taken; });
    const std::size_t shown = count_shown(outages);
    const std::size_t accounted = group.leaves.size() + shown;
    const std::size_t total = group.leaves.size() + outages.size();
    const bool fits = total <= std::max(std::bit_ceil(accounted), groups_.front().leaves.size());
    const bool is_due = shown > 0 ? fits : total == kMostRails && is_nearly_whole(accounted);
    if (is_due && !std::has_single_bit(accounted)) {
      for (Outage& outage : outages) outage.is_shown = true;
    } else if (shown == 0 || !fits || accounted >= kMostRails) {
      std::erase_if(outages, [](const Outage& outage) { return !outage.is_shown; });
    }
  }

  // Leaves at the end of a row leave no hole, and only their number tells of them.
  std::optional<Outage> rest_of_a_whole_group(const HostGroup& group, const std::vector<Outage>& found) const {
    const std::size_t accounted = group.leaves.size() + found.size();
    const std::size_t whole = std::bit_ceil(accounted);
    if (accounted == whole || (found.empty() && std::has_single_bit(group.rails.size()))) return std::nullopt;
    Outage rest{.hosts = group.hosts, .left = group.leaves, .leaves = whole - accounted};
    if (rest.leaves == 1 && found.empty()) {
      rest.devices = listed_and_absent(group.hosts, survey_);
      rest.absent = trace_absent_leaf({.left = group.leaves}, 1, cluster_);
    }
    const bool has_whole_model = !has_labels_ && std::ranges::any_of(groups_, [&](const HostGroup& other) {
      return other.leaves.size() == whole;
    });
    const bool has_seven = accounted == kMostRails - 1;
    const bool is_confirmed = has_seven && (!rest.devices.empty() || !found.empty());
    rest.is_shown = has_whole_model || rest.absent.has_left_traces || is_confirmed;
    // Four rails and two for storage in each of several groups are a design.
    const auto has_six = [](const HostGroup& other) { return other.leaves.size() == kMostRails - 2; };
    const bool is_doubtful =
        is_nearly_whole(accounted) && (groups_.size() == 1 || !std::ranges::all_of(groups_, has_six));
    return rest.is_shown || is_doubtful ? std::optional(rest) : std::nullopt;
  }

  const RailSurvey& survey_;
  const join::Cluster& cluster_;
  std::vector<HostGroup> groups_;
  bool has_labels_;
  std::set<std::pair<const WiredHost*, std::string>> plain_lacks_;  // that no design accounts for
};

}  // namespace

std::vector<Outage> find_outages(const RailSurvey& survey) {
  return survey.family.is_wired_by_rail() ? OutageSearch(survey).run() : std::vector<Outage>();
}

}  // namespace ibwhy::diagnose::cabling
