#include "diagnose/rules/jobs/intersection.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace ibwhy::diagnose {
namespace {

using Kind = SharedPart::Kind;
using Pairs = std::vector<const FailedPair*>;
using Crossings = std::map<SharedPart, Pairs>;

constexpr std::size_t kFewestPairs = 3;
// What a first culprit leaves over is often a few unrelated failures, of which three easily share a busy link.
constexpr std::size_t kFewestLeftoverPairs = 4;
// Two or three bad cables on one switch are likelier than a bad switch.
constexpr std::size_t kFewLinks = 3;
constexpr std::size_t kMostAccusations = 20;  // each searches all pairs again
// How many innocent parts would be shared this much by chance: to be worth naming, and to be `likely`.
constexpr double kWorthNaming = 0.2;
constexpr double kConvincing = 0.05;
// A log names only the hosts that failed. The job had others, whose silence counts in their favour.
constexpr double kSmallestJob = 16;

// The chance of at least `hits` in `tries`.
double binomial_tail(std::size_t hits, std::size_t tries, double chance) {
  if (chance >= 1 || static_cast<double>(hits) <= chance * static_cast<double>(tries)) return 1;
  const auto log_factorial = [](std::size_t count) { return std::lgamma(static_cast<double>(count) + 1); };
  double sum = 0;
  for (std::size_t count = hits; count <= tries; ++count) {
    sum += std::exp(log_factorial(tries) - log_factorial(count) - log_factorial(tries - count) +
                    static_cast<double>(count) * std::log(chance) +
                    static_cast<double>(tries - count) * std::log1p(-chance));
  }
  return sum;
}

bool joins_switches(const join::Link& link, const join::Cluster& cluster) {
  return cluster.node(link.ends[0].node).is_switch() && cluster.node(link.ends[1].node).is_switch();
}

// A host's own cable is not counted apart: it stands or falls with the host.
Crossings crossings_of(const Pairs& pairs, const join::Cluster& cluster) {
  Crossings crossings;
  for (const FailedPair* pair : pairs) {
    if (pair->sender.name.empty() || pair->peer.name.empty()) continue;
    std::set<SharedPart> parts{{.endpoint = endpoint_key(pair->sender)}, {.endpoint = endpoint_key(pair->peer)}};
    for (const join::LinkId id : pair->route) {
      const join::Link& link = cluster.link(id);
      if (joins_switches(link, cluster)) parts.insert({.kind = Kind::Link, .id = id});
      for (const join::PortId end : link.ends) {
        if (cluster.node(end.node).is_switch()) parts.insert({.kind = Kind::Switch, .id = end.node});
      }
    }
    for (const SharedPart& part : parts) crossings[part].push_back(pair);
  }
  return crossings;
}

class CulpritSearch {
 public:
  CulpritSearch(const Pairs& pairs, const join::Cluster& cluster)
      : cluster_(cluster), crossings_(crossings_of(pairs, cluster)) {
    pair_count_ = std::ranges::count_if(
        pairs, [](const FailedPair* pair) { return !pair->sender.name.empty() && !pair->peer.name.empty(); });
  }

  std::optional<Accusation> accuse() const {
    const SharedPart* best = most_shared(Kind::Endpoint);
    const SharedPart* link = most_shared(Kind::Link);
    if (link != nullptr && (best == nullptr || shared_by(*link) > shared_by(*best))) best = link;
    // A switch is on every route that its links are on. It is the culprit only if no few of those account for it.
    const SharedPart* hub = most_shared(Kind::Switch);
    if (hub != nullptr && (best == nullptr || shared_by(*hub) > kFewLinks * shared_by(*best))) best = hub;
    if (best == nullptr) return std::nullopt;
    Accusation accusation{.part = *best, .rivals = rivals_of(*best), .pairs = crossings_.at(*best)};
    accusation.is_convincing = expected_by_chance(*best) < kConvincing && stands_out(accusation);
    return accusation;
  }

 private:
  std::size_t shared_by(const SharedPart& part) const {
    const auto found = crossings_.find(part);
    return found == crossings_.end() ? 0 : found->second.size();
  }

  const SharedPart* most_shared(Kind kind) const {
    const SharedPart* best = nullptr;
    for (const auto& [part, pairs] : crossings_) {
      if (part.kind == kind && (best == nullptr || pairs.size() > shared_by(*best))) best = &part;
    }
    const bool is_worth_naming =
        best != nullptr && shared_by(*best) >= kFewestPairs && expected_by_chance(*best) < kWorthNaming;
    return is_worth_naming ? best : nullptr;
  }

  int tier_of(const SharedPart& part) const {
    if (part.kind == Kind::Endpoint) return 0;
    return cluster_.node(part.kind == Kind::Link ? cluster_.link(part.id).ends[0].node : part.id).tier;
  }

  double similar_parts(const SharedPart& part) const {
    const int tier = tier_of(part);
    const auto is_on_tier = [&](const join::Node& node) { return node.is_switch() && node.tier == tier; };
    if (part.kind == Kind::Switch) return static_cast<double>(std::ranges::count_if(cluster_.nodes(), is_on_tier));
    if (part.kind == Kind::Link) {
      const auto is_similar = [&](const join::Link& link) { return is_on_tier(cluster_.node(link.ends[0].node)); };
      return static_cast<double>(std::ranges::count_if(cluster_.links(), is_similar));
    }
    const auto named =
        std::ranges::count_if(crossings_, [](const auto& entry) { return entry.first.kind == Kind::Endpoint; });
    return std::max(kSmallestJob, static_cast<double>(named));
  }

