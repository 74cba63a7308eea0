// A healthy fabric that is wired by rail, as a scan would see it, in which tests plant faults.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/evidence.hpp"

namespace ibwhy::test {

struct RailShape {
  int groups = 3;
  int hosts_per_group = 6;
  std::vector<std::string> devices{"mlx5_0", "mlx5_3", "mlx5_4", "mlx5_5", "mlx5_6", "mlx5_9", "mlx5_10", "mlx5_11"};
  int rails_per_leaf = 1;
  bool has_spines_for_each_rail = false;  // four each, on which the nth group has port n
};

// Hosts "gpu001" and up have each device on one of their group's leaves, which run from "leaf01". The nth host of a
// group is on port n of each. Port 40 + s of leaf l leads to port l of "spine<s>" (1 to 4). An adapter is known here as
// "gpu001 mlx5_0", whatever its description becomes.
class RailFabric {
 public:
  static constexpr int kSpines = 4;
  static constexpr int kSwitchPorts = 48;
  static constexpr int kBelowUplinks = 40;

  struct End {
    std::string node;
    int port = 1;

    auto operator<=>(const End&) const = default;
  };

  explicit RailFabric(const RailShape& shape = {})
      : planes_(shape.has_spines_for_each_rail ? static_cast<int>(shape.devices.size()) : 1) {
    for (int spine = 1; spine <= planes_ * kSpines; ++spine) add(fmt::format("spine{}", spine), NodeType::Switch);
    if (planes_ > 1) add_core();
    for (int group = 0; group < shape.groups; ++group) {
      std::string leaf;
      for (int rail = 0; rail < std::ssize(shape.devices); ++rail) {
        if (rail % shape.rails_per_leaf == 0) leaf = add_leaf();
        for (int index = 1; index <= shape.hosts_per_group; ++index) {
          plug(fmt::format("gpu{:03} {}", (group * shape.hosts_per_group) + index, shape.devices[rail]),
               {leaf, (rail % shape.rails_per_leaf * shape.hosts_per_group) + index});
        }
      }
    }
  }

  std::string add_leaf() {
    const std::string leaf = fmt::format("leaf{:02}", ++leaves_);
    add(leaf, NodeType::Switch);
    const int plane = (leaves_ - 1) % planes_;
    const int port = ((leaves_ - 1) / planes_) + 1;
    for (int spine = 1; spine <= kSpines; ++spine)
      connect({leaf, kBelowUplinks + spine}, {fmt::format("spine{}", (plane * kSpines) + spine), port});
    return leaf;
  }

  // Adds the adapter, or moves its cable.
  void plug(const std::string& adapter, const End& leaf) {
    if (!identities_.contains(adapter)) add(adapter, NodeType::Adapter);
    unplug({adapter});
    connect({adapter}, leaf);
  }

  void connect(const End& one, const End& other) {
    peers_[one] = other;
    peers_[other] = one;
  }

  void unplug(const End& end) {
    if (const auto cable = peers_.extract(end)) peers_.erase(cable.mapped());
  }

  void swap_cables(const std::string& one, const std::string& other) {
    const End first = peer_of(one);
    const End second = peer_of(other);
    connect({one}, second);
    connect({other}, first);
  }

  // Whatever is left with no cable is out of sight too.
  void power_off(const std::string& a_switch) {
    for (int port = 1; port <= kSwitchPorts; ++port) unplug({a_switch, port});
  }

  // The port keeps its link, and nothing answers behind it.
  void silence(const End& port) {
    unplug(port);
    silent_.insert(port);
  }

  End peer_of(const End& end) const { return peers_.at(end); }
  End peer_of(const std::string& adapter) const { return peer_of(End{adapter}); }
  NodeIdentity& identity(const std::string& node) { return identities_.at(node); }

  void describe_adapters(
      const std::function<std::string(const std::string& host, const std::string& device)>& describe) {
    for (auto& [name, identity] : identities_) {
      if (identity.type == NodeType::Adapter) identity.description = describe(host_of(name), device_of(name));
    }
  }

  // "gpu001 HCA-3", by the device's place among these.
  void number_cards(const std::vector<std::string>& counted_devices) {
    describe_adapters([&](const std::string& host, const std::string& device) {
      return fmt::format("{} HCA-{}", host, std::ranges::find(counted_devices, device) - counted_devices.begin() + 1);
    });
  }

