// Views of sound hosts, for tests to plant faults in.
#pragma once

#include <fmt/format.h>

#include <string>

#include "model/evidence.hpp"

namespace ibwhy::test {

struct TestHost : View {
  // Card N is mlx5_N at 0000:N1:00.0, on PCIe 16 GT/s x16 and active at 4xHDR.
  explicit TestHost(const std::string& name = "oak1", int cards = 4) {
    source = "sysfs of " + name;
    tool = "host";
    is_live = true;
    coverage = Coverage::Host;
    host = name;
    time = Moment{Clock::Utc, 1e9};
    machine.boot_id = "first";
    for (int index = 0; index < cards; ++index) add_card(index);
  }

  PciFunction& card(int index) { return machine.pci.at(2 * static_cast<std::size_t>(index)); }
  PciFunction& bridge(int index) { return machine.pci.at((2 * static_cast<std::size_t>(index)) + 1); }
  NodeIdentity& adapter(int index) { return nodes.at(index).identity; }
  PortStatus& port(int index) { return nodes.at(index).port(1).status; }

  void take_down(int index) {
    port(index).state = PortState::Down;
    port(index).physical = PhysicalState::Polling;
  }
  void never_cable(int index) {
    take_down(index);
    port(index).lid = Lid{0xffff};
  }
  // From the bus too. Later cards move up by one.
  void remove_card(int index) {
    nodes.erase(nodes.begin() + index);
    machine.pci.erase(machine.pci.begin() + (2L * index), machine.pci.begin() + (2L * index) + 2);
  }
  void use_ethernet(int index, Rate rate) {
    card(index).class_code = 0x020000;
    port(index) = {
        .state = PortState::Active, .physical = PhysicalState::LinkUp, .layer = LinkLayer::Ethernet, .rate = rate};
  }

 private:
  void add_card(int index) {
    const std::string address = fmt::format("0000:{:x}1:00.0", index);
    const std::string parent = fmt::format("0000:{:x}0:02.0", index);
    const PciLink link{16, 16};
    machine.pci.push_back({.address = address,
                           .parent = parent,
                           .vendor_id = 0x15b3,
                           .device_id = 0x101b,
                           .class_code = 0x020700,
                           .driver = "mlx5_core",
                           .link = link,
                           .best_link = link});
    machine.pci.push_back({.address = parent, .is_bridge = true, .link = link, .best_link = link});
    const std::uint64_t serial = std::hash<std::string>{}(host) + static_cast<std::uint64_t>(index);
    nodes.push_back({.identity = {.type = NodeType::Adapter,
                                  .guid = {serial},
                                  .device_id = 0x101b,
                                  .host = host,
                                  .device = fmt::format("mlx5_{}", index),
                                  .pci = address,
                                  .firmware = "20.35.1012",
                                  .board = "MT_0000000900"}});
    port(index) = {.lid = Lid{static_cast<std::uint16_t>(2 + (serial % 40'000))},
                   .sm_lid = Lid{1},
                   .state = PortState::Active,
                   .physical = PhysicalState::LinkUp,
                   .layer = LinkLayer::InfiniBand,
                   .rate = {4, Speed::HDR}};
  }
};

}  // namespace ibwhy::test
