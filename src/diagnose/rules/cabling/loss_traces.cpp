// A host with few adapters may be another kind of machine. Its leaves tell whether it once had more.
#include <algorithm>

#include "base/majority.hpp"
#include "diagnose/rules/cabling/rail_steps.hpp"

namespace ibwhy::diagnose::cabling {
namespace {

using join::NodeId;
using join::PortId;

class LossTraces {
 public:
  explicit LossTraces(const RailSurvey& survey) : survey_(survey), cluster_(survey.context.cluster) {
    for (const join::WiredHost& host : survey.family.hosts) {
      for (const join::Plug& plug : host.plugs) ++cables_[plug.place][plug.leaf.node];
    }
  }

  Intent intent_of(const OddHost& odd) const {
    const auto mostly = [&](bool (LossTraces::*shows)(const OddHost&, const Lack&) const) {
      const auto count =
          std::ranges::count_if(odd.lacks, [&](const Lack& lack) { return lack.leaf && (this->*shows)(odd, lack); });
      return 2 * count > std::ssize(odd.lacks);
    };
    const bool has_holes = mostly(&LossTraces::leaves_a_hole);
    const bool fills_its_group = mostly(&LossTraces::leaves_the_leaf_short);
    if (odd.intent == Intent::Possible) {
      const bool is_like_login_node = odd.is_at_an_end && 4 * odd.host->plugs.size() <= odd.model->plugs.size();
      return has_holes || (fills_its_group && !is_like_login_node) ? Intent::Unlikely : Intent::Possible;
    }
    // Several hosts of one kind need more: they are few, and lack just one adapter.
    if (2 * odd.alike_hosts > odd.complete_hosts) return Intent::Likely;
    if (odd.lacks.size() > 1) return has_holes ? Intent::Possible : Intent::Likely;
    if (has_holes) return Intent::Unlikely;
    return fills_its_group ? Intent::Possible : Intent::Likely;
  }

 private:
  // The free ports between the first and the last of the family's hosts.
  std::vector<PortId> holes_on(NodeId leaf) const {
    const std::set<int> used = survey_.pattern.ports_on(leaf);
    std::vector<PortId> holes = vacant_ports(cluster_.node(leaf));
    std::erase_if(holes, [&](PortId port) { return port.number < *used.begin() || port.number > *used.rbegin(); });
    return holes;
  }

  bool leaves_a_hole(const OddHost& odd, const Lack& lack) const {
    const std::vector<PortId> holes = holes_on(*lack.leaf);
    if (const std::optional<PortId> port = survey_.pattern.port_for(*odd.host, lack.place, *lack.leaf))
      return std::ranges::count(holes, *port) > 0 || is_silent(find_port(cluster_, port));
    // With ports in no order, a hole counts if the leaves that the host is on have none.
    const auto has_holes = [&](const join::Plug& plug) { return !holes_on(plug.leaf.node).empty(); };
    return !holes.empty() && std::ranges::none_of(odd.host->plugs, has_holes);
  }

  // With this host its group is as large as most others, and the leaf has too few cables for that.
  bool leaves_the_leaf_short(const OddHost& odd, const Lack& lack) const {
    if (!survey_.family.rails.contains(lack.place) || odd.is_renumbered || !odd.strays.empty()) return false;
    Majority<std::size_t> sizes;
    for (const auto& [leaf, cables] : cables_.at(lack.place)) {
      if (leaf != *lack.leaf) sizes.add(cables);
    }
    const join::Plug& own = odd.host->plugs.front();
    return sizes.has_most() && count_cables(own.place, own.leaf.node) == sizes.leader() &&
           count_cables(lack.place, *lack.leaf) < sizes.leader();
  }

  std::size_t count_cables(const std::string& place, NodeId leaf) const {
    const std::map<NodeId, std::size_t>& by_leaf = cables_.at(place);
    return by_leaf.contains(leaf) ? by_leaf.at(leaf) : 0;
  }

  const RailSurvey& survey_;
  const join::Cluster& cluster_;
  std::map<std::string, std::map<NodeId, std::size_t>> cables_;  // by place and leaf
};

}  // namespace

void weigh_traces_of_loss(RailSurvey& survey) {
  if (survey.odd_hosts.empty()) return;
  const LossTraces traces(survey);
  for (OddHost& odd : survey.odd_hosts) {
    if (odd.intent == Intent::Unlikely || odd.lacks.empty()) continue;
    const bool is_one_of_a_kind = odd.intent == Intent::Possible;
    odd.intent = traces.intent_of(odd);
    // Another kind of machine may have its cables in any leaf.
    const bool is_small = is_half_or_less(odd.host->plugs.size(), odd.model->plugs.size());
    if (is_one_of_a_kind && is_small && odd.intent == Intent::Possible) odd.strays.clear();
  }
}

}  // namespace ibwhy::diagnose::cabling
