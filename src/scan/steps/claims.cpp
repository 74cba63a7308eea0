// Two nodes share a GUID only if that is shown afresh, both at the same time. Readings taken seconds apart also differ
// when a cable moves, and a lost answer shows nothing.
#include <algorithm>

#include "base/limits.hpp"
#include "model/gap_kinds.hpp"
#include "scan/steps/walk.hpp"

namespace ibwhy::scan {
namespace {

enum class Comparison : std::uint8_t { SameNode, OtherNode, Undecided };

// A claim is an answer from behind a port that names a GUID which is already known in another place. It comes from a
// second node with that GUID, or from the known node after a cable was moved.
class ClaimChecker {
 public:
  ClaimChecker(Survey& survey, Walk& walk) : survey_(survey), walk_(walk) {}

  void check(PortRef from, Claim claim) {
    checked_.insert(from);
    const std::optional<NodeInfo> info = ask_node(Target::behind(from));
    if (!info || !confirms(info, claim) || !answers_as_itself(from)) {
      undecided_.emplace_back(from, info ? Claim{} : claim);
      return;
    }
    bool is_twin = true;
    for (const std::uint32_t node : possible_claimants(claim, *info)) {
      const PortRef known{node, claim.port};
      const Comparison comparison =
          is_switch(survey_.node(node)) ? compare_switch(from, known) : compare_adapter(known);
      if (comparison == Comparison::SameNode) {
        join_after_change(from, known);
        return;
      }
      is_twin = is_twin && comparison == Comparison::OtherNode;
    }
    if (is_twin && is_still_there(from, claim, *info)) {
      walk_.add_node(from, *info, {});
    } else {
      undecided_.emplace_back(from, claim);
    }
  }

  // A twin found since may have taken the port. Otherwise the one known node is the best guess, and is marked as one.
  void guess_undecided() {
    for (const auto& [from, claim] : undecided_) {
      if (survey_.port(from).peer) continue;
      survey_.miss(GapKind::LinksUnconfirmed, from);
      const std::vector<std::uint32_t> nodes = walk_.nodes_with(claim.guid);
      if (nodes.size() != 1) continue;
      const PortReading* far = survey_.node(nodes.front()).find_port(claim.port);
      if (far != nullptr && !far->peer && claim.port != 0) walk_.connect(from, {nodes.front(), claim.port});
    }
  }

  bool has_checked(PortRef from) const { return checked_.contains(from); }

 private:
  static bool confirms(const std::optional<NodeInfo>& info, Claim claim) {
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
  std::vector<std::uint32_t> possible_claimants(Claim claim, const NodeInfo& info) {
    std::vector<std::uint32_t> nodes = walk_.nodes_with(claim.guid);
    std::erase_if(nodes, [&](std::uint32_t node) {
      const NodeIdentity& known = survey_.node(node).identity;
      return known.type != info.identity.type || known.port_count != info.identity.port_count;
    });
    if (info.identity.type != NodeType::Switch && nodes.size() > 1) nodes.resize(1);
    return nodes;
  }

  Comparison compare_switch(PortRef from, PortRef known) {
    if (!answers_as_itself(known)) return Comparison::Undecided;
    const std::optional<bool> is_up = has_link(known);
    if (!is_up) return Comparison::Undecided;
    if (!*is_up) return Comparison::OtherNode;
    const std::optional<NodeInfo> behind = ask_node(Target::behind(known));
    if (!behind) return Comparison::Undecided;
    return confirms(behind, claim_to(from)) ? Comparison::SameNode : Comparison::OtherNode;
  }

  // It is another adapter if the known one is still in its place.
  Comparison compare_adapter(PortRef known) {
    const std::optional<PortRef> exit = survey_.courier.ways().exit_towards(known);
    if (!exit) return known == survey_.view.origin ? Comparison::OtherNode : Comparison::SameNode;
    if (has_link(*exit) == false) return Comparison::SameNode;
    const std::optional<NodeInfo> there = ask_node(Target::behind(*exit));
    if (!there) return Comparison::Undecided;
    return confirms(there, claim_to(known)) ? Comparison::OtherNode : Comparison::SameNode;
  }

  // Asking back through the port that a switch named also exposes one that names the wrong port.
  bool is_still_there(PortRef from, Claim claim, const NodeInfo& info) {
    if (!confirms(ask_node(Target::behind(from)), claim)) return false;
    if (info.identity.type != NodeType::Switch) return true;
    Target there_and_back = Target::behind(from);
    there_and_back.onward = static_cast<std::uint8_t>(claim.port);
    return confirms(ask_node(there_and_back), claim_to(from));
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
  std::set<PortRef> checked_;
  std::vector<std::pair<PortRef, Claim>> undecided_;
};

}  // namespace

void settle_claims(Survey& survey, Walk& walk) {
  // Claims are checked one question at a time, and must not hold up a scan without end.
  constexpr Duration kTimeForClaims = std::chrono::seconds(60);
  ClaimChecker checker(survey, walk);
  const Duration deadline = survey.engine.now() + kTimeForClaims;
  // An undecided claim stays, as a twin that is found later may still confirm it.
  for (std::size_t checked = 0; !survey.engine.is_interrupted(); ++checked) {
    const auto next =
        std::ranges::find_if(walk.claims(), [&](auto& entry) { return !checker.has_checked(entry.first); });
    if (next == walk.claims().end()) break;
    if (checked == limits::kDisputedLinks || survey.engine.now() > deadline) {
      for (const auto& entry : walk.claims()) survey.miss(GapKind::LinksUnconfirmed, entry.first);
      break;
    }
    checker.check(next->first, next->second);
    survey.courier.settle();
  }
  checker.guess_undecided();
}

}  // namespace ibwhy::scan
