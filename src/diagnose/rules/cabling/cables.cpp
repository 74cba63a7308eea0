// Cables that are in the wrong port, or in none.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "diagnose/rules/cabling/steps.hpp"
#include "diagnose/suspects.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::diagnose::cabling {
namespace {

using join::PortId;

// A cable that is there and in no layout, taken for an expected one with an end in the wrong place.
struct Move {
  // What speaks against it, the weightiest first: both ends would be wrong; the far end is at another node; the cable
  // is recognised by a switch's port and not by a host; and, to break ties, it is the first end that would move.
  std::array<bool, 4> doubts{};
  std::size_t cable = 0;
  std::size_t side = 0;  // the end of the expected cable that is not as it should be
  PortId kept;
  PortId moved;
  bool is_kept_right = true;  // else only its node is
};

class Comparison {
 public:
  Comparison(const Layout& layout, const join::Cluster& cluster)
      : layout_(layout), cluster_(cluster), is_explained_(cluster.links().size()) {}

  bool run(Accounted& accounted, Results& results) {
    constexpr std::size_t kFewCables = 20;
    sort_cables();
    // No installer gets three cables in four wrong. Most of them must be elsewhere, though, and not just unplugged.
    if (wrong_.size() > kFewCables && wrong_.size() > 3 * right_ && count_strays() * 2 > wrong_.size()) {
      results.gaps.push_back(make_gap<GapKind::BaselineNumbersPortsDifferently>({layout_.cables.front().source.name},
                                                                                wrong_.size(), wrong_.size() + right_));
      return false;
    }
    const std::vector<Move> moves = choose_moves();
    report_moves(moves, results);
    for (const Move& move : moves) accounted.moved_adapters.insert({move.kept.node, move.moved.node});
    for (const std::size_t cable : wrong_) report_missing(layout_.cables[cable], results);
    for (const join::Link& link : cluster_.links()) {
      if (is_explained_[link.id]) results.compared.emplace_back(Aspect::Cabling, link.ends[0].node);
    }
    if (clashes_ > 0) {
      results.not_checked.push_back(make_gap<GapKind::BaselineUsesPortTwice>({}, clashes_));
    }
    return true;
  }

 private:
  // The cabled ports of the nodes that an end stands for.
  std::vector<const join::Port*> cabled_ports(const ExpectedEnd& end, bool may_be_any) const {
    std::vector<const join::Port*> ports;
    if (const auto exact = may_be_any ? std::nullopt : exact_port(layout_, end, cluster_)) {
      if (const join::Port* port = find_port(cluster_, exact); port != nullptr && port->link) ports.push_back(port);
      return ports;
    }
    for (const join::NodeId id : layout_.nodes[end.node].matches) {
      for (const join::Port& port : cluster_.node(id).ports) {
        if (port.link && (may_be_any || fits(layout_, end, cluster_, port.id))) ports.push_back(&port);
      }
    }
    return ports;
  }

  std::optional<PortId> switch_port(const ExpectedEnd& end) const {
    return layout_.nodes[end.node].is_switch() ? exact_port(layout_, end, cluster_) : std::nullopt;
  }

  bool is_in_place(const ExpectedCable& cable) {
    const std::size_t side = switch_port(cable.ends[0]) ? 0 : 1;
    const bool is_exact = switch_port(cable.ends.at(side)).has_value();
    for (const join::Port* port : cabled_ports(cable.ends.at(side), false)) {
      if (is_explained_[*port->link] && !is_exact) continue;
      if (!fits(layout_, cable.ends.at(1 - side), cluster_, *cluster_.peer(*port))) continue;
      is_explained_[*port->link] = true;
      return true;
    }
    return false;
  }

