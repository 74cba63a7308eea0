// A job whose ring has broken on a fabric with eight rails.
#pragma once

#include <gtest/gtest.h>

#include "support/random_fabric.hpp"
#include "support/told.hpp"

namespace ibwhy::test {

inline Observation gave_up_on(const std::string& host, const std::string& peer, std::size_t rail) {
  Observation message = gave_up(host, peer);
  message.fields.set("device", RandomFabric::device_of(rail));
  return message;
}

inline std::string commands_in(const Report& report) {
  std::string commands;
  for (const Finding& finding : report.findings) {
    for (const Step& step : finding.next_steps) commands += step.command + "\n";
  }
  return commands;
}

// The ring breaks at mlx5_4 of gpu003.
class BrokenRing : public ::testing::Test {
 protected:
  PortRef adapter(std::size_t host, std::size_t rail) const { return {fabric.hosts[host - 1].adapters[rail], 1}; }
  void count(PortRef end, Counter counter, std::uint64_t value) { fabric.port(end).counters.set(counter, value); }
  void bounce(PortRef end) {
    for (const PortRef port : {end, fabric.far_end(end)}) count(port, Counter::LinkDowned, 1);
  }
  void unplug(PortRef end) {
    PortReading& port = fabric.port(fabric.far_end(end));
    port.peer.reset();
    port.status = {.state = PortState::Down, .physical = PhysicalState::Polling};
    fabric.view.nodes[end.node] = {};
  }
  Report report(bool has_earlier_reading = false) {
    Case evidence{.time = *fabric.view.time, .now = {.observations = job, .views = {fabric.view}}};
    earlier.time->seconds = fabric.view.time->seconds - 600;
    if (has_earlier_reading) evidence.before.views = {earlier};
    return report_on(evidence);
  }

  Dice dice{1};
  RandomFabric fabric{dice, false, true};
  View earlier = fabric.view;
  std::vector<Observation> job{gave_up_on("gpu002", "gpu003", 4), gave_up_on("gpu003", "gpu004", 4)};
};

}  // namespace ibwhy::test
