// Machines as their own views show them, for the host, PCIe and fleet rules.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "diagnose/rule.hpp"

namespace ibwhy::diagnose {

struct HostPort {
  const join::Node* node = nullptr;
  const join::Port* port = nullptr;
  PortStatus status;
  join::Sighting sighting;

  bool is_up() const { return status.state > PortState::Down; }
  bool is_down() const { return status.state == PortState::Down; }
  bool is_active() const { return status.state == PortState::Active; }
  int gigabits() const;                      // the round figure, as 200 for 4xHDR; zero if it is not up or not known
  std::string name() const;                  // "mlx5_0 port 1"
  std::string full_name() const;             // "mlx5_0 port 1 of cn012"
  std::string state_text() const;            // "down/polling"
  Fact fact(const std::string& text) const;  // "mlx5_0 port 1 of cn012 TEXT", with its source
};

struct Machine {
  std::string name;                // empty for a paste that does not say where it was taken
  std::vector<const View*> views;  // the newest first
  const View* bus = nullptr;       // the newest of them with PCI functions
  std::vector<const join::Node*> adapters;
  std::vector<HostPort> all_ports;  // of its working cards
  // Its links to an InfiniBand fabric: none that manages NVSwitches, and virtual ones only in a guest.
  std::vector<HostPort> ports;
  std::vector<HostPort> ethernet_ports;                 // chosen likewise
  std::map<std::string, const PciFunction*> functions;  // by address
  std::map<std::string, const join::Node*> adapter_at;  // by PCI address
  std::set<std::string> broken_cards;                   // off the bus, hung or without a driver
  std::set<std::string> broken_devices;
  std::set<std::string> management_cards;  // those for NVSwitches

  const MachineReading& reading() const { return views.front()->machine; }
  // Whether some adapter's ports are unknown, because it is broken or was excluded.
  bool is_partly_seen() const {
    return !broken_cards.empty() || !broken_devices.empty() || !reading().excluded.empty();
  }
  // Whether it is a container or pod, which may be shown the whole bus and only some of its devices.
  bool is_confined() const;
  bool is_booting(const Thresholds& thresholds) const;
  bool has_settled(const HostPort& port, const Thresholds& thresholds) const {
    return port.is_active() || !is_booting(thresholds);
  }
  bool manages_nvswitches(const NodeIdentity& adapter) const;
  bool runs_jobs_on_ethernet() const;
  const std::vector<HostPort>& job_ports() const { return runs_jobs_on_ethernet() ? ethernet_ports : ports; }
  // The data rate of a card's fastest port that is up. Few sites drive two ports of one card flat out.
  double port_gigabits(std::string_view card) const;
  bool is_spare(const PciFunction& function) const;  // an Ethernet card that no job can be missing
  const PciFunction* bridge_above(const PciFunction& function) const;
  // One function for each card: its functions share a link, a firmware and a fate.
  std::vector<const PciFunction*> cards() const;
  Suspect suspect(const PciFunction& function) const;
  Fact fact(const PciFunction& function, const std::string& text) const;  // "0000:02:00.0 in cn012 TEXT"
};

// Pastes that name no host are a machine each. A live reading supersedes all earlier ones of its machine.
std::vector<Machine> machines_of(const join::Cluster& cluster);

// ibstat does not tell 2xHDR from 4xEDR, so ports are compared by the round figure that it prints.
int nominal_gigabits(Rate rate);

// A candidate about a port's cable, with the adapter beside it.
Candidate about_port(const std::string& symptom, const HostPort& port, const join::Cluster& cluster);

// What shows that a port which is down was up before; empty if it looks unused.
std::string sign_of_use(const HostPort& port, const Context& context);

// Whether Settings::expected_ports lists it by name.
bool is_expected_by_name(const HostPort& port, const Settings& settings);

}  // namespace ibwhy::diagnose
