#include "join/earlier.hpp"

#include <algorithm>
#include <iterator>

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
  return same.size() == 1 ? &then_.node(same.front()) : nullptr;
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
  const std::optional<Moment>& from = was->seen.view->time;
  const std::optional<Moment>& to = is->seen.view->time;
  const std::optional<double> seconds = from && to ? seconds_between(*from, *to) : std::nullopt;
  return Growth{is->value >= was->value ? is->value - was->value : is->value, seconds > 0 ? seconds : std::nullopt};
}

}  // namespace ibwhy::join
