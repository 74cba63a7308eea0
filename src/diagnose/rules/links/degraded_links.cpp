// Links that are narrower or slower than they should be.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/majority.hpp"
#include "base/strings.hpp"
#include "diagnose/rates.hpp"
#include "diagnose/rule.hpp"
#include "diagnose/rules/cables.hpp"
#include "diagnose/suspects.hpp"
#include "model/description.hpp"

namespace ibwhy::diagnose {
namespace {

constexpr std::size_t kFewestSimilarLinks = 3;

struct Shortfall {
  Rate wanted;
  std::string reason;
  Confidence confidence = Confidence::Certain;
  bool is_by_design = false;
};

using LinkKind = std::tuple<std::uint32_t, std::string, std::string>;  // the subnet, and the kind of node at each end

// Where no device id was read, a factory description still tells the model.
std::string kind_of(const join::Node& node) {
  const NodeIdentity& identity = node.identity;
  const auto words = split_words(identity.description);
  const bool names_model = identity.device_id == 0 && !words.empty() && is_factory_description(identity.description);
  return fmt::format("{} {:x} {} {}", to_string(identity.type), identity.device_id, names_model ? words.front() : "",
                     name_family(identity.host));
}

LinkKind kind_of(const join::Link& link, const join::Cluster& cluster) {
  const std::string one = kind_of(cluster.node(link.ends[0].node));
  const std::string other = kind_of(cluster.node(link.ends[1].node));
  return {cluster.port(link.ends[0]).subnet, std::min(one, other), std::max(one, other)};
}

// Faults do not come by the quarter of a fabric.
bool is_common(std::size_t some, std::size_t all) { return 4 * some >= all; }

std::optional<Shortfall> below_similar_links(Rate rate, const Majority<Rate>& similar) {
  const Rate usual = similar.leader();
  const std::size_t same = similar.votes(rate);
  const bool is_split_port = rate.lanes == 2 && rate.speed == usual.speed && same > 1;  // it gives two such links
  const bool is_by_design = (same > kFewestSimilarLinks && is_common(same, similar.total())) || is_split_port;
  if (similar.leading_votes() >= kFewestSimilarLinks && similar.has_most() && gigabits(rate) < gigabits(usual) &&
      !is_by_design) {
    return Shortfall{usual,
                     fmt::format("{} of {} run at {}", with_commas(similar.leading_votes()),
                                 counted(similar.total(), "similar link"), to_string(usual)),
                     Confidence::Likely};
  }
  if (has_lost_lanes(rate)) return Shortfall{{4, rate.speed}, "links have four lanes as a rule", Confidence::Likely};
  return std::nullopt;
}

// Where many links could be faster, the fabric was built that way: with older cables, say. An excerpt of a few ports
// was chosen for what it shows.
bool is_built_below_supported(const join::Cluster& cluster) {
  constexpr std::size_t kLongestExcerpt = 4;
  std::size_t cabled = 0;
  std::size_t below = 0;
  for (const join::Link& link : cluster.links()) {
    for (const join::PortId end : link.ends) {
      const join::Port& port = cluster.port(end);
      cabled += port.aspects.has(Aspect::PortState) ? 1 : 0;
      below += below_supported(link.rate, {port.status}) ? 1 : 0;
    }
  }
  return cabled > kLongestExcerpt && 4 * below > cabled;
}

class LinkRates {
 public:
  explicit LinkRates(const Context& context)
      : context_(context),
        cluster_(context.cluster),
        similar_(cluster_.links().size()),
        is_built_slower_(is_built_below_supported(cluster_)) {
    for (const join::Link& link : cluster_.links()) {
      if (!link.rate.is_known()) continue;
      Majority<Rate>& group = groups_[kind_of(link, cluster_)];
      group.add(link.rate);
      similar_[link.id] = &group;
    }
  }