  View scan(const std::string& source = "scan") const {
    View view{.source = source,
              .tool = "scan",
              .coverage = Coverage::Subnet,
              .is_live = true,
              .time = Moment{Clock::Utc, 1'800'000'000}};
    const std::map<std::string, std::uint32_t> indexes = cabled_nodes();
    for (const auto& [name, index] : indexes) {
      const NodeIdentity& identity = identities_.at(name);
      NodeReading& node = view.nodes.emplace_back(NodeReading{.identity = identity});
      for (int number = 1; number <= identity.port_count; ++number)
        node.port(number).status = status_of({name, number});
      PortStatus& own = node.port(identity.type == NodeType::Switch ? 0 : 1).status;
      own.guid = identity.guid;
      own.lid = Lid{static_cast<std::uint16_t>(identity.guid.value / kGuidSpacing)};
    }
    for (const auto& [near, far] : peers_)
      view.nodes[indexes.at(near.node)].port(near.port).peer = PortRef{indexes.at(far.node), far.port};
    return view;
  }

  // Every cable as it runs, with hosts' ports called by their devices.
  View plan() const {
    View view{.source = "plan.csv", .coverage = Coverage::Plan};
    const std::map<std::string, std::uint32_t> indexes = cabled_nodes();
    for (const auto& [name, index] : indexes)
      view.nodes.push_back({.identity = {.description = host_of(name), .device = device_of(name)}});
    const auto planned = [&](const End& end) { return device_of(end.node).empty() ? end.port : 0; };
    for (const auto& [near, far] : peers_)
      view.nodes[indexes.at(near.node)].port(planned(near)).peer = PortRef{indexes.at(far.node), planned(far)};
    return view;
  }

  // As `ibstat` on the host shows its adapters: with GUIDs and devices, and no descriptions.
  View seen_from(const std::string& host) const {
    View view{.source = host + ".txt", .coverage = Coverage::Host, .host = host};
    for (const auto& [name, identity] : identities_) {
      if (host_of(name) != host) continue;
      view.nodes.push_back({.identity = {.type = NodeType::Adapter, .guid = identity.guid, .device = device_of(name)}});
      view.nodes.back().port(1).status = status_of({name});
      view.nodes.back().port(1).status.layer = LinkLayer::InfiniBand;
    }
    return view;
  }

 private:
  static constexpr std::uint64_t kGuidSpacing = 16;

  static std::string host_of(const std::string& name) { return name.substr(0, name.find(' ')); }
  static std::string device_of(const std::string& name) {
    return name.substr(std::min(host_of(name).size() + 1, name.size()));
  }

  void add(const std::string& name, NodeType type) {
    const Guid guid{0x0002c90300000000 + (kGuidSpacing * (identities_.size() + 1))};
    const int ports = type == NodeType::Switch ? kSwitchPorts : 1;
    identities_[name] = {.type = type, .guid = guid, .port_count = ports, .description = name};
  }

  // It joins the spines of all rails in one subnet.
  void add_core() {
    add("core", NodeType::Switch);
    for (int spine = 1; spine <= planes_ * kSpines; ++spine)
      connect({fmt::format("spine{}", spine), kSwitchPorts}, {"core", spine});
  }

  std::map<std::string, std::uint32_t> cabled_nodes() const {
    std::map<std::string, std::uint32_t> indexes;
    for (const auto& [end, peer] : peers_) indexes.emplace(end.node, indexes.size());
    return indexes;
  }

  PortStatus status_of(const End& end) const {
    if (!peers_.contains(end) && !silent_.contains(end))
      return {.state = PortState::Down, .physical = PhysicalState::Polling};
    PortStatus status{.state = PortState::Active, .physical = PhysicalState::LinkUp, .rate = {4, Speed::HDR}};
    status.is_silent = silent_.contains(end);
    return status;
  }

  std::map<std::string, NodeIdentity> identities_;
  std::map<End, End> peers_;
  std::set<End> silent_;
  int planes_;
  int leaves_ = 0;
};

// What NCCL prints on a host as a job starts.
inline Observation listed_devices(const std::string& host, const std::vector<std::string>& devices) {
  std::string list;
  for (std::size_t index = 0; index < devices.size(); ++index)
    list += fmt::format("[{}]{}:1/IB ", index, devices[index]);
  return {.fields = {{"host", host}, {"devices", list + "[RO]"}}, .source = {"job.out", 1}};
}

}  // namespace ibwhy::test
