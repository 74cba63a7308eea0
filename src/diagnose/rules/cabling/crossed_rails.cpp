// Cables that are in another leaf than the same cable of the neighbouring hosts.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "base/strings.hpp"
#include "diagnose/rules/cabling/rail_steps.hpp"
#include "diagnose/suspects.hpp"

namespace ibwhy::diagnose::cabling {
namespace {

using join::NodeId;
using join::PortId;

struct RailMove {
  const join::WiredHost* host = nullptr;
  Stray stray;
  std::optional<PortId> target;

  PortId from() const { return stray.plug->leaf; }
};

// Moves that lead from one leaf to another, each starting where the last one ends. Empty if there are none.
std::vector<const RailMove*> shortest_chain(NodeId from, NodeId to, const std::vector<const RailMove*>& moves) {
  std::map<NodeId, std::vector<const RailMove*>> chains{{from, {}}};
  std::vector<NodeId> reached{from};
  for (std::size_t next = 0; next < reached.size() && !chains.contains(to); ++next) {
    for (const RailMove* move : moves) {
      if (move->from().node != reached[next] || chains.contains(move->stray.leaf)) continue;
      chains.emplace(move->stray.leaf, chains.at(reached[next])).first->second.push_back(move);
      reached.push_back(move->stray.leaf);
    }
  }
  return chains[to];
}

class CrossedRails {
 public:
  explicit CrossedRails(const RailSurvey& survey) : survey_(survey), cluster_(survey.context.cluster) {
    for (const OddHost& odd : survey.odd_hosts) {
      for (const Stray& stray : odd.strays) {
        if (!survey.accounted.moved_adapters.contains(stray.plug->adapter.node)) moves_.push_back({odd.host, stray});
      }
    }
  }

  void run(Results& results) {
    drop_overflow();
    for (std::size_t index = 0; index < moves_.size(); ++index) by_port_[moves_[index].from()] = index;
    for (RailMove& move : moves_) move.target = choose_target(move);
    // A leaf with no room is why the cable went elsewhere.
    const auto has_room = [&](const RailMove& move) {
      return move.target || !vacant_ports(cluster_.node(move.stray.leaf)).empty() ||
             !strays_in(move.stray.leaf).empty();
    };
    for (std::vector<RailMove>& tangle : tangles()) {
      std::erase_if(tangle, std::not_fn(has_room));
      if (!tangle.empty()) results.add(candidate_for(tangle));
    }
  }

 private:
  bool stays_on_its_rail(const RailMove& move) const {
    return cluster_.node(move.from().node).rail == cluster_.node(move.stray.leaf).rail;
  }

  // Where many hosts have a rail on another leaf of that rail, its leaves are filled in turn, and not by group. With
  // only two rails, one host that straddles two groups may be so too. Cables that have traded leaves are never that.
  void drop_overflow() {
    constexpr std::size_t kHostsForEachMistake = 20;
    const std::set<PortId> traded = traded_cables();
    const auto may_be_overflow = [&](const RailMove& move) {
      return stays_on_its_rail(move) && !traded.contains(move.from());
    };
    std::map<std::string, std::size_t> counts;
    for (const RailMove& move : moves_) counts[move.stray.place] += may_be_overflow(move) ? 1 : 0;
    const std::size_t most = std::max<std::size_t>(2, survey_.family.hosts.size() / kHostsForEachMistake);
    std::erase_if(moves_, [&](const RailMove& move) {
      return may_be_overflow(move) && (counts[move.stray.place] > most || move.host->usual_leaves.size() == 2);
    });
  }

  // Those on their own rail whose moves form a ring. The ones that sit in each other's very ports are paired first.
  std::set<PortId> traded_cables() const {
    std::set<PortId> occupied;
    for (const RailMove& move : moves_) occupied.insert(move.from());
    std::vector<const RailMove*> open;
    for (const RailMove& move : moves_) {
      if (stays_on_its_rail(move)) open.push_back(&move);
    }
    std::ranges::stable_partition(open, [&](const RailMove* move) {
      const std::optional<PortId> usual = survey_.pattern.port_for(*move->host, move->stray.place, move->stray.leaf);
      return usual && occupied.contains(*usual);
    });
    std::set<PortId> traded;
    while (!open.empty()) {
      const RailMove* first = open.front();
      const std::vector<const RailMove*> way_back = shortest_chain(first->stray.leaf, first->from().node, open);
      if (!way_back.empty()) traded.insert(first->from());
      for (const RailMove* move : way_back) traded.insert(move->from());
      std::erase_if(open, [&](const RailMove* move) { return move == first || traded.contains(move->from()); });
    }
    return traded;
  }

  // Those whose ports no other cable is to take.
  std::vector<const RailMove*> strays_in(NodeId leaf) const {
    std::vector<const RailMove*> strays;
    for (auto entry = by_port_.lower_bound({leaf, 0}); entry != by_port_.end() && entry->first.node == leaf; ++entry) {
      if (!taken_.contains(entry->first)) strays.push_back(&moves_[entry->second]);
    }
    return strays;
  }