  std::optional<Shortfall> shortfall(Rate rate, const join::Port& near, const join::Port* far) const {
    const Ends ends{near.status, far != nullptr ? &far->status : nullptr};
    const join::Node* far_node = far != nullptr ? &cluster_.node(far->id.node) : nullptr;
    if (const ExpectedRate* expected = expected_rate({&cluster_.node(near.id.node), far_node}, context_.settings)) {
      const auto wanted = below_expected(rate, near.status.is_rate_total_only && far == nullptr, expected->rate);
      return wanted ? std::optional(Shortfall{*wanted, to_string(*wanted) + " is expected"}) : std::nullopt;
    }
    const std::optional<Shortfall> supported = by_supported(rate, ends);
    std::optional<Shortfall> found = by_enabled(rate, ends);
    if (!found && supported && !supported->is_by_design) found = supported;
    if (!found && far != nullptr && rate.is_known()) found = below_similar_links(rate, *similar_[*near.link]);
    return found ? found : supported;
  }

 private:
  static std::optional<Shortfall> by_enabled(Rate rate, const Ends& ends) {
    const std::optional<Rate> enabled = below_enabled(rate, ends);
    if (ends.far != nullptr)
      return enabled ? std::optional(Shortfall{*enabled, "both ends enable " + to_string(*enabled)}) : std::nullopt;
    // Every port up to FDR has four lanes.
    const bool is_one_of_four = rate.lanes == 1 && rate.is_known() && rate.speed <= Speed::FDR;
    if (!enabled && !is_one_of_four) return std::nullopt;
    return Shortfall{{4, rate.speed}, "the port has four lanes", Confidence::Likely};
  }

  std::optional<Shortfall> by_supported(Rate rate, const Ends& ends) const {
    const std::optional<Rate> supported = below_supported(rate, ends);
    if (!supported) return std::nullopt;
    const bool is_set_lower =
        ends.far != nullptr && ends.near.best_enabled.is_known() && ends.far->best_enabled.is_known();
    // Old switches offer twelve lanes on ports that take a cable of four.
    const bool is_by_design =
        ends.far == nullptr || is_set_lower || supported->lanes > 4 || (is_built_slower_ && rate.lanes != 1);
    return Shortfall{*supported, "both ends support " + to_string(*supported), Confidence::Certain, is_by_design};
  }

  const Context& context_;
  const join::Cluster& cluster_;
  std::map<LinkKind, Majority<Rate>> groups_;
  std::vector<const Majority<Rate>*> similar_;  // for each link whose rate is known
  bool is_built_slower_;
};

const char* symptom_for(Rate rate, const Shortfall& shortfall) {
  if (shortfall.is_by_design) return "link_could_be_faster";
  return rate.lanes != 0 && rate.lanes < shortfall.wanted.lanes ? "link_narrow" : "link_slow";
}

}  // namespace

void find_degraded_links(const Context& context, Results& results) {
  const join::Cluster& cluster = context.cluster;
  const LinkRates rates(context);
  for_each_cable(cluster, [&](const join::Port& near, const join::Port* far) {
    const Rate rate = far != nullptr ? cluster.link(*near.link).rate : near.status.rate;
    if (near.status.state == PortState::Down || (far == nullptr && near.status.state == PortState::Unknown)) return;
    const std::optional<Shortfall> shortfall = rates.shortfall(rate, near, far);
    if (!shortfall) return;
    const Suspect link = link_suspect(cluster, near.id);
    results.add({.symptom = symptom_for(rate, *shortfall),
                 .suspects = cable_and_adapter(cluster, near.id),
                 .confidence = shortfall->confidence,
                 .details = {{"rate", to_string(rate)}, {"wanted", to_string(shortfall->wanted)}},
                 .facts = {{fmt::format("{} runs at {}; {}", describe(link), to_string(rate), shortfall->reason),
                            to_string(near.source(Aspect::Rate))}},
                 .is_by_design = shortfall->is_by_design});
  });
}

}  // namespace ibwhy::diagnose
