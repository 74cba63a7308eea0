#include "diagnose/rules/cabling/plan_devices.hpp"

#include <algorithm>
#include <set>

#include "base/majority.hpp"
#include "model/description.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::diagnose::cabling {
namespace {

using PlannedNames = std::map<std::string, std::string>;  // by label

bool names_a_device(const ExpectedNode& node) {
  return node.is_planned && !node.is_switch() && !node.identity.device.empty();
}

bool lacks_device(const join::Node& node) { return !node.label.empty() && node.identity.device.empty(); }

bool is_open(const ExpectedNode& node) { return names_a_device(node) && node.matches.size() > 1; }

// The adapter of the right host that is at the planned port, or else alone on the planned switch.
const join::Node* adapter_in_place(const Layout& layout, std::size_t index, const join::Cluster& cluster) {
  const ExpectedNode& node = layout.nodes[index];
  if (node.cables.empty()) return nullptr;
  const ExpectedEnd& far = layout.cables[node.cables.front()].across_from(index);
  std::vector<const join::Node*> on_switch;
  for (const join::NodeId id : node.matches) {
    for (const join::Port& port : cluster.node(id).ports) {
      const std::optional<join::PortId> peer = cluster.peer(port);
      if (!peer || std::ranges::count(layout.nodes[far.node].matches, peer->node) == 0) continue;
      if (peer->number == far.port) return &cluster.node(id);
      on_switch.push_back(&cluster.node(id));
    }
  }
  return on_switch.size() == 1 ? on_switch.front() : nullptr;
}

// Labels and devices count the same cards, by number or by letter. In any other order, all hosts are miscabled alike.
bool run_in_one_order(const PlannedNames& names) {
  using Entry = std::pair<std::string, std::string>;
  std::vector<Entry> entries(names.begin(), names.end());
  const auto is_in_order = [&] {
    const bool has_no_twins = std::ranges::adjacent_find(entries, {}, &Entry::second) == entries.end();
    return has_no_twins && (std::ranges::is_sorted(entries, {}, &Entry::second) ||
                            std::ranges::is_sorted(entries, is_before_by_number, &Entry::second));
  };
  if (is_in_order()) return true;
  std::ranges::sort(entries, is_before_by_number, &Entry::first);
  return is_in_order();
}

// Labels of one program on hosts of one family.
std::pair<std::string, std::string> naming_of(const join::Node& adapter) {
  return {name_family(adapter.identity.host), name_family(adapter.label)};
}

std::map<std::pair<std::string, std::string>, PlannedNames> agreed_names(const Layout& layout,
                                                                         const join::Cluster& cluster) {
  std::map<std::pair<std::string, std::string>, std::map<std::string, Majority<std::string>>> votes;
  for (std::size_t index = 0; index < layout.nodes.size(); ++index) {
    const join::Node* adapter = is_open(layout.nodes[index]) ? adapter_in_place(layout, index, cluster) : nullptr;
    if (adapter != nullptr && !adapter->label.empty())
      votes[naming_of(*adapter)][adapter->label].add(layout.nodes[index].identity.device);
  }
  std::map<std::pair<std::string, std::string>, PlannedNames> agreed;
  for (const auto& [naming, by_label] : votes) {
    PlannedNames names;
    for (const auto& [label, devices] : by_label) {
      if (devices.is_clear()) names[label] = devices.leader();
    }
    if (run_in_one_order(names)) agreed[naming] = std::move(names);
  }
  return agreed;
}

std::map<join::NodeId, std::string> devices_by_plan(const join::Cluster& plan, const join::Cluster& cluster) {
  const auto is_plan = [](const View* view) { return view->coverage == Coverage::Plan; };
  if (std::ranges::none_of(plan.views(), is_plan) || std::ranges::none_of(cluster.nodes(), lacks_device)) return {};
  Layout layout = layout_of(plan);
  match_nodes(layout, cluster);
  std::map<join::NodeId, std::set<std::string>> claims;
  for (const ExpectedNode& node : layout.nodes) {
    if (!names_a_device(node) || node.matches.size() != 1 || node.is_matched_by_position) continue;
    claims[node.matches.front()].insert(device_in_description("host " + node.identity.device));
  }
  std::map<join::NodeId, std::string> devices;
  for (const auto& [id, names] : claims) {
    const join::Node& adapter = cluster.node(id);
    const join::Host* host = cluster.find_host(adapter.identity.host);
    const bool has_several = host != nullptr && host->adapters.size() > 1;
    if (has_several && lacks_device(adapter) && names.size() == 1 && !names.begin()->empty())
      devices[id] = *names.begin();
  }
  return devices;
}

std::map<join::NodeId, std::string> devices_as_in(const join::Cluster& known, const join::Cluster& other) {
  if (std::ranges::none_of(other.nodes(), lacks_device)) return {};
  std::map<std::pair<std::string, std::string>, Majority<std::string>> votes;
  for (const join::Node& node : known.nodes()) {
    if (!node.label.empty()) votes[{name_family(node.identity.host), node.label}].add(node.identity.device);
  }
  std::map<join::NodeId, std::string> devices;
  for (const join::Node& node : other.nodes()) {
    const auto vote = lacks_device(node) ? votes.find({name_family(node.identity.host), node.label}) : votes.end();
    if (vote != votes.end() && vote->second.is_clear() && !vote->second.leader().empty())
      devices[node.id] = vote->second.leader();
  }
  return devices;
}

}  // namespace

void settle_planned_devices(Layout& layout, const join::Cluster& cluster) {
  auto agreed = agreed_names(layout, cluster);
  for (ExpectedNode& node : layout.nodes) {
    if (!is_open(node)) continue;
    std::vector<join::NodeId> unknown;
    std::vector<join::NodeId> same;
    for (const join::NodeId id : node.matches) {
      const PlannedNames& names = agreed[naming_of(cluster.node(id))];
      const auto name = names.find(cluster.node(id).label);
      if (name == names.end()) unknown.push_back(id);
      if (name != names.end() && name->second == node.identity.device) same.push_back(id);
    }
    node.matches = same.empty() ? unknown : same;
  }
}

void share_device_names(join::Cluster& cluster, join::Cluster& before, join::Cluster& baseline) {
  cluster.adopt_devices(devices_by_plan(baseline, cluster));
  before.adopt_devices(devices_as_in(cluster, before));
  baseline.adopt_devices(devices_as_in(cluster, baseline));
}

void note_unsettled_devices(const Layout& layout, const join::Cluster& cluster, Results& results) {
  const auto is_unsettled = [&](const ExpectedNode& node) {
    if (!names_a_device(node) || !node.is_matched_by_position) return is_open(node);
    const join::Node& occupant = cluster.node(node.matches.front());
    return occupant.is_device_assumed || occupant.identity.device != node.identity.device;
  };
  std::map<std::string, std::size_t> counts;
  std::string source;
  for (const ExpectedNode& node : layout.nodes) {
    if (!is_unsettled(node)) continue;
    ++counts[node.identity.description];
    source = node.source.name;
  }
  std::vector<std::string> hosts;
  for (const auto& [host, count] : counts) {
    if (count > 1) hosts.push_back(host);
  }
  if (!hosts.empty()) results.gaps.push_back(make_gap<GapKind::BaselineDevicesUnknown>({source}, hosts.size(), hosts));
}

}  // namespace ibwhy::diagnose::cabling
