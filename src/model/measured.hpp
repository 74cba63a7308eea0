// Which aspects a reading holds. They follow from its values, so no collector can claim more than it read.
#pragma once

#include "model/aspect.hpp"
#include "model/evidence.hpp"

namespace ibwhy {

Aspects aspects_of(const PortReading& port);
Aspects aspects_of(const SignalReading& signal, const PortStatus& status);  // the port's, at that time
Aspects aspects_of(const CoolingReading& cooling);
Aspects aspects_of(const PciFunction& function);
Aspects aspects_of(const View& view);  // those of its subnet or machine as a whole

bool has_gauges_of(const SignalReading& one, const SignalReading& other);  // all that it has of its module

}  // namespace ibwhy
