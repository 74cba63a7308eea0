// Links that are narrower or slower than they should be. Real fabrics mix rates by design, so "should" is relative.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/strings.hpp"
#include "diagnose/rule.hpp"
#include "diagnose/rules/cables.hpp"
#include "diagnose/suspects.hpp"
#include "model/description.hpp"

namespace ibwhy::diagnose {
namespace {

constexpr std::size_t kFewestLikeLinks = 3;

struct Shortfall {
  Rate wanted;
  std::string reason;
  Confidence confidence = Confidence::Certain;
};

using Likeness = std::tuple<std::uint32_t, std::string, std::string>;  // the subnet, and the kind of node at each end
using RateCounts = std::map<Rate, std::size_t>;

// Where no device id was read, a factory description still tells the model.
std::string kind_of(const join::Node& node) {
  const NodeIdentity& identity = node.identity;
  const auto words = split_words(identity.description);
  const bool names_model = identity.device_id == 0 && !words.empty() && is_factory_description(identity.description);
  return fmt::format("{} {:x} {} {}", to_string(identity.type), identity.device_id, names_model ? words.front() : "",
                     name_family(identity.host));
}

Likeness likeness_of(const join::Link& link, const join::Cluster& cluster) {
  const std::string one = kind_of(cluster.node(link.ends[0].node));
  const std::string other = kind_of(cluster.node(link.ends[1].node));
  return {cluster.port(link.ends[0]).subnet, std::min(one, other), std::max(one, other)};
}

bool is_below(Rate rate, Rate wanted) {
  return (rate.lanes != 0 && rate.lanes < wanted.lanes) || (rate.speed != Speed::Unknown && rate.speed < wanted.speed);
}

const ExpectedRate* expected_rate(const join::Port& near, const join::Port* far, const Context& context) {
  for (const ExpectedRate& expected : context.settings.expected_rates) {
    const auto is_meant = [&](const join::Port* end) {
      return end != nullptr && context.cluster.node(end->id.node).is_called(expected.nodes);
    };
    if (is_meant(&near) || is_meant(far)) return &expected;
  }
  return nullptr;
}

std::optional<Shortfall> below_enabled(Rate rate, const join::Port& near, const join::Port* far) {
  const Rate ours = near.status.best_enabled;
  if (far == nullptr) {
    // The far end may be slower by design, but nobody builds a link of one lane from a port that has four, as every
    // port up to FDR does.
    const bool has_four_lanes = ours.lanes >= 4 || (rate.is_known() && rate.speed <= Speed::FDR);
    if (rate.lanes != 1 || !has_four_lanes) return std::nullopt;
    return Shortfall{{4, rate.speed}, "the port has four lanes", Confidence::Likely};
  }
  const Rate theirs = far->status.best_enabled;
  const Rate both{std::min(ours.lanes, theirs.lanes), std::min(ours.speed, theirs.speed)};
  if (!is_below(rate, both)) return std::nullopt;
  return Shortfall{both, "both ends enable " + to_string(both)};
}

std::optional<Shortfall> below_its_like(Rate rate, const RateCounts& like) {
  const auto& [usual, usual_count] = *std::ranges::max_element(like, {}, &RateCounts::value_type::second);
  std::size_t all = 0;
  for (const auto& [other, count] : like) all += count;
  const std::size_t same = like.at(rate);
  // Faults do not come by the quarter of a fabric, and a split port gives two links of two lanes.
  const bool is_by_design =
      (same > kFewestLikeLinks && 4 * same >= all) || (rate.lanes == 2 && rate.speed == usual.speed && same > 1);
  if (usual_count >= kFewestLikeLinks && 2 * usual_count > all && gigabits(rate) < gigabits(usual) && !is_by_design) {
    return Shortfall{
        usual,
        fmt::format("{} of {} like it run at {}", with_commas(usual_count), counted(all, "link"), to_string(usual)),
        Confidence::Likely};
  }
  // Before NDR, one lane is what is left of four, never a design.
  if (rate.lanes == 1 && rate.speed < Speed::NDR)
    return Shortfall{{4, rate.speed}, "links have four lanes as a rule", Confidence::Likely};
  return std::nullopt;
}

}  // namespace

void find_degraded_links(const Context& context, Results& results) {
  const join::Cluster& cluster = context.cluster;
  std::map<Likeness, RateCounts> groups;
  std::vector<const RateCounts*> like(cluster.links().size());
  for (const join::Link& link : cluster.links()) {
    if (!link.rate.is_known()) continue;
    RateCounts& group = groups[likeness_of(link, cluster)];
    ++group[link.rate];
    like[link.id] = &group;
  }
  for_each_cable(cluster, [&](const join::Port& near, const join::Port* far) {
    const Rate rate = far != nullptr ? cluster.link(*near.link).rate : near.status.rate;
    if (near.status.state == PortState::Down || (far == nullptr && near.status.state == PortState::Unknown)) return;
    std::optional<Shortfall> shortfall;
    if (const ExpectedRate* expected = expected_rate(near, far, context)) {
      const Rate wanted{expected->rate.lanes != 0 ? expected->rate.lanes : rate.lanes,
                        expected->rate.speed != Speed::Unknown ? expected->rate.speed : rate.speed};
      if (is_below(rate, wanted)) shortfall = Shortfall{wanted, to_string(wanted) + " is expected"};
    } else {
      shortfall = below_enabled(rate, near, far);
      if (!shortfall && far != nullptr && rate.is_known()) shortfall = below_its_like(rate, *like[*near.link]);
    }
    if (!shortfall) return;
    const Suspect link = link_suspect(cluster, near.id);
    results.add({.symptom = rate.lanes != 0 && rate.lanes < shortfall->wanted.lanes ? "link_narrow" : "link_slow",
                 .suspects = cable_and_adapter(cluster, near.id),
                 .confidence = shortfall->confidence,
                 .details = {{"rate", to_string(rate)}, {"wanted", to_string(shortfall->wanted)}},
                 .facts = {{fmt::format("{} runs at {}; {}", describe(link), to_string(rate), shortfall->reason),
                            to_string(near.source())}}});
  });
}

}  // namespace ibwhy::diagnose
