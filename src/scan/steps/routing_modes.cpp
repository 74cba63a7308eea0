// Whether each switch routes adaptively, from Mellanox's AdaptiveRoutingInfo, which firmware may not know.
#include <map>

#include "model/devices.hpp"
#include "scan/steps/credit.hpp"
#include "scan/steps/steps.hpp"

namespace ibwhy::scan {
namespace {

constexpr std::size_t kFirstUnanswered = 4;
constexpr std::size_t kRepliesForOneMore = 16;

struct SwitchKind {
  std::vector<std::uint32_t> switches;
  std::size_t asked = 0;
  Credit credit{kFirstUnanswered, kRepliesForOneMore};
};

void ask_routing_modes(Survey& survey, SwitchKind& kind) {
  while (kind.asked < kind.switches.size() && kind.credit.is_left()) {
    kind.credit.note_asked();
    const std::uint32_t node = kind.switches[kind.asked++];
    const Target target{.port = {node, 0}, .is_optional = true};
    survey.courier.ask(target, {kAdaptiveRoutingInfo}, [&survey, &kind, node](const Reply& reply) {
      survey.engine.count_done();
      if (reply.outcome == Outcome::Silent) return;
      if (reply.is_answered()) survey.node(node).routes_adaptively = decode_adaptive_routing(reply.data);
      kind.credit.note_reply();
      ask_routing_modes(survey, kind);
    });
  }
}

}  // namespace

void read_routing_modes(Survey& survey) {
  if (std::exchange(survey.has_asked_routing_modes, true)) return;
  std::map<std::uint32_t, SwitchKind> kinds;
  for (std::uint32_t node = 0; node < survey.node_count(); ++node) {
    const NodeIdentity& identity = survey.node(node).identity;
    if (reports_routing_mode(identity)) kinds[identity.device_id].switches.push_back(node);
  }
  survey.engine.begin_stage("Asking about adaptive routing", 0);
  for (auto& [device, kind] : kinds) ask_routing_modes(survey, kind);
  survey.courier.settle();
}

}  // namespace ibwhy::scan
