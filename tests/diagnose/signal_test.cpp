#include <gtest/gtest.h>

#include "support/host_verdicts.hpp"

namespace ibwhy::test {
namespace {

constexpr PortStatus kUp{.physical = PhysicalState::LinkUp, .layer = LinkLayer::InfiniBand, .rate = {4, Speed::NDR}};
constexpr PortStatus kDown{
    .state = PortState::Down, .physical = PhysicalState::Polling, .layer = LinkLayer::InfiniBand};

NodeReading reading(SignalReading signal, const PortStatus& status) {
  signal.port = 1;
  return {.ports = {{.number = 1, .status = status}}, .signals = {std::move(signal)}};
}

Report judge(std::vector<NodeReading> nodes) {
  return judge_hosts({{.source = "paste", .tool = "mlxlink", .nodes = std::move(nodes)}});
}
Alarms alarms(const SignalReading& signal, const PortStatus& status = kUp) {
  return host_alarms_in(judge({reading(signal, status)}));
}

TEST(Signal, OnlyErrorsThatGetPastCorrectionCount) {
  EXPECT_EQ(alarms({.raw_ber = 2e-6, .effective_ber = 1e-11, .symbol_ber = 0}), Alarms{});
  EXPECT_EQ(alarms({.raw_ber = 2e-6, .effective_ber = 1e-11}), Alarms{"warning link.signal"});
  EXPECT_EQ(alarms({.symbol_ber = 3e-7}), Alarms{"critical link.signal"});
  EXPECT_EQ(alarms({.raw_ber = 2e-4, .symbol_ber = 0}), Alarms{"warning link.signal"});
}

TEST(Signal, EachStatusOpcodeHasItsFindingAndCause) {
  const std::vector<std::tuple<int, std::string, Cause>> opcodes{
      {1, "link.down", Cause::HostConfig},    {2, "link.down", Cause::Cable},      {15, "link.signal", Cause::Cable},
      {57, "link.signal", Cause::Cabling},    {1024, "link.down", Cause::Cabling}, {1027, "module.fault", Cause::Cable},
      {1030, "module.fault", Cause::Thermal}, {35, "link.degraded", Cause::Cable}};
  for (const auto& [opcode, id, cause] : opcodes) {
    const Finding finding = judge({reading({.status_opcode = opcode}, kDown)}).findings.at(0);
    EXPECT_EQ(std::tuple(finding.id, finding.causes.at(0), finding.is_alarm()), std::tuple(id, cause, true)) << opcode;
  }
  EXPECT_EQ(alarms({.status_opcode = 0}), Alarms{});
}

TEST(Signal, UnusedAndEthernetPortsAreNoAlarmButTheirModulesAre) {
  EXPECT_EQ(host_alarms_in(judge({reading({.status_opcode = 1024}, kDown), reading({}, kUp)})), Alarms{});
  PortStatus ethernet = kDown;
  ethernet.layer = LinkLayer::Ethernet;
  EXPECT_EQ(alarms({.status_opcode = 2}, ethernet), Alarms{});
  EXPECT_EQ(alarms({.status_opcode = 1031}, ethernet), Alarms{"critical module.fault"});
}

TEST(Signal, AModuleIsHeldToItsOwnLimits) {
  EXPECT_EQ(alarms({.module = {{Gauge::Temperature, {84}, -5, 75}}}), Alarms{"warning module.fault"});
  EXPECT_EQ(alarms({.module = {{Gauge::Temperature, {30}, 0, 0}}}), Alarms{});  // copper
  const SignalReading half_dark{.module = {{Gauge::RxPower, {1, 1, -40, -40}, -9, 5}}};
  EXPECT_EQ(alarms(half_dark), Alarms{"warning link.signal"});
  PortStatus split = kUp;
  split.rate.lanes = 2;
  EXPECT_EQ(alarms(half_dark, split), Alarms{});
}

}  // namespace
}  // namespace ibwhy::test