  // Supposes that the failures are spread evenly over all parts of this kind and tier.
  double expected_by_chance(const SharedPart& part) const {
    std::size_t uses = 0;
    for (const auto& [other, pairs] : crossings_) {
      if (other.kind == part.kind && tier_of(other) == tier_of(part)) uses += pairs.size();
    }
    const double similar = similar_parts(part);
    return similar * binomial_tail(shared_by(part), pair_count_,
                                   static_cast<double>(uses) / static_cast<double>(pair_count_) / similar);
  }

  // A job may sit on few leaves, so that their uplinks are shared for no fault. A link must stand out among the
  // uplinks of its own switch, and a leaf never does.
  bool stands_out(const Accusation& accusation) const {
    const SharedPart& part = accusation.part;
    if (part.kind == Kind::Endpoint) return accusation.rivals.empty() || accusation.pairs.size() >= 2 * kFewestPairs;
    if (part.kind == Kind::Switch) return tier_of(part) > 1;
    const join::NodeId lower = cluster_.link(part.id).ends[0].node;
    double uplinks = 0;
    double uses = 0;
    for (const join::Port& port : cluster_.node(lower).ports) {
      if (!port.link || cluster_.link(*port.link).ends[0] != port.id) continue;
      ++uplinks;
      uses += static_cast<double>(shared_by({.kind = Kind::Link, .id = *port.link}));
    }
    const std::size_t passing = shared_by({.kind = Kind::Switch, .id = lower});
    const double chance = uses / static_cast<double>(passing) / uplinks;
    return accusation.rivals.empty() && uplinks * binomial_tail(accusation.pairs.size(), passing, chance) < kConvincing;
  }

  // Where some failures have other causes, one of those may be all that puts a link ahead of the next.
  std::vector<SharedPart> rivals_of(const SharedPart& accused) const {
    const Pairs& own = crossings_.at(accused);
    const std::ptrdiff_t slack = accused.kind == Kind::Link && own.size() < pair_count_ ? 1 : 0;
    std::vector<SharedPart> rivals;
    for (const auto& [part, pairs] : crossings_) {
      if (part.kind != Kind::Link || part == accused) continue;
      const auto shared =
          std::ranges::count_if(pairs, [&](const FailedPair* pair) { return std::ranges::binary_search(own, pair); });
      if (shared + slack >= std::ssize(own)) rivals.push_back(part);
    }
    std::ranges::stable_sort(rivals, std::greater(), [&](const SharedPart& part) { return shared_by(part); });
    return rivals;
  }

  const join::Cluster& cluster_;
  Crossings crossings_;
  std::size_t pair_count_ = 0;
};

void remove_from(Pairs& pairs, const Pairs& sorted) {
  std::erase_if(pairs, [&](const FailedPair* pair) { return std::ranges::binary_search(sorted, pair); });
}

std::vector<Accusation> accuse_in_turn(Pairs open, const join::Cluster& cluster) {
  std::vector<Accusation> accusations;
  while (open.size() >= kFewestPairs && accusations.size() < kMostAccusations) {
    std::optional<Accusation> next = CulpritSearch(open, cluster).accuse();
    if (!next) break;
    if (!accusations.empty() && next->part.kind != Kind::Endpoint && next->pairs.size() < kFewestLeftoverPairs) break;
    remove_from(open, next->pairs);
    accusations.push_back(std::move(*next));
  }
  return accusations;
}

// A sound link that carries some pairs of each of two bad ones can outnumber either. So each link is tried again, on
// only the pairs that the other culprits leave open.
void retry_links(std::vector<Accusation>& accusations, const Pairs& all, const Crossings& crossings,
                 const join::Cluster& cluster) {
  for (auto tried = accusations.begin(); tried != accusations.end();) {
    Pairs open = all;
    for (const Accusation& other : accusations) {
      if (&other != &*tried && other.part.kind != Kind::Switch) remove_from(open, crossings.at(other.part));
    }
    if (tried->part.kind == Kind::Link) {
      Pairs rest = open;
      remove_from(rest, crossings.at(tried->part));
      if (open.size() - rest.size() < kFewestPairs) {
        tried = accusations.erase(tried);
        continue;
      }
      std::optional<Accusation> again = CulpritSearch(open, cluster).accuse();
      if (again && again->part.kind == Kind::Link) *tried = std::move(*again);
    }
    ++tried;
  }
}

}  // namespace

std::string endpoint_key(const join::Endpoint& endpoint) { return host_key(endpoint.name); }

Intersection intersect(const std::vector<FailedPair>& pairs, const join::Cluster& cluster) {
  Intersection result;
  for (const FailedPair& pair : pairs) result.unexplained.push_back(&pair);
  std::vector<Accusation> accusations = accuse_in_turn(result.unexplained, cluster);
  if (accusations.empty()) return result;
  const Crossings crossings = crossings_of(result.unexplained, cluster);
  if (accusations.size() > 1) retry_links(accusations, result.unexplained, crossings, cluster);
  for (Accusation& accusation : accusations) {
    accusation.pairs.clear();
    std::ranges::set_intersection(result.unexplained, crossings.at(accusation.part),
                                  std::back_inserter(accusation.pairs));
    if (accusation.pairs.size() < kFewestPairs) continue;
    remove_from(result.unexplained, accusation.pairs);
    result.accusations.push_back(std::move(accusation));
  }
  return result;
}

}  // namespace ibwhy::diagnose
