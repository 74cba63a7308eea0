#include "scan/steps/steps.hpp"

#include <algorithm>

namespace ibwhy::scan {
namespace {

std::optional<NodeInfo> ask_node(Survey& survey, const DirectedRoute& route, int tries) {
  std::optional<NodeInfo> info;
  survey.engine.ask({kNodeInfo}, {route}, {survey.timeout, tries}, [&](const Reply& reply) {
    if (reply.is_answered()) info = decode_node_info(reply.data);
  });
  survey.engine.run();
  return info;
}

// Another port of the same adapter may well be on another subnet.
bool is_in(const NodeInfo& info, const View& view) {
  return std::ranges::any_of(view.nodes, [&](const NodeReading& node) {
    return node.identity.guid == info.identity.guid && (is_switch(node) || node.find_port(info.local_port) != nullptr);
  });
}

}  // namespace

bool is_on_subnet_of(Survey& survey, const std::vector<const View*>& views) {
  constexpr int kTries = 3;
  const auto is_known = [&](const std::optional<NodeInfo>& info) {
    return info && std::ranges::any_of(views, [&](const View* view) { return is_in(*info, *view); });
  };
  if (views.empty()) return false;
  const std::optional<NodeInfo> local = ask_node(survey, {}, kTries);
  if (!local || local->local_port == 0) return is_known(local);
  // The functions of a multi-host or socket-direct card share a cable under different GUIDs.
  return is_known(local) || is_known(ask_node(survey, {static_cast<std::uint8_t>(local->local_port)}, kTries));
}

bool is_local_port(Survey& survey, Guid port_guid) {
  constexpr int kTries = 2;
  const std::optional<NodeInfo> local = ask_node(survey, {}, kTries);
  return local && local->port_guid == port_guid;
}

void read_subnet(Survey& survey, const std::vector<std::uint16_t>& partitions) {
  discover(survey);
  if (survey.view.nodes.empty()) return;
  find_managers(survey);
  read_counters(survey, partitions);
  find_former_peers(survey);
  read_broadcast_groups(survey, partitions);
  read_firmware(survey);
}

}  // namespace ibwhy::scan
