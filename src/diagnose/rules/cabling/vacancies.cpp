#include "diagnose/rules/cabling/vacancies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/majority.hpp"
#include "base/strings.hpp"
#include "diagnose/rules/cabling/layout.hpp"
#include "diagnose/rules/cabling/rail_survey.hpp"
#include "diagnose/rules/cabling/steps.hpp"
#include "model/description.hpp"

namespace ibwhy::diagnose::cabling {
namespace {

using join::NodeId;
using join::PortId;

// Numbers that run in parallel: each of ours is as far from its model as the wanted one is from `model_of_wanted`.
std::optional<int> by_analogy(const std::vector<int>& ours, const std::vector<int>& models, int model_of_wanted) {
  std::set<int> distances;
  for (std::size_t index = 0; index < ours.size(); ++index) distances.insert(ours[index] - models[index]);
  return distances.size() == 1 ? std::optional(model_of_wanted + *distances.begin()) : std::nullopt;
}

// The one number that a row lacks between its ends.
std::optional<int> sole_hole(const std::vector<int>& numbers) {
  const std::set<int> row(numbers.begin(), numbers.end());
  if (row.size() != numbers.size() || *row.rbegin() - *row.begin() != std::ssize(row)) return std::nullopt;
  return *std::ranges::adjacent_find(row, [](int one, int next) { return next != one + 1; }) + 1;
}

std::optional<int> port_beside(const join::WiredHost& host, const join::WiredHost& neighbour, const join::Plug& model) {
  std::vector<int> ours;
  std::vector<int> theirs;
  for (const join::Plug& plug : host.plugs) {
    const join::Plug* other = plug_at(neighbour, plug.place);
    if (other == nullptr || other == &model || (other->leaf.node != plug.leaf.node && !sole_leaf(host))) continue;
    ours.push_back(plug.leaf.number);
    theirs.push_back(other->leaf.number);
  }
  return by_analogy(ours, theirs, model.leaf.number);
}

// By spine, the ports that lead to a leaf, in rising order.
using Uplinks = std::map<NodeId, std::vector<int>>;

Uplinks uplinks_of(const join::Node& leaf, const join::Cluster& cluster) {
  Uplinks uplinks;
  for (const join::Port& port : leaf.ports) {
    const std::optional<PortId> peer = cluster.peer(port);
    if (peer && cluster.node(peer->node).tier > leaf.tier) uplinks[peer->node].push_back(peer->number);
  }
  for (auto& [spine, ports] : uplinks) std::ranges::sort(ports);
  return uplinks;
}

class SpinePorts {
 public:
  SpinePorts(const LeafGroups& groups, const join::Cluster& cluster) : cluster_(cluster) {
    for (const join::Node* leaf : groups.left) left_.push_back(uplinks_of(*leaf, cluster));
    for (const join::Node* leaf : groups.models) models_.push_back(uplinks_of(*leaf, cluster));
    if (groups.model_of_absent != nullptr) model_ = uplinks_of(*groups.model_of_absent, cluster);
  }

  void trace(AbsentLeaf& absent) const {
    for (const auto& [spine, usual] : spines()) {
      const std::vector<PortId> vacant = vacant_ports(cluster_.node(spine));
      std::vector<PortId> ports = vacant;
      std::erase_if(ports, [&](PortId port) { return !is_silent(find_port(cluster_, port)); });
      const bool has_link = ports.size() == usual.size();
      if (!has_link) ports = by_pattern(spine, usual.size());
      const bool is_hole = !has_link && !ports.empty() && is_followed_by_a_leaf(ports.back());
      if (ports.empty() && vacant.size() == usual.size()) ports = vacant;
      absent.has_left_traces |= has_link || is_hole;
      absent.ports.insert(absent.ports.end(), ports.begin(), ports.end());
    }
  }

 private:
  // Those of its group, unless each rail has spines of its own.
  const Uplinks& spines() const {
    const auto is_shared = [&](const auto& uplink) { return left_.back().contains(uplink.first); };
    const bool has_own = !models_.empty() && std::ranges::none_of(model_, [&](const auto& uplink) {
      return models_.front().contains(uplink.first);
    });
    return has_own || std::ranges::none_of(left_.front(), is_shared) ? model_ : left_.front();
  }

  // Empty unless each of these leaves has a cable to the spine.
  static std::vector<int> first_ports(const std::vector<Uplinks>& leaves, NodeId spine) {
    std::vector<int> ports;
    for (const Uplinks& leaf : leaves) {
      if (!leaf.contains(spine)) return {};
      ports.push_back(leaf.at(spine).front());
    }
    return ports;
  }

  std::vector<PortId> by_pattern(NodeId spine, std::size_t cables) const {
    const std::vector<int> ours = first_ports(left_, spine);
    const std::vector<int> theirs = first_ports(models_, spine);
    std::vector<PortId> ports;
    if (ours.empty()) return ports;
    if (theirs.empty() || !model_.contains(spine)) {
      if (const auto hole = cables == 1 && ours.size() > 2 ? sole_hole(ours) : std::nullopt) ports = {{spine, *hole}};
    } else {
      for (const int model : model_.at(spine)) {
        if (const auto port = by_analogy(ours, theirs, model)) ports.push_back({spine, *port});
      }
    }
    return std::ranges::all_of(ports, [&](PortId port) { return is_vacant(cluster_, port); }) ? ports
                                                                                              : std::vector<PortId>();
  }

