// A scan of a fake fabric, with its results looked up by name.
#pragma once

#include <stdexcept>

#include "scan/steps/steps.hpp"
#include "support/fake_transport.hpp"
#include "support/worded.hpp"

namespace ibwhy::fake {

struct Scan {
  explicit Scan(Fabric& fabric, const scan::Options& options = {}, unsigned seed = 1, const scan::Monitor& monitor = {})
      : wire(fabric, {0, 1}, seed), survey(wire, options, monitor, view) {}

  Transport wire;
  View view{.source = "scan"};
  scan::Survey survey;

  Scan& run() {
    scan::read_subnet(survey, {0xffff, 0x8002, 0});
    return *this;
  }

  Evidence report() const {
    Evidence evidence;
    survey.report_to(evidence);
    return evidence;
  }
  std::vector<std::string> gaps() const { return worded(report().gaps); }

  const NodeReading& node(const std::string& name) const {
    for (const NodeReading& reading : view.nodes) {
      if (reading.identity.description == name) return reading;
    }
    throw std::out_of_range(name + " was not found");
  }

  const PortReading& port(const std::string& name, int number = 1) const {
    const PortReading* reading = node(name).find_port(number);
    if (reading == nullptr) throw std::out_of_range(name + " has no such port");
    return *reading;
  }

  std::string name_of(PortRef end) const {
    return fmt::format("{}/{}", view.nodes[end.node].identity.description, end.port);
  }

  // "leaf1/3", for each port that passes.
  std::vector<std::string> ports_where(const std::function<bool(const PortReading&)>& passes) const {
    std::vector<std::string> names;
    for (std::uint32_t index = 0; index < view.nodes.size(); ++index) {
      for (const PortReading& reading : view.nodes[index].ports) {
        if (passes(reading)) names.push_back(name_of({index, reading.number}));
      }
    }
    return names;
  }

  std::vector<std::string> silent_ports() const {
    return ports_where([](const PortReading& reading) { return reading.status.is_silent; });
  }

  // "cn1/1 leaf1/1", from both ends.
  std::set<std::string> cables() const {
    std::set<std::string> found;
    for (std::uint32_t index = 0; index < view.nodes.size(); ++index) {
      for (const PortReading& reading : view.nodes[index].ports) {
        if (reading.peer) found.insert(name_of({index, reading.number}) + " " + name_of(*reading.peer));
      }
    }
    return found;
  }
};

inline std::set<std::string> cables_of(const Fabric& fabric) {
  std::set<std::string> cables;
  for (const Node& node : fabric.nodes) {
    for (std::size_t number = 0; number < node.ports.size(); ++number) {
      const std::optional<PortRef> peer = node.ports[number].peer;
      if (peer) cables.insert(fmt::format("{}/{} {}/{}", node.name, number, fabric.nodes[peer->node].name, peer->port));
    }
  }
  return cables;
}

}  // namespace ibwhy::fake
