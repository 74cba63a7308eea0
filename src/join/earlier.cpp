#include "join/earlier.hpp"

#include <algorithm>
#include <iterator>

#include "base/majority.hpp"

namespace ibwhy::join {

const Node* Earlier::node(const Node& node) const {
  if (then_.nodes().empty()) return nullptr;
  std::vector<NodeId> same = then_.nodes_with_guid(node.any_guid());
  if (same.size() > 1) std::erase_if(same, [&](NodeId id) { return then_.node(id).name != node.name; });
  const Host* host = !same.empty() || node.identity.device.empty() ? nullptr : then_.find_host(node.identity.host);
  if (host != nullptr) {
    std::ranges::copy_if(host->adapters, std::back_inserter(same), [&](NodeId id) {
      const bool is_other_card = node.any_guid() && then_.node(id).any_guid();
      return !is_other_card && then_.node(id).identity.device == node.identity.device;
    });
  }
  if (same.empty() && node.is_switch()) return replaced_switch(node);
  return same.size() == 1 ? &then_.node(same.front()) : nullptr;
}

// Most of its neighbours had their cables to it in the same ports of one switch that has gone.
const Node* Earlier::replaced_switch(const Node& node) const {
  Majority<NodeId> former;
  for (const Port& port : node.ports) {
    const std::optional<PortId> peer = now_.peer(port);
    const std::vector<NodeId> same =
        peer ? then_.nodes_with_guid(now_.node(peer->node).any_guid()) : std::vector<NodeId>();
    const Port* there = same.size() == 1 ? then_.node(same.front()).find_port(peer->number) : nullptr;
    const std::optional<PortId> was = there != nullptr ? then_.peer(*there) : std::nullopt;
    if (was && was->number == port.id.number) former.add(was->node);
  }
  if (!former.has_most()) return nullptr;
  const Node& old = then_.node(former.leader());
  return old.is_switch() && old.any_guid() && now_.nodes_with_guid(old.any_guid()).empty() ? &old : nullptr;
}

const Port* Earlier::port(const Port& port) const {
  const Node* earlier = node(now_.node(port.id.node));
  return earlier != nullptr ? earlier->find_port(port.id.number) : nullptr;
}

const Machine* Earlier::machine_in_same_boot(const Machine& machine) const {
  const Machine* earlier = then_.find_machine(machine.name);
  return earlier != nullptr && earlier->reading().boot_id == machine.reading().boot_id ? earlier : nullptr;
}

std::optional<Growth> Earlier::growth(const Port& port, Counter counter) const {
  const Port* earlier = this->port(port);
  const std::optional<Reading> was = earlier != nullptr ? earlier->reading(counter) : std::nullopt;
  const std::optional<Reading> is = was ? port.reading(counter) : std::nullopt;
  if (!is) return std::nullopt;
  const Node& own = now_.node(port.id.node);
  if (own.is_switch() && then_.nodes_with_guid(own.any_guid()).empty()) return std::nullopt;  // it has been replaced
  const std::optional<Moment>& from = was->seen.view->time;
  const std::optional<Moment>& to = is->seen.view->time;
  const std::optional<double> seconds = from && to ? seconds_between(*from, *to) : std::nullopt;
  return Growth{is->value >= was->value ? is->value - was->value : is->value, seconds > 0 ? seconds : std::nullopt};
}

}  // namespace ibwhy::join