  bool is_followed_by_a_leaf(PortId port) const {
    const join::Port* next = find_port(cluster_, PortId{port.node, port.number + 1});
    return next != nullptr && next->link && cluster_.node(cluster_.peer(*next)->node).tier == 1;
  }

  const join::Cluster& cluster_;
  std::vector<Uplinks> left_;
  std::vector<Uplinks> models_;
  Uplinks model_;
};

// The one number in which the names of a group's leaves differ.
struct NumberedNames {
  std::string before;
  std::string after;
  std::size_t digits = 0;
  std::vector<int> numbers;

  std::string name(int number) const { return fmt::format("{}{:0{}}{}", before, number, digits, after); }
};

std::optional<NumberedNames> numbered_names(const std::vector<const join::Node*>& leaves) {
  constexpr std::string_view kDigits = "0123456789";
  constexpr std::size_t kMostDigits = 6;
  const std::string& first = leaves.front()->name;
  if (is_factory_description(leaves.front()->identity.description)) return std::nullopt;
  auto start = static_cast<std::size_t>(std::ranges::mismatch(first, leaves.back()->name).in1 - first.begin());
  while (start > 0 && contains(kDigits, first.substr(start - 1, 1))) --start;
  const std::size_t end = std::min(first.find_first_not_of(kDigits, start), first.size());
  NumberedNames names{first.substr(0, start), first.substr(end), kMostDigits};
  for (const join::Node* leaf : leaves) {
    std::string_view name = leaf->name;
    if (name.size() <= start + names.after.size() || !name.starts_with(names.before) || !name.ends_with(names.after))
      return std::nullopt;
    name = name.substr(start, name.size() - start - names.after.size());
    if (name.size() > kMostDigits || name.find_first_not_of(kDigits) != std::string_view::npos) return std::nullopt;
    names.digits = std::min(names.digits, name.size());
    names.numbers.push_back(std::stoi(std::string(name)));
  }
  return names;
}

void trace_name(const LeafGroups& groups, const join::Cluster& cluster, AbsentLeaf& absent) {
  const std::optional<NumberedNames> ours = numbered_names(groups.left);
  if (!ours) return;
  std::optional<int> number = ours->numbers.size() > 2 ? sole_hole(ours->numbers) : std::nullopt;
  if (groups.model_of_absent != nullptr) {
    std::vector<const join::Node*> whole = groups.models;
    whole.push_back(groups.model_of_absent);
    const std::optional<NumberedNames> theirs = numbered_names(whole);
    number = theirs ? by_analogy(ours->numbers, theirs->numbers, theirs->numbers.back()) : std::nullopt;
  }
  const auto exists = [&](int other) {
    return std::ranges::count(cluster.nodes(), ours->name(other), &join::Node::name) > 0;
  };
  if (!number || *number < 0 || exists(*number)) return;
  absent.name = ours->name(*number);
  absent.has_left_traces |= exists(*number - 1) && exists(*number + 1);
}

}  // namespace

bool is_vacant(const join::Cluster& cluster, PortId port) {
  return std::ranges::binary_search(vacant_ports(cluster.node(port.node)), port);
}

std::vector<PortId> vacant_ports(const join::Node& a_switch) {
  const int listed = a_switch.ports.empty() ? 0 : a_switch.ports.back().id.number;
  const int count = std::max(a_switch.identity.port_count, listed);
  // An odd one out is inside the switch, and leads to its aggregation node.
  const int last = count > 1 && count % 2 == 1 ? count - 1 : count;
  std::vector<PortId> vacant;
  for (int number = 1; number <= last; ++number) {
    const join::Port* port = a_switch.find_port(number);
    if (port == nullptr || !port->link) vacant.push_back({a_switch.id, number});
  }
  return vacant;
}

PortPattern::PortPattern(const join::HostFamily& family) {
  constexpr std::size_t kEnoughModels = 16;
  for (const join::WiredHost& host : family.hosts) {
    if (on_one_leaf_.size() < kEnoughModels && sole_leaf(host)) on_one_leaf_.push_back(&host);
    for (const join::Plug& plug : host.plugs) {
      std::vector<const join::WiredHost*>& hosts = hosts_on_[plug.leaf.node];
      if (hosts.empty() || hosts.back() != &host) hosts.push_back(&host);
    }
  }
}

std::optional<PortId> PortPattern::port_for(const join::WiredHost& host, const std::string& place, NodeId leaf) const {
  const bool is_by_rack = sole_leaf(host) == leaf;
  Majority<std::optional<int>> ports;
  for (const join::WiredHost* neighbour : is_by_rack ? on_one_leaf_ : hosts_on_.at(leaf)) {
    const join::Plug* model = plug_at(*neighbour, place);
    if (model != nullptr && (is_by_rack || model->leaf.node == leaf)) ports.add(port_beside(host, *neighbour, *model));
  }
  return ports.is_clear() && ports.leader() ? std::optional(PortId{leaf, *ports.leader()}) : std::nullopt;
}

AbsentLeaf trace_absent_leaf(const LeafGroups& groups, const join::Cluster& cluster) {
  AbsentLeaf absent;
  SpinePorts(groups, cluster).trace(absent);
  trace_name(groups, cluster, absent);
  return absent;
}

}  // namespace ibwhy::diagnose::cabling
