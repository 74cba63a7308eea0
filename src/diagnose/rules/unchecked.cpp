// Says what a view of the fabric leaves open, so that "healthy" is not taken for more than it is.
#include <algorithm>

#include "diagnose/rule.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::diagnose {
namespace {

template <typename Test>
bool any_reading(const join::Node& node, Test test) {
  return std::ranges::any_of(node.sightings, [&](const join::NodeSighting& seen) { return test(*seen.reading); });
}

std::size_t links_with_unknown_margin(const join::Cluster& cluster) {
  const auto was_measured = [&](join::PortId end) {
    return any_reading(cluster.node(end.node), [&](const NodeReading& node) {
      return std::ranges::count(node.signals, end.number, &SignalReading::port) > 0;
    });
  };
  return std::ranges::count_if(cluster.links(), [&](const join::Link& link) {
    return may_use_fec(link.rate.speed) && !cluster.node(link.ends[0].node).is_aggregation_node &&
           std::ranges::none_of(link.ends, was_measured);
  });
}

}  // namespace

void note_unchecked(const Context& context, Results& results) {
  const join::Cluster& cluster = context.cluster;
  if (cluster.links().empty()) return;
  const auto any_node = [&](auto test) {
    return std::ranges::any_of(cluster.nodes(), [&](const join::Node& node) { return any_reading(node, test); });
  };
  const auto has_counters = [](const NodeReading& node) {
    return std::ranges::any_of(node.ports, [](const PortReading& port) { return !port.counters.empty(); });
  };
  const bool is_scan = std::ranges::any_of(cluster.views(), [](const View* view) { return view->tool == "scan"; });
  std::vector<Gap>& open = results.not_checked;
  if (!context.settings.only_hosts.empty()) open.push_back(make_gap<GapKind::OtherHosts>());
  if (!is_scan && !any_node(has_counters)) open.push_back(make_gap<GapKind::NoCounters>());
  if (is_scan && !any_node([](const NodeReading& node) { return !node.probes.empty(); }))
    open.push_back(make_gap<GapKind::NoProbes>());
  if (context.baseline.nodes().empty()) open.push_back(make_gap<GapKind::NoBaseline>());
  if (is_scan && std::ranges::none_of(cluster.views(), [](const View* view) { return view->has_all_tables; }))
    open.push_back(make_gap<GapKind::NoRoutes>());
  if (const std::size_t links = links_with_unknown_margin(cluster); links > 0) {
    open.push_back(make_gap<GapKind::ErrorsHiddenByFec>({}, links));
  }
}

}  // namespace ibwhy::diagnose