  // Cables with a known port come first, so that one that fits anywhere does not take another's place.
  void sort_cables() {
    std::set<PortId> planned;
    for (const bool wants_exact : {true, false}) {
      for (std::size_t index = 0; index < layout_.cables.size(); ++index) {
        const auto& [one, other] = layout_.cables[index].ends;
        const std::optional<PortId> port = switch_port(one) ? switch_port(one) : switch_port(other);
        if (port.has_value() != wants_exact) continue;
        if (layout_.nodes[one.node].matches.empty() || layout_.nodes[other.node].matches.empty()) continue;
        const bool is_repeat = port && !planned.insert(*port).second;
        if (is_in_place(layout_.cables[index])) {
          ++right_;
        } else if (is_repeat) {
          ++clashes_;
        } else {
          wrong_.insert(index);
        }
      }
    }
  }

  std::size_t count_strays() const { return static_cast<std::size_t>(std::ranges::count(is_explained_, false)); }

  // A host is known by its cable, and the nearest miss is the likeliest: the next port of the right switch.
  void add_possible_moves(std::size_t index, std::size_t side, std::vector<Move>& moves) const {
    const ExpectedEnd& stays = layout_.cables[index].ends.at(1 - side);
    const ExpectedNode& target = layout_.nodes[layout_.cables[index].ends.at(side).node];
    const bool is_on_switch = layout_.nodes[stays.node].is_switch();
    for (const join::Port* port : cabled_ports(stays, true)) {
      if (is_explained_[*port->link]) continue;
      const PortId moved = *cluster_.peer(*port);
      const bool is_kept_right = fits(layout_, stays, cluster_, port->id);
      const bool is_near_miss = std::ranges::count(target.matches, moved.node) > 0;
      // Another kind of node in a switch's port has a cable of its own.
      const bool is_same_kind = cluster_.node(moved.node).is_switch() == target.is_switch();
      if (!is_near_miss && (!is_kept_right || !is_same_kind || (is_on_switch && !target.is_switch()))) continue;
      moves.push_back(
          {{!is_kept_right, !is_near_miss, is_on_switch, side == 0}, index, side, port->id, moved, is_kept_right});
      if (moves.size() > kMostMoves) return;
    }
  }

  std::vector<Move> choose_moves() {
    std::vector<Move> possible;
    for (const std::size_t index : wrong_) {
      add_possible_moves(index, 0, possible);
      add_possible_moves(index, 1, possible);
    }
    std::ranges::stable_sort(possible, {}, &Move::doubts);
    std::vector<Move> chosen;
    for (const Move& move : possible) {
      const join::LinkId link = *cluster_.port(move.kept).link;
      if (is_explained_[link] || wrong_.erase(move.cable) == 0) continue;
      is_explained_[link] = true;
      chosen.push_back(move);
    }
    return chosen;
  }

  std::string name_of(PortId port) const { return describe(link_end(cluster_, port)); }
  const ExpectedEnd& target_of(const Move& move) const { return layout_.cables[move.cable].ends.at(move.side); }

  std::string name_of(const ExpectedEnd& end) const {
    return end.port == 0 ? layout_.nodes[end.node].name : describe(describe_end(layout_, end, cluster_));
  }

  void add_move(const Move& move, Candidate& candidate) const {
    const ExpectedCable& cable = layout_.cables[move.cable];
    const std::string target = name_of(target_of(move));
    std::string text =
        fmt::format("move the cable in {} to {}; it comes from {}", name_of(move.moved), target, name_of(move.kept));
    if (!move.is_kept_right) text += ", where it belongs in " + name_of(cable.ends.at(1 - move.side));
    candidate.facts.push_back({text, to_string(cable.source)});
    candidate.suspects.push_back(link_suspect(cluster_, move.moved));
    candidate.details.set("from", name_of(move.moved));
    candidate.details.set("to", target);
    for (const ExpectedEnd& end : cable.ends) {
      if (layout_.nodes[end.node].matches.size() > 1) candidate.confidence = Confidence::Likely;
    }
    if (!move.is_kept_right) {
      candidate.details.set("other_from", name_of(move.kept));
      candidate.details.set("other_to", name_of(cable.ends.at(1 - move.side)));
    }
  }

