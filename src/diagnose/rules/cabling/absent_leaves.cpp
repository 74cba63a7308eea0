#include "diagnose/rules/cabling/absent_leaves.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <set>

#include "base/majority.hpp"
#include "base/strings.hpp"
#include "diagnose/rules/cabling/layout.hpp"
#include "diagnose/rules/cabling/rail_survey.hpp"
#include "diagnose/rules/cabling/steps.hpp"
#include "diagnose/rules/cabling/vacancies.hpp"
#include "model/description.hpp"

namespace ibwhy::diagnose::cabling {
namespace {

using join::NodeId;
using join::PortId;

// The step by which a row of numbers runs; zero for a single number.
int stride_of(const std::set<int>& row) {
  int stride = 0;
  for (const int number : row) stride = std::gcd(stride, number - *row.begin());
  return stride;
}

// The numbers that a row lacks between its ends. One that is more hole than row is no row.
std::vector<int> holes_in(const std::vector<int>& numbers) {
  const std::set<int> row(numbers.begin(), numbers.end());
  const int stride = stride_of(row);
  std::vector<int> holes;
  if (stride == 0 || row.size() != numbers.size() || (*row.rbegin() - *row.begin()) / stride >= 2 * std::ssize(row))
    return holes;
  for (int number = *row.begin(); number < *row.rbegin(); number += stride) {
    if (!row.contains(number)) holes.push_back(number);
  }
  return holes;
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

std::vector<Uplinks> uplinks_of_each(const std::vector<const join::Node*>& leaves, const join::Cluster& cluster) {
  std::vector<Uplinks> uplinks;
  uplinks.reserve(leaves.size());
  for (const join::Node* leaf : leaves) uplinks.push_back(uplinks_of(*leaf, cluster));
  return uplinks;
}

// Empty unless each of these leaves has a cable to the spine.
std::vector<int> first_ports(const std::vector<Uplinks>& leaves, NodeId spine) {
  std::vector<int> ports;
  for (const Uplinks& leaf : leaves) {
    if (!leaf.contains(spine)) return {};
    ports.push_back(leaf.at(spine).front());
  }
  return ports;
}

bool are_vacant(const std::vector<PortId>& ports, const join::Cluster& cluster) {
  return std::ranges::all_of(ports, [&](PortId port) { return is_vacant(cluster, port); });
}

std::set<NodeId> leaves_with_rails(const join::Cluster& cluster) {
  std::set<NodeId> leaves;
  for (const join::HostFamily& family : cluster.families()) {
    if (!family.is_wired_by_rail()) continue;
    for (const join::WiredHost& host : family.hosts) {
      for (const auto& [place, leaf] : host.usual_leaves) leaves.insert(leaf);
    }
  }
  return leaves;
}

class SpinePorts {
 public:
  SpinePorts(const LeafGroups& groups, std::size_t widest_hole, const join::Cluster& cluster)
      : cluster_(cluster),
        widest_hole_(static_cast<int>(widest_hole)),
        rail_leaves_(leaves_with_rails(cluster)),
        left_(uplinks_of_each(groups.left, cluster)),
        models_(uplinks_of_each(groups.models, cluster)) {
    if (groups.model_of_absent != nullptr) model_ = uplinks_of(*groups.model_of_absent, cluster);
  }

  void trace(AbsentLeaf& absent) const {
    Majority<bool> is_taken;
    for (const auto& [spine, usual] : spines()) {
      std::vector<PortId> ports = by_pattern(spine);
      if (!ports.empty()) is_taken.add(!are_vacant(ports, cluster_));
      if (!are_vacant(ports, cluster_)) continue;
      absent.has_left_traces |= !ports.empty() && is_followed_by_a_leaf(ports.front());
      if (ports.empty()) ports = by_elimination(spine, usual.size());
      absent.has_left_traces |= !ports.empty() && is_silent(find_port(cluster_, ports.front()));
      absent.ports.insert(absent.ports.end(), ports.begin(), ports.end());
    }
    // A port that is free on one spine and taken on the others is another leaf's lost uplink.
    if (is_taken.has_most() && is_taken.leader()) absent = {.is_slot_taken = true};
  }

 private:
  bool has_spines_for_each_rail() const {
    const auto is_shared = [&](const auto& uplink) { return left_.back().contains(uplink.first); };
    const bool has_own = !models_.empty() && std::ranges::none_of(model_, [&](const auto& uplink) {
      return models_.front().contains(uplink.first);
    });
    return has_own || std::ranges::none_of(left_.front(), is_shared);
  }

  const Uplinks& spines() const { return has_spines_for_each_rail() ? model_ : left_.front(); }

  // How far the group's leaves are from their models, each on the spines of its own rail.
  std::optional<int> distance_from_models() const {
    Majority<int> distances;
    for (std::size_t index = 0; index < models_.size(); ++index) {
      for (const auto& [spine, ports] : left_[index]) {
        if (models_[index].contains(spine)) distances.add(ports.front() - models_[index].at(spine).front());
      }
    }
    return distances.is_clear() ? std::optional(distances.leader()) : std::nullopt;
  }

  std::vector<PortId> by_pattern(NodeId spine) const {
    std::vector<PortId> ports;
    if (model_.empty()) return ports;
    // Where each group has spines of its own, any of the model's shows the order.
    const auto& [model_spine, model_ports] = model_.contains(spine) ? *model_.find(spine) : *model_.begin();
    const std::vector<int> ours = first_ports(left_, spine);
    const std::vector<int> theirs = first_ports(models_, model_spine);
    std::optional<int> distance = ours.empty() || theirs.empty() ? std::nullopt : by_analogy(ours, theirs, 0);
    if (has_spines_for_each_rail()) distance = distance_from_models();
    if (!distance) return ports;
    for (const int model : model_ports) ports.push_back({spine, model + *distance});
    return ports;
  }

  // The silent ports, or else the free ones, if they are just as many as a leaf has cables.
  std::vector<PortId> by_elimination(NodeId spine, std::size_t cables) const {
    std::vector<PortId> vacant = vacant_ports(cluster_.node(spine));
    std::vector<PortId> silent = vacant;
    std::erase_if(silent, [&](PortId port) { return !is_silent(find_port(cluster_, port)); });
    if (silent.size() == cables) return silent;
    return vacant.size() == cables ? vacant : std::vector<PortId>();
  }

  bool is_followed_by_a_leaf(PortId port) const {
    std::set<NodeId> seen;
    std::set<int> row{port.number};
    for (const join::Port& other : cluster_.node(port.node).ports) {
      const std::optional<PortId> peer = cluster_.peer(other);
      if (peer && rail_leaves_.contains(peer->node) && seen.insert(peer->node).second) row.insert(other.id.number);
    }
    const auto next = row.upper_bound(port.number);
    const int step = std::max(stride_of(row), static_cast<int>(model_.begin()->second.size()));
    return next != row.end() && *next - port.number <= widest_hole_ * step;
  }

  const join::Cluster& cluster_;
  int widest_hole_;
  std::set<NodeId> rail_leaves_;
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

void trace_name(const LeafGroups& groups, std::size_t widest_hole, const join::Cluster& cluster, AbsentLeaf& absent) {
  const std::optional<NumberedNames> ours = numbered_names(groups.left);
  if (!ours || groups.model_of_absent == nullptr) return;
  std::vector<const join::Node*> whole = groups.models;
  whole.push_back(groups.model_of_absent);
  const std::optional<NumberedNames> theirs = numbered_names(whole);
  const std::optional<int> number =
      theirs ? by_analogy(ours->numbers, theirs->numbers, theirs->numbers.back()) : std::nullopt;
  if (!number || *number < 0) return;
  const auto exists = [&](int other) { return node_called(ours->name(other), cluster) != nullptr; };
  if (exists(*number)) {
    absent.is_slot_taken = true;
    return;
  }
  bool is_preceded = false;
  bool is_followed = false;
  for (int distance = 1; std::cmp_less_equal(distance, widest_hole); ++distance) {
    is_preceded |= exists(*number - distance);
    is_followed |= exists(*number + distance);
  }
  absent.name = ours->name(*number);
  absent.has_left_traces |= is_preceded && is_followed;
}

// In rising order. A switch that has the name and no host is as good as absent.
std::vector<std::string> holes_among_names(const std::vector<const join::Node*>& leaves, const join::Cluster& cluster) {
  std::vector<std::string> holes;
  const std::optional<NumberedNames> names = numbered_names(leaves);
  if (!names) return holes;
  for (const int number : holes_in(names->numbers)) {
    const join::Node* node = node_called(names->name(number), cluster);
    if (node == nullptr || node->tier > leaves.front()->tier) holes.push_back(names->name(number));
  }
  return holes;
}

// For each hole its ports on one spine, in the order in which the leaves are given.
std::vector<std::vector<PortId>> holes_on_spine(const std::vector<Uplinks>& leaves, NodeId spine,
                                                const join::Cluster& cluster) {
  const std::vector<int> row = first_ports(leaves, spine);
  std::vector<std::vector<PortId>> holes;
  for (const int hole : holes_in(row)) {
    std::vector<PortId> ports;
    for (const int port : leaves.front().at(spine)) ports.push_back({spine, hole + port - row.front()});
    if (are_vacant(ports, cluster)) holes.push_back(std::move(ports));
  }
  if (!row.empty() && row.front() > row.back()) std::ranges::reverse(holes);
  return holes;
}

// Most spines must show as many holes.
std::vector<std::vector<PortId>> holes_among_ports(const std::vector<const join::Node*>& leaves,
                                                   const join::Cluster& cluster) {
  const std::vector<Uplinks> uplinks = uplinks_of_each(leaves, cluster);
  std::vector<std::vector<std::vector<PortId>>> by_spine;
  Majority<std::size_t> counts;
  for (const auto& [spine, ports] : uplinks.front())
    counts.add(by_spine.emplace_back(holes_on_spine(uplinks, spine, cluster)).size());
  std::vector<std::vector<PortId>> holes(counts.has_most() ? counts.leader() : 0);
  for (const auto& on_spine : by_spine) {
    for (std::size_t index = 0; index < holes.size() && on_spine.size() == holes.size(); ++index)
      holes[index].insert(holes[index].end(), on_spine[index].begin(), on_spine[index].end());
  }
  return holes;
}

// Names alone or ports alone must complete a group that is nearly whole. Together they may fill half of one.
bool are_holes_believable(std::size_t leaves, std::size_t holes, bool do_both_show_them) {
  const std::size_t total = leaves + holes;
  if (is_nearly_whole(leaves)) return total == std::bit_ceil(leaves) || (do_both_show_them && is_nearly_whole(total));
  return do_both_show_them && std::has_single_bit(total);
}

}  // namespace

const join::Node* node_called(const std::string& name, const join::Cluster& cluster) {
  const auto node = std::ranges::find(cluster.nodes(), name, &join::Node::name);
  return node == cluster.nodes().end() ? nullptr : &*node;
}

bool AbsentLeaf::is_same_as(const AbsentLeaf& other) const {
  return (!name.empty() && name == other.name) || std::ranges::find_first_of(ports, other.ports) != ports.end();
}

AbsentLeaf trace_absent_leaf(const LeafGroups& groups, std::size_t widest_hole, const join::Cluster& cluster) {
  AbsentLeaf absent;
  SpinePorts(groups, widest_hole, cluster).trace(absent);
  trace_name(groups, widest_hole, cluster, absent);
  return absent;
}

std::vector<AbsentLeaf> holes_among(const std::vector<const join::Node*>& leaves, const join::Cluster& cluster) {
  std::vector<const join::Node*> row = leaves;
  std::ranges::sort(row, is_before_by_number, &join::Node::name);
  std::vector<std::string> names = holes_among_names(row, cluster);
  std::vector<std::vector<PortId>> ports = holes_among_ports(row, cluster);
  const bool do_agree = names.size() == ports.size();
  if (!are_holes_believable(row.size(), names.size(), do_agree)) names.clear();
  if (!are_holes_believable(row.size(), ports.size(), do_agree)) ports.clear();
  std::vector<AbsentLeaf> holes(std::max(names.size(), ports.size()), {.has_left_traces = true});
  for (std::size_t index = 0; index < names.size(); ++index) holes[index].name = names[index];
  for (std::size_t index = 0; index < ports.size(); ++index) holes[index].ports = ports[index];
  return holes;
}

}  // namespace ibwhy::diagnose::cabling
