#include "scan/own_port.hpp"

#include "model/devices.hpp"
#include "scan/steps/steps.hpp"

namespace ibwhy::scan {
namespace {

void read_registers_of(Survey& survey, PortRef port) {
  const Lid lid = *survey.port(port).status.lid;
  survey.view.origin = port;
  survey.courier.ways().add_local_node();
  survey.notes = {{.registers = Registers::Unanswered}};
  ask_general_info(survey, {lid, lid, port}, [](bool /*has_version*/) {});
  survey.courier.settle();
  read_error_rates(survey);
  look_closer(survey, {port});
}

}  // namespace

bool may_offer_registers(const NodeReading& adapter, const PortReading& port) {
  const PortStatus& status = port.status;
  return adapter.identity.device_id != 0 && may_support_mlxlink(adapter.identity) &&
         !adapter.identity.is_virtual_function && status.layer == LinkLayer::InfiniBand &&
         status.state == PortState::Active && status.lid.value_or(Lid{}).is_assigned();
}

Evidence read_own_port(Adapters& adapters, const NodeReading& adapter, const PortReading& port, Duration timeout) {
  // Listing the ports would read every card, those that hang or are excluded too.
  const LocalPort local{.device = adapter.identity.device, .number = port.number};
  std::unique_ptr<Transport> transport;
  try {
    transport = adapters.open({local, local});
  } catch (const CannotScan&) {
    return {};
  }
  View view{.nodes = {{.identity = adapter.identity, .ports = {{.number = port.number, .status = port.status}}}}};
  Survey survey(*transport, {.timeout = timeout}, {}, view);
  // The sysfs tree may be a copy of another machine's, whose adapter has the same name.
  if (!is_local_port(survey, port.status.guid)) return {};
  read_registers_of(survey, {0, port.number});
  Evidence read;
  survey.report_to(read);
  return {.views = {std::move(view)}, .not_checked = std::move(read.not_checked)};
}

}  // namespace ibwhy::scan
