#include "model/measured.hpp"

#include <algorithm>

namespace ibwhy {

Aspects aspects_of(const PortReading& port) {
  const PortStatus& status = port.status;
  Aspects aspects = port.counters.aspects();
  // The fields of a port that is down hold what was left over.
  const bool has_rate = status.rate != Rate{} && status.state != PortState::Down;
  aspects.add_if(status.state != PortState::Unknown, Aspect::PortState);
  aspects.add_if(has_rate, Aspect::Rate);
  aspects.add_if(has_rate && status.rate.is_known() && !status.is_rate_total_only, Aspect::ExactRate);
  aspects.add_if(status.mtu != 0, Aspect::LinkSettings);
  aspects.add_if(port.peer.has_value(), Aspect::Cabling);
  return aspects;
}

Aspects aspects_of(const SignalReading& signal, const PortStatus& status) {
  Aspects aspects;
  const bool has_bits = signal.bits || (signal.seconds && status.rate.is_known());
  const bool has_rate = signal.effective_ber || signal.symbol_ber || (signal.symbol_errors && has_bits);
  aspects.add_if(has_rate && status.state != PortState::Down, Aspect::Signal);
  aspects.add_if(signal.status_opcode.value_or(SignalReading::kNoDiagnosis) != SignalReading::kNoDiagnosis,
                 Aspect::Diagnosis);
  aspects.add_if(!signal.module.empty(), Aspect::Module);
  aspects.add_if(!signal.serial.empty(), Aspect::Serial);
  aspects.add_if(signal.down_reason.has_value(), Aspect::LinkDown);
  return aspects;
}

Aspects aspects_of(const CoolingReading& cooling) {
  Aspects aspects;
  aspects.add_if(cooling.celsius.has_value(), Aspect::Temperature);
  aspects.add_if(std::ranges::any_of(cooling.fans,
                                     [](const FanReading& fan) { return fan.is_too_slow.has_value() || fan.rpm > 0U; }),
                 Aspect::Fans);
  return aspects;
}

bool has_gauges_of(const SignalReading& one, const SignalReading& other) {
  return std::ranges::all_of(other.module, [&](const ModuleMeasure& measure) {
    return std::ranges::count(one.module, measure.gauge, &ModuleMeasure::gauge) > 0;
  });
}

Aspects aspects_of(const PciFunction& function) {
  Aspects aspects;
  aspects.add_if(function.driver || function.reads_all_ones, Aspect::Cards);
  aspects.add_if(function.link.width != 0, Aspect::PcieLink);
  aspects.add_if(function.errors.are_flags || !function.errors.correctable.empty(), Aspect::PcieErrors);
  return aspects;
}

Aspects aspects_of(const View& view) {
  Aspects aspects;
  aspects.add_if(view.coverage == Coverage::Subnet || view.lists_all_adapters, Aspect::Nodes);
  aspects.add_if(view.has_sought_managers, Aspect::Managers);
  aspects.add_if(view.has_all_tables, Aspect::Routes);
  aspects.add_if(!view.groups.empty(), Aspect::Groups);
  aspects.add_if(view.machine.has_checked_access, Aspect::Access);
  aspects.add_if(view.machine.memlock_bytes && !view.machine.is_exempt_from_memlock, Aspect::MemoryLimit);
  aspects.add_if(view.machine.has_read_kernel_log, Aspect::KernelLog);
  return aspects;
}

}  // namespace ibwhy
