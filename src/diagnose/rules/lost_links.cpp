#include "diagnose/rules/lost_links.hpp"

#include "diagnose/suspects.hpp"

namespace ibwhy::diagnose {

std::optional<FarEnd> far_end_in(const join::Cluster& known, const join::Port* port, const std::string& witness) {
  if (port == nullptr || !port->link) return std::nullopt;
  const join::PortId peer = *known.peer(*port);
  return FarEnd{link_end(known, peer), node_suspect(known.node(peer.node)), witness};
}

std::optional<FarEnd> far_end_in_use(const join::Port& port, const Context& context) {
  if (auto far = far_end_in(context.cluster, &port, "another input")) return far;
  return far_end_in(context.before, context.earlier().port(port), "the earlier reading");
}

std::optional<FarEnd> lost_far_end(const join::Port& port, const Context& context) {
  if (port.status.state != PortState::Down || !context.cluster.node(port.id.node).is_switch()) return std::nullopt;
  // A cable that has been moved to another port leaves this one down.
  const join::Port* earlier = context.earlier().port(port);
  if (!port.link && earlier != nullptr && earlier->link) {
    const join::Earlier later(context.before, context.cluster);
    const join::Port* far = later.port(context.before.port(*context.before.peer(*earlier)));
    if (far != nullptr && far->link) return std::nullopt;
  }
  return far_end_in_use(port, context);
}

}  // namespace ibwhy::diagnose