  std::optional<PortId> find_target(const RailMove& move) const {
    const NodeId leaf = move.stray.leaf;
    const std::optional<PortId> usual = survey_.pattern.port_for(*move.host, move.stray.place, leaf);
    if (usual && (by_port_.contains(*usual) || is_vacant(cluster_, *usual))) return usual;
    const std::vector<const RailMove*> strays = strays_in(leaf);
    const auto own = std::ranges::find(strays, move.host, &RailMove::host);
    if (own != strays.end()) return (*own)->from();
    const auto opposite =
        std::ranges::find(strays, move.from().node, [](const RailMove* other) { return other->stray.leaf; });
    if (opposite != strays.end()) return (*opposite)->from();
    const std::vector<PortId> vacant = vacant_ports(cluster_.node(leaf));
    return vacant.size() == 1 ? std::optional(vacant.front()) : std::nullopt;
  }

  std::optional<PortId> choose_target(const RailMove& move) {
    const std::optional<PortId> target = find_target(move);
    return target && taken_.insert(*target).second ? target : std::nullopt;
  }

  // The moves of one host, and those that must make room for each other, are one piece of work.
  std::vector<std::vector<RailMove>> tangles() const {
    std::map<const join::WiredHost*, std::vector<RailMove>> by_host;
    std::multimap<const join::WiredHost*, const join::WiredHost*> ties;
    for (const RailMove& move : moves_) {
      by_host[move.host].push_back(move);
      if (!move.target || !by_port_.contains(*move.target)) continue;
      const join::WiredHost* other = moves_[by_port_.at(*move.target)].host;
      ties.insert({{move.host, other}, {other, move.host}});
    }
    std::vector<std::vector<RailMove>> tangles;
    while (!by_host.empty()) {
      std::vector<RailMove>& tangle = tangles.emplace_back();
      for (std::vector<const join::WiredHost*> waiting{by_host.begin()->first}; !waiting.empty();) {
        const auto own = by_host.extract(waiting.back());
        waiting.pop_back();
        if (!own) continue;
        tangle.insert(tangle.end(), own.mapped().begin(), own.mapped().end());
        for (auto [tie, end] = ties.equal_range(own.key()); tie != end; ++tie) waiting.push_back(tie->second);
      }
    }
    return tangles;
  }

  std::string name_of(PortId port) const { return describe(link_end(cluster_, port)); }

  std::string target_of(const RailMove& move) const {
    return move.target ? name_of(*move.target) : "a free port of " + cluster_.node(move.stray.leaf).name;
  }

  Fact fact_of(const RailMove& move) const {
    const join::Node& adapter = cluster_.node(move.stray.plug->adapter.node);
    const std::string rail = rail_name(survey_.family, move.stray.place);
    return {fmt::format("move the cable in {} to {}; it comes from {}, and its neighbours have {} on {}",
                        name_of(move.from()), target_of(move), adapter.name, rail.empty() ? "a cable" : rail,
                        cluster_.node(move.stray.leaf).name),
            to_string(cluster_.port(move.from()).source())};
  }

  Candidate candidate_for(const std::vector<RailMove>& moves) const {
    const RailMove& first = moves.front();
    const bool is_swap = moves.size() == 2 && first.target == moves[1].from() && moves[1].target == first.from();
    Candidate candidate{.symptom = moves.size() == 1 ? "rail_cable_moved" : "rails_mixed_up"};
    if (is_swap) candidate.symptom = "rails_swapped";
    std::vector<std::string> hosts;
    std::vector<std::string> steps;
    for (const RailMove& move : moves) {
      candidate.suspects.push_back(link_suspect(cluster_, move.from()));
      candidate.facts.push_back(fact_of(move));
      steps.push_back(fmt::format("{} to {}", name_of(move.from()), target_of(move)));
      if (std::ranges::count(hosts, move.host->name) == 0) hosts.push_back(move.host->name);
    }
    candidate.details = {{"node", first.host->name},
                         {"owners", listed(hosts)},
                         {"cables", counted(moves.size(), "cable")},
                         {"from", name_of(first.from())},
                         {"to", target_of(first)},
                         {"moves", fmt::format("{}", fmt::join(steps, "; "))}};
    const auto is_planned = [&](const RailMove& move) {
      return survey_.accounted.known_adapters.contains(move.stray.plug->adapter.node);
    };
    if (std::ranges::all_of(moves, is_planned)) defer_to_baseline(candidate);
    return candidate;
  }

  const RailSurvey& survey_;
  const join::Cluster& cluster_;
  std::vector<RailMove> moves_;
  std::map<PortId, std::size_t> by_port_;  // in which the cable is
  std::set<PortId> taken_;                 // as targets
};

}  // namespace

void find_crossed_rails(const RailSurvey& survey, Results& results) { CrossedRails(survey).run(results); }

}  // namespace ibwhy::diagnose::cabling
