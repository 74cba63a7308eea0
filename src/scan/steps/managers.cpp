// A port keeps its manager's LID, and may keep its IsSM bit, long after the manager died. Only SMInfo shows one alive.
#include <algorithm>
#include <set>

#include "scan/steps/steps.hpp"

namespace ibwhy::scan {
namespace {

constexpr std::size_t kMostManagerLids = 16;

// The local port's comes first.
std::vector<Lid> manager_lids(const View& view) {
  std::vector<Lid> lids;
  for (const NodeReading& node : view.nodes) {
    for (const PortReading& port : node.ports) {
      const Lid lid = port.status.sm_lid.value_or(Lid{});
      const bool is_in_use = port.number == 0 || port.status.state == PortState::Active;
      if (!is_in_use || !lid.is_assigned() || lids.size() == kMostManagerLids) continue;
      if (std::ranges::count(lids, lid) == 0) lids.push_back(lid);
    }
  }
  return lids;
}

void ask_manager(Survey& survey, const Target& target, Attribute attribute, ManagerReading expected) {
  survey.courier.ask(target, {attribute}, [&survey, expected](const Reply& reply) {
    ManagerReading reading = reply.is_answered() ? decode_manager(reply.data) : expected;
    reading.lid = expected.lid;
    if (expected.port_guid) reading.port_guid = expected.port_guid;
    survey.view.managers.push_back(reading);
  });
}

// A manager that was asked at two addresses, such as two planes of one port, is still one.
void keep_one_for_each_port(std::vector<ManagerReading>& managers) {
  std::ranges::sort(managers, [](const ManagerReading& one, const ManagerReading& other) {
    return std::tie(one.port_guid, other.state, one.lid) < std::tie(other.port_guid, one.state, other.lid);
  });
  const auto repeats = std::ranges::unique(managers, [](const ManagerReading& one, const ManagerReading& other) {
    return one.port_guid && one.port_guid == other.port_guid;
  });
  managers.erase(repeats.begin(), repeats.end());
}

}  // namespace

void find_managers(Survey& survey) {
  survey.engine.begin_stage("Asking for subnet managers", 0);
  std::set<PortRef> ports(survey.manager_ports.begin(), survey.manager_ports.end());
  const std::vector<LidOwner> owners = survey.lid_owners();
  std::size_t asked = 0;
  for (const Lid lid : manager_lids(survey.view)) {
    bool is_owned = false;
    for (const LidOwner& owner : owners) {
      if (lid < owner.first || lid > owner.last) continue;
      ports.insert(owner.port);
      is_owned = true;
    }
    if (is_owned || !survey.can_route_by_lid()) continue;
    ask_manager(survey, {.port = *survey.view.origin, .lid = lid}, kManagerInfoByLid, {.lid = lid});
    ++asked;
  }
  for (const PortRef port : ports) {
    const PortStatus& status = survey.port(port).status;
    const ManagerReading absent{.port_guid = status.guid, .lid = status.lid.value_or(Lid{})};
    // With no manager here, the kernel drops a query to its own port without even a timeout. Its IsSM bit tells enough.
    if (port == survey.view.origin && std::ranges::count(survey.manager_ports, port) == 0) {
      survey.view.managers.push_back(absent);
    } else {
      ask_manager(survey, {port}, kManagerInfo, absent);
    }
  }
  survey.courier.settle();
  const bool has_asked_all = survey.view.managers.size() == asked + ports.size();
  survey.view.has_sought_managers = has_asked_all && survey.view.coverage == Coverage::Subnet;
  keep_one_for_each_port(survey.view.managers);
}

}  // namespace ibwhy::scan