  void report_moves(const std::vector<Move>& moves, Results& results) const {
    std::map<PortId, const Move*> by_place;
    for (const Move& move : moves) by_place[move.moved] = &move;
    const auto displaced_by = [&](const Move& move) -> const Move* {
      const std::optional<PortId> target = exact_port(layout_, target_of(move), cluster_);
      const auto found = target && move.is_kept_right ? by_place.find(*target) : by_place.end();
      return found == by_place.end() ? nullptr : found->second;
    };
    for (const Move& move : moves) {
      const Move* other = displaced_by(move);
      const bool is_swap = other != nullptr && other != &move && displaced_by(*other) == &move;
      if (is_swap && other < &move) continue;
      Candidate candidate{.symptom = is_swap ? "cables_swapped" : "cable_moved"};
      add_move(move, candidate);
      if (is_swap) add_move(*other, candidate);
      const join::Port* target = find_port(cluster_, exact_port(layout_, target_of(move), cluster_));
      if (target != nullptr && target->link && other == nullptr) {
        candidate.facts.push_back(state_of(cluster_, target->id));
      }
      results.add(std::move(candidate));
    }
  }

  void report_missing(const ExpectedCable& cable, Results& results) const {
    Candidate candidate{.symptom = "cable_missing", .suspects = {cable_suspect(layout_, cable, cluster_)}};
    candidate.facts.push_back(
        {fmt::format("the baseline has a cable from {} to {}", name_of(cable.ends[0]), name_of(cable.ends[1])),
         to_string(cable.source)});
    bool is_known_absent = false;
    for (const ExpectedEnd& end : cable.ends) {
      const std::optional<PortId> port = exact_port(layout_, end, cluster_);
      const join::Port* read = find_port(cluster_, port);
      if (is_silent(read)) return;  // it is plugged in, and other rules say what is wrong with it
      const auto& matches = layout_.nodes[end.node].matches;
      is_known_absent = is_known_absent || (read != nullptr && read->status.state == PortState::Down) ||
                        cluster_.node(matches.front()).is_in_whole_subnet;
      if (port) candidate.facts.push_back(state_of(cluster_, *port));
      if (matches.size() > 1) candidate.confidence = Confidence::Likely;
    }
    if (is_known_absent) results.add(std::move(candidate));
  }

  static constexpr std::size_t kMostMoves = 1'000'000;

  const Layout& layout_;
  const join::Cluster& cluster_;
  std::vector<bool> is_explained_;  // for each link that is there
  std::set<std::size_t> wrong_;
  std::size_t right_ = 0;
  std::size_t clashes_ = 0;
};

}  // namespace

bool find_wrong_cables(const Layout& layout, const join::Cluster& cluster, Accounted& accounted, Results& results) {
  return Comparison(layout, cluster).run(accounted, results);
}

bool is_silent(const join::Port* port) {
  return port != nullptr && !port->link && (port->status.is_silent || port->status.physical == PhysicalState::LinkUp);
}

Fact state_of(const join::Cluster& cluster, join::PortId id) {
  const std::string name = describe(link_end(cluster, id));
  const join::Port* port = find_port(cluster, id);
  const std::string source = to_string(port != nullptr ? port->source() : cluster.node(id.node).source());
  if (port != nullptr && port->link) {
    return {fmt::format("{} is taken by {}", name, describe(link_end(cluster, *cluster.peer(*port)))), source};
  }
  if (is_silent(port)) return {name + " has link, and nothing answers behind it", source};
  if (port == nullptr || port->status.physical == PhysicalState::Unknown) return {name + " has no link", source};
  return {fmt::format("{} has no link ({})", name, to_string(port->status.physical)), source};
}

}  // namespace ibwhy::diagnose::cabling
