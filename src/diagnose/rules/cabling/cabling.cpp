// Compares the fabric with how it should be: a plan, an earlier topology, a list of hosts, or its own pattern.

#include <algorithm>

#include "diagnose/rules/cabling/plan_devices.hpp"
#include "diagnose/rules/cabling/plan_limits.hpp"
#include "diagnose/rules/cabling/renumbering.hpp"
#include "diagnose/rules/cabling/steps.hpp"
#include "diagnose/rules/lost_links.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::diagnose {
namespace {

using cabling::Accounted;
using cabling::Layout;

// Either side may be a small part of the other, so the smaller one sets the measure. A quarter of it is
// enough: a plan may be old, and chance gives two fabrics far fewer names in common.
bool describes_this_fabric(const Layout& layout, const join::Cluster& cluster) {
  const auto found = std::ranges::count_if(layout.nodes, [](const auto& node) { return !node.matches.empty(); });
  const auto cabled = std::ranges::count_if(cluster.nodes(), [](const join::Node& node) {
    return std::ranges::any_of(node.ports, [](const join::Port& port) { return port.link.has_value(); });
  });
  return found > 0 && found * 4 >= std::min<std::ptrdiff_t>(cabled, std::ssize(layout.nodes));
}

// A baseline may cover a part of the fabric, or be vague about a host's adapters.
void note_what_is_covered(const Layout& layout, const join::Cluster& cluster, Accounted& accounted) {
  for (std::size_t index = 0; index < layout.nodes.size(); ++index) {
    const cabling::ExpectedNode& node = layout.nodes[index];
    const join::Node* there = node.matches.empty() ? nullptr : &cluster.node(node.matches.front());
    for (const std::size_t cable : node.cables) {
      const cabling::ExpectedNode& far = layout.nodes[layout.cables[cable].across_from(index).node];
      if (!far.is_switch()) continue;
      if (node.is_switch()) {
        accounted.known_leaves.insert(node.matches.begin(), node.matches.end());
        continue;
      }
      if (node.matches.size() == 1 && !node.is_matched_by_position) accounted.known_adapters.insert(there->id);
      const std::string& host = there != nullptr ? there->identity.host : node.identity.host;
      accounted.host_cables[host_key(host)].insert(far.matches.empty() ? std::nullopt
                                                                       : std::optional(far.matches.front()));
    }
  }
}

void compare_with_baseline(Layout layout, const join::Cluster& cluster, Accounted& accounted, Results& results) {
  const bool is_whole = cluster.has_whole_subnet();
  if (!is_whole) results.not_checked.push_back(make_gap<GapKind::BaselineNeedsFabric>());
  if (cluster.views().empty() && cluster.observations().empty()) {
    results.gaps.push_back(make_gap<GapKind::BaselineAlone>({layout.cables.front().source.name}));
  }
  if (!is_whole && cluster.links().empty()) return;
  cabling::match_nodes(layout, cluster);
  if (!describes_this_fabric(layout, cluster)) {
    const auto absent = std::ranges::find_if(layout.nodes, [](const auto& node) { return node.matches.empty(); });
    results.gaps.push_back(
        make_gap<GapKind::BaselineOfOtherFabric>({absent->source.name}, layout.nodes.size(), absent->name));
    return;
  }
  if (is_whole) cabling::match_renumbered_hosts(layout, cluster);
  if (!cabling::find_wrong_cables(layout, cluster, accounted, results)) return;
  cabling::note_unsettled_devices(layout, cluster, results);
  cabling::note_open_switch_ports(layout, results);
  cabling::note_hosts_of_other_names(layout, cluster, results);
  if (!is_whole) return;
  note_what_is_covered(layout, cluster, accounted);
  cabling::find_absent_switches(layout, cluster, accounted, results);
  cabling::find_absent_hosts(layout, cluster, accounted, results);
}

// An earlier reading is no plan: cables may have moved since on purpose. It does tell which switch has gone.
void compare_with_earlier(const Context& context, Accounted& accounted, Results& results) {
  if (context.before.links().empty() || !context.cluster.has_whole_subnet()) return;
  Layout layout = cabling::layout_of(context.before);
  cabling::match_nodes(layout, context.cluster);
  if (describes_this_fabric(layout, context.cluster)) {
    cabling::find_absent_switches(layout, context.cluster, accounted, results);
  }
}

// A link that an earlier reading shows in use is reported as having gone down, which says more.
void drop_links_seen_going_down(const Context& context, Results& results) {
  std::set<std::pair<Guid, int>> down;
  for (const join::Node& node : context.cluster.nodes()) {
    for (const join::Port& port : node.ports) {
      if (const std::optional<FarEnd> far = lost_far_end(port, context))
        down.insert({{node.any_guid(), port.id.number}, {far->end.guid, far->end.port}});
    }
  }
  const auto is_down = [&](const Suspect& part) {
    return std::ranges::any_of(part.ends,
                               [&](const LinkEnd& end) { return end.guid && down.contains({end.guid, end.port}); });
  };
  std::erase_if(results.candidates, [&](const Candidate& candidate) {
    const bool is_cable = candidate.symptom == "cable_missing" || candidate.symptom == "host_cable_missing";
    const bool is_behind_cable = candidate.symptom == "host_missing" || candidate.symptom == "host_lacks_card";
    return (is_cable && is_down(candidate.suspects.front())) ||
           (is_behind_cable && std::ranges::any_of(candidate.relies_on, is_down));
  });
}

}  // namespace

void check_cabling(const Context& context, Results& results) {
  Accounted accounted;
  if (Layout layout = cabling::layout_of(context.baseline); !layout.cables.empty()) {
    compare_with_baseline(std::move(layout), context.cluster, accounted, results);
    drop_links_seen_going_down(context, results);
  }
  compare_with_earlier(context, accounted, results);
  cabling::find_remembered_switches(context.cluster, accounted, results);
  cabling::find_expected_hosts(context, accounted, results);
  cabling::compare_similar_hosts(context, accounted, results);
  cabling::compare_uplinks(context, accounted, results);
}

}  // namespace ibwhy::diagnose
