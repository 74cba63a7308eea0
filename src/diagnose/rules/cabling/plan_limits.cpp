#include "diagnose/rules/cabling/plan_limits.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "diagnose/rules/cabling/name_key.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::diagnose::cabling {
namespace {

struct OpenPorts {
  std::size_t cables = 0;
  Source first;
  std::string first_switch;
  bool is_by_design = true;
};

std::map<std::string, OpenPorts> open_ports_by_sheet(const Layout& layout) {
  std::map<std::string, OpenPorts> sheets;
  for (const ExpectedCable& cable : layout.cables) {
    OpenPorts& sheet = sheets[cable.source.name];
    const ExpectedNode* open = nullptr;
    for (const ExpectedEnd& end : cable.ends) {
      const ExpectedNode& node = layout.nodes[end.node];
      if (!node.is_planned || !node.is_switch()) continue;
      if (end.port == 0) open = &node;
      sheet.is_by_design &= end.port == 0 && node.identity.device.empty();
    }
    if (open == nullptr || (sheet.cables++ > 0 && sheet.first.line <= cable.source.line)) continue;
    sheet.first = cable.source;
    sheet.first_switch = open->name;
  }
  return sheets;
}

}  // namespace

void note_open_switch_ports(const Layout& layout, Results& results) {
  for (const auto& [source, open] : open_ports_by_sheet(layout)) {
    if (open.cables == 0) continue;
    if (open.is_by_design) {
      results.not_checked.push_back(make_gap<GapKind::BaselineWithoutSwitchPorts>({source}, open.cables));
    } else {
      results.gaps.push_back(make_gap<GapKind::BaselineLacksSwitchPorts>(open.first, open.cables, open.first_switch));
    }
  }
}

void note_hosts_of_other_names(const Layout& layout, const join::Cluster& cluster, Results& results) {
  const auto found_for = [&](const ExpectedNode& node) { return cluster.node(node.matches.front()).identity.host; };
  std::set<std::string> hosts;
  const ExpectedNode* first = nullptr;
  for (const ExpectedNode& node : layout.nodes) {
    const std::string& planned = node.identity.host;
    if (!node.is_planned || !node.is_matched_by_position || node.is_switch() || planned.empty()) continue;
    if (found_for(node).empty() || name_key(found_for(node)) == name_key(planned)) continue;
    hosts.insert(planned);
    if (first == nullptr) first = &node;
  }
  if (first == nullptr) return;
  results.gaps.push_back(make_gap<GapKind::BaselineNamesHostsDifferently>({first->source.name}, hosts.size(),
                                                                          first->identity.host, found_for(*first)));
}

}  // namespace ibwhy::diagnose::cabling
