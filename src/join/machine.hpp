// A host as its own views show it: its cards, and its ports with the role of each.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "join/parts.hpp"
#include "model/settings.hpp"

namespace ibwhy::join {

class Cluster;

enum class Role : std::uint8_t {
  Compute,     // a rail: jobs need it
  Storage,     // or any other work beside the rails
  Management,  // of NVSwitches
  Virtual,     // a virtual function that is no rail
  Idle,        // onboard Ethernet, which could do RDMA and has not
};

// A port's place in its host, which is the same on similar hosts.
struct Rail {
  std::string device;  // or the PCI address, if no name is known
  int port = 0;
  auto operator<=>(const Rail&) const = default;
};

// The ports of one model of card have this in common: its device id and its board.
using CardModel = std::pair<std::uint32_t, std::string>;

// A model and a place on the card, since the second port of each card may have another job.
using PortKind = std::pair<CardModel, std::pair<char, int>>;

// Each field is from the newest view that has it.
struct Interface : InterfaceReading {
  Source source;
  Source priority_source;
  Source counter_source;
  std::optional<Moment> counter_time;

  bool has_priorities() const { return pfc_priorities || trust != Trust::Unknown; }
};

// What an Ethernet port has beyond its status.
struct RocePort {
  std::string interface;
  bool has_gid_table = false;
  std::vector<GidEntry> gids;
  Source source;  // of the GIDs
  Aspects aspects;

  // The one that jobs would use: RoCE v2 as far as is known, and of an IPv4 address if there is one. May be null.
  const GidEntry* routable_gid() const;
};

struct HostPort {
  const Node* node = nullptr;
  const Port* port = nullptr;
  PortStatus status;
  Sighting sighting;
  Role role = Role::Compute;

  bool is_up() const { return status.state > PortState::Down; }
  bool is_down() const { return status.state == PortState::Down; }
  bool is_active() const { return status.state == PortState::Active; }
  bool is_rail() const { return role == Role::Compute; }
  bool is_ethernet() const { return status.layer == LinkLayer::Ethernet; }
  bool has_carried_rdma() const;
  bool has_onboard_rate() const;  // Ethernet, and no faster than what mainboards have
  bool is_idle_ethernet() const;  // such a port can often do RDMA, and that does not make it a rail
  int gigabits() const;           // the round figure, as 200 for 4xHDR; zero if it is not up or not known
  Rail rail() const;
  CardModel model() const { return {node->identity.device_id, node->identity.board}; }
  std::pair<char, int> position() const;  // on its card: the PCI function and the port's number
  PortKind kind() const { return {model(), position()}; }
  std::string name() const;        // "mlx5_0 port 1"
  std::string full_name() const;   // "mlx5_0 port 1 of cn012"
  std::string state_text() const;  // "down/polling"
};

struct Machine {
  std::string name;                // empty for a paste that does not say where it was taken
  std::string host_file;           // stands for it, if it is one of several such
  std::string family;              // what the names of similar hosts have in common
  std::vector<const View*> views;  // the newest first; without those that a live one supersedes
  Aspects aspects;                 // that were measured of it, or of its PCI functions
  std::vector<const Node*> adapters;
  std::vector<HostPort> all_ports;  // of its working cards
  // Its links to an InfiniBand fabric: none that manages NVSwitches, and virtual ones only in a guest.
  std::vector<HostPort> ports;
  std::vector<HostPort> ethernet_ports;  // chosen likewise
  std::vector<HostPort> roce_ports;      // those of them that carry RDMA or may be meant to, up or down
  bool runs_jobs_on_ethernet = false;
  std::map<Rail, RocePort> roce;  // of every Ethernet port
  std::map<std::string, Interface> interfaces;
  std::vector<Seen<PciFunction>> bus;                   // the newest reading of each function
  std::map<std::string, const PciFunction*> functions;  // the same, by address
  std::map<const PciFunction*, const View*> views_of_functions;
  std::map<std::string, const Node*> adapter_at;  // by PCI address
  std::set<std::string> broken_cards;             // off the bus, hung or without a driver
  std::set<std::string> broken_devices;
  std::set<std::string> management_cards;  // those for NVSwitches

  const MachineReading& reading() const { return views.front()->machine; }
  bool is_live() const { return views.front()->is_live; }
  const std::string& source() const { return views.front()->source; }
  Source source_of(const PciFunction& function) const {
    return {views_of_functions.at(&function)->source, function.line};
  }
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
  const std::vector<HostPort>& job_ports() const { return runs_jobs_on_ethernet ? ethernet_ports : ports; }
  std::vector<HostPort> rails() const;
  std::vector<HostPort> rdma_ports() const;  // `ports` and `roce_ports`
  const RocePort& roce_of(const HostPort& port) const { return roce.at(port.rail()); }
  const Interface* find_interface(const std::string& interface) const;
  const Interface* interface_of(const HostPort& port) const;  // null if it was not read, as for InfiniBand
  // The interfaces that have its cables: its own, or the members of its bond.
  std::vector<const Interface*> wires_of(const HostPort& port) const;
  // Those whose PFC or trust was read and that no input ties to a port. Nobody reads these but for RDMA.
  std::vector<const Interface*> lossless_interfaces_without_port() const;
  // The data rate of a card's fastest port that is up. Few sites drive two ports of one card flat out.
  double port_gigabits(std::string_view card) const;
  bool is_spare(const PciFunction& function) const;  // an Ethernet card that no job can be missing
  const PciFunction* bridge_above(const PciFunction& function) const;
  // One function for each card: its functions share a link, a firmware and a fate.
  std::vector<const PciFunction*> cards() const;
};

// With no roles yet.
Machine build_machine(const Cluster& cluster, std::string name, std::vector<const View*> views);

}  // namespace ibwhy::join
