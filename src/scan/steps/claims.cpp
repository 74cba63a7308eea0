// Two nodes share a GUID only if that is shown afresh, both at the same time. Readings taken seconds apart also differ
// when a cable moves, and a lost answer shows nothing.
#include <algorithm>

#include "base/limits.hpp"
#include "model/gap_kinds.hpp"
#include "scan/steps/walk.hpp"

namespace ibwhy::scan {
namespace {

enum class Verdict : std::uint8_t { SameNode, OtherNode, Undecided };

class Court {
 public:
  Court(Survey& survey, Walk& walk) : survey_(survey), walk_(walk) {}

  void hear(PortRef from, Claim claim) {
    heard_.insert(from);
    const std::optional<NodeInfo> info = ask_node(Target::behind(from));
    if (!info || !is(info, claim) || !answers_as_itself(from)) {
      undecided_.emplace_back(from, info ? Claim{} : claim);
      return;
    }
    bool is_twin = true;
    for (const std::uint32_t node : rivals(claim, *info)) {
      const PortRef known{node, claim.port};
      const Verdict verdict = is_switch(survey_.node(node)) ? compare_switch(from, known) : compare_adapter(known);
      if (verdict == Verdict::SameNode) {
        join_after_change(from, known);
        return;
      }
      is_twin = is_twin && verdict == Verdict::OtherNode;
    }
    if (is_twin && is_still_there(from, claim, *info)) {
      walk_.add_node(from, *info, {});
    } else {
      undecided_.emplace_back(from, claim);
    }
  }

  // A twin found since may have taken the port. Otherwise the one known node is the best guess, and is marked as one.
  void close() {
    for (const auto& [from, claim] : undecided_) {
      if (survey_.port(from).peer) continue;
      survey_.miss(GapKind::LinksUnconfirmed, from);
      const std::vector<std::uint32_t> nodes = walk_.nodes_with(claim.guid);
      if (nodes.size() != 1) continue;
      const PortReading* far = survey_.node(nodes.front()).find_port(claim.port);
      if (far != nullptr && !far->peer && claim.port != 0) walk_.connect(from, {nodes.front(), claim.port});
    }
  }

  bool has_heard(PortRef from) const { return heard_.contains(from); }

 private:
  static bool is(const std::optional<NodeInfo>& info, Claim claim) {
    return info && Claim{info->identity.guid, info->local_port} == claim;
  }

  Claim claim_to(PortRef port) { return {survey_.node(port.node).identity.guid, port.port}; }

  std::optional<NodeInfo> ask_node(const Target& target) {
    std::optional<NodeInfo> info;
    survey_.courier.ask(target, {kNodeInfo}, [&](const Reply& reply) {
      if (reply.is_answered()) info = decode_node_info(reply.data);
    });
    survey_.courier.settle();
    return info;
  }

  std::optional<bool> has_link(PortRef port) {
    std::optional<bool> is_up;
    survey_.courier.ask({port}, {kPortInfo, static_cast<std::uint32_t>(port.port)}, [&](const Reply& reply) {
      if (!reply.is_answered()) return;
      PortStatus status;
      decode_link(reply.data, std::nullopt, status);
      is_up = status.physical == PhysicalState::LinkUp;
    });
    survey_.courier.settle();
    return is_up;
  }

  bool answers_as_itself(PortRef port) {
    const std::optional<NodeInfo> info = ask_node({port});
    return info && info->identity.guid == survey_.node(port.node).identity.guid;
  }

  // The known nodes that the claim could mean. Of many adapters with one GUID, the first speaks for all.
  std::vector<std::uint32_t> rivals(Claim claim, const NodeInfo& info) {
    std::vector<std::uint32_t> nodes = walk_.nodes_with(claim.guid);
    std::erase_if(nodes, [&](std::uint32_t node) {
      const NodeIdentity& known = survey_.node(node).identity;
      return known.type != info.identity.type || known.port_count != info.identity.port_count;
    });
    if (info.identity.type != NodeType::Switch && nodes.size() > 1) nodes.resize(1);
    return nodes;
  }

  Verdict compare_switch(PortRef from, PortRef known) {
    if (!answers_as_itself(known)) return Verdict::Undecided;
    const std::optional<bool> is_up = has_link(known);
    if (!is_up) return Verdict::Undecided;
    if (!*is_up) return Verdict::OtherNode;
    const std::optional<NodeInfo> behind = ask_node(Target::behind(known));
    if (!behind) return Verdict::Undecided;
    return is(behind, claim_to(from)) ? Verdict::SameNode : Verdict::OtherNode;
  }

  // It is another adapter if the known one is still in its place.
  Verdict compare_adapter(PortRef known) {
    const std::optional<PortRef> exit = survey_.courier.ways().exit_towards(known);
    if (!exit) return known == survey_.view.origin ? Verdict::OtherNode : Verdict::SameNode;
    if (has_link(*exit) == false) return Verdict::SameNode;
    const std::optional<NodeInfo> there = ask_node(Target::behind(*exit));
    if (!there) return Verdict::Undecided;
    return is(there, claim_to(known)) ? Verdict::OtherNode : Verdict::SameNode;
  }

  // Asking back through the port that a switch named also exposes one that names the wrong port.
  bool is_still_there(PortRef from, Claim claim, const NodeInfo& info) {
    if (!is(ask_node(Target::behind(from)), claim)) return false;
    if (info.identity.type != NodeType::Switch) return true;
    Target there_and_back = Target::behind(from);
    there_and_back.onward = static_cast<std::uint8_t>(claim.port);
    return is(ask_node(there_and_back), claim_to(from));
  }

  void join_after_change(PortRef from, PortRef known) {
    const bool has_moved = survey_.port(known).peer.has_value();
    if (has_moved) survey_.miss(GapKind::LinksChanged, from);
    walk_.connect(from, known);
    walk_.read_port(known);
    survey_.courier.ways().replan();
  }

  Survey& survey_;
  Walk& walk_;
  std::set<PortRef> heard_;
  std::vector<std::pair<PortRef, Claim>> undecided_;
};

}  // namespace

void settle_claims(Survey& survey, Walk& walk) {
  constexpr Duration kLongest = std::chrono::seconds(60);
  Court court(survey, walk);
  const Duration deadline = survey.engine.now() + kLongest;
  // An undecided claim stays, as a twin that is found later may still confirm it.
  for (std::size_t heard = 0; !survey.engine.is_interrupted(); ++heard) {
    const auto next = std::ranges::find_if(walk.claims(), [&](auto& entry) { return !court.has_heard(entry.first); });
    if (next == walk.claims().end()) break;
    if (heard == limits::kDisputedLinks || survey.engine.now() > deadline) {
      for (const auto& entry : walk.claims()) survey.miss(GapKind::LinksUnconfirmed, entry.first);
      break;
    }
    court.hear(next->first, next->second);
    survey.courier.settle();
  }
  court.close();
}

}  // namespace ibwhy::scan
