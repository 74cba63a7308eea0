// A fake fabric behind a virtual clock, behaving as the kernel's umad interface does: a timeout comes after its full
// delay and holds only the header, a late reply is dropped, and the upper half of a transaction id is overwritten.
#pragma once

#include <bitset>
#include <functional>
#include <memory>
#include <random>
#include <set>

#include "scan/adapters.hpp"
#include "support/fake_agents.hpp"

namespace ibwhy::fake {

struct Delivery {
  scan::Duration after{};
  scan::Arrival arrival;
};

struct Traffic {
  std::size_t sent = 0;
  std::size_t writes = 0;  // requests that change something, if only by clearing a register
  std::size_t most_registers_at_one_lid = 0;
  std::size_t most_smps_in_flight = 0;
  std::size_t most_others_in_flight = 0;
  // An SMP is blind if no NodeInfo has yet come back over its last cable: its sender cannot know whom it reaches.
  std::size_t most_smps_at_one_node = 0;  // but for blind ones
  std::size_t most_smps_at_one_node_with_blind = 0;
  std::size_t crowding_smps = 0;  // that were the third or later at their node, blind ones included
  std::map<std::pair<int, int>, std::size_t> by_class_and_attribute;

  std::size_t of(int mad_class, int attribute) const {
    const auto entry = by_class_and_attribute.find({mad_class, attribute});
    return entry != by_class_and_attribute.end() ? entry->second : 0;
  }
};

class Transport : public scan::Transport {
 public:
  explicit Transport(Fabric& fabric, PortRef local = {0, 1}, unsigned seed = 1)
      : fabric_(fabric), local_(local), agents_(fabric), random_(seed) {}

  std::function<void(const scan::Mad& request)> before_send;
  // May change, repeat or withhold what the kernel would deliver.
  std::function<void(const scan::Mad& request, std::vector<Delivery>& deliveries)> tamper;
  bool is_broken = false;
  Traffic traffic;

  scan::Duration now() override { return now_; }
  double seconds() const { return std::chrono::duration<double>(now_).count(); }

  bool send(const scan::Mad& mad, const scan::Address& address, scan::Duration timeout) override {
    if (before_send) before_send(mad);
    if (is_broken || !admit(mad, address, timeout)) return false;
    if (is_for_absent_local_manager(mad)) return true;
    scan::Mad request = mad;
    put(&request[8], 4, 0x5eed);
    std::vector<Delivery> deliveries{reply_or_timeout(request, address, timeout)};
    if (tamper) tamper(request, deliveries);
    for (const Delivery& delivery : deliveries) due_.emplace(now_ + delivery.after, delivery.arrival);
    return true;
  }

  bool receive(scan::Arrival& arrival, scan::Duration longest_wait) override {
    if (due_.empty() || due_.begin()->first > now_ + longest_wait) {
      now_ += longest_wait;
      return false;
    }
    now_ = std::max(now_, due_.begin()->first);
    arrival = due_.extract(due_.begin()).mapped();
    land(arrival);
    return true;
  }

 private:
  struct Flight {
    scan::Duration timeout{};
    std::optional<PortRef> entry;  // where an SMP is bound, even if it gets lost
    bool is_blind = false;
    std::uint16_t register_lid = 0;
  };

  bool admit(const scan::Mad& mad, const scan::Address& address, scan::Duration timeout) {
    auto& flights = flights_[is_smp(mad) ? 0 : 1];
    std::erase_if(flights, [&](const auto& flight) { return flight.second.timeout < now_; });
    const auto [flight, is_new] = flights.emplace(get(&mad[12], 4), Flight{now_ + timeout});
    if (!is_new) return false;
    if (is_smp(mad)) count_at_node(mad, address, flight->second);
    std::size_t& most = is_smp(mad) ? traffic.most_smps_in_flight : traffic.most_others_in_flight;
    most = std::max(most, flights.size());
    ++traffic.sent;
    ++traffic.by_class_and_attribute[{class_of(mad), attribute_of(mad)}];
    if (mad[3] != 0x01) ++traffic.writes;
    if (is_for_register(mad)) count_register(mad, address, flight->second);
    return true;
  }

  void count_register(const scan::Mad& mad, const scan::Address& address, Flight& flight) {
    const std::uint64_t id = get(&mad[20], 4);
    const bool clears_counters = id == 0x5008 && (mad[40] & 0x80U) != 0;
    const bool clears_highest_temperature = id == 0x900a && (mad[44] & 0x40U) != 0;
    const bool clears_latched_flags = id == 0x5031 && mad[43] == 9;
    if (clears_counters || clears_highest_temperature || clears_latched_flags) ++traffic.writes;
    flight.register_lid = address.lid;
    const auto is_there = [&](const auto& other) { return other.second.register_lid == address.lid; };
    traffic.most_registers_at_one_lid =
        std::max<std::size_t>(traffic.most_registers_at_one_lid, std::ranges::count_if(flights_[1], is_there));
  }

  void count_at_node(const scan::Mad& mad, const scan::Address& address, Flight& flight) {
    const bool is_directed = class_of(mad) == 0x81;
    flight.entry = is_directed ? follow_directed_route(mad, &Transport::far_end) : agents_.owner_of(address.lid);
    if (!flight.entry) return;
    flight.is_blind = is_directed && mad[7] > 0 && attribute_of(mad) == 0x11 && !is_explored(*flight.entry);
    std::size_t all = 0;
    std::size_t aimed = 0;
    for (const auto& [transaction, other] : flights_[0]) {
      if (!other.entry || other.entry->node != flight.entry->node) continue;
      ++all;
      if (!other.is_blind) ++aimed;
    }
    traffic.most_smps_at_one_node = std::max(traffic.most_smps_at_one_node, aimed);
    traffic.most_smps_at_one_node_with_blind = std::max(traffic.most_smps_at_one_node_with_blind, all);
    if (all > 2) ++traffic.crowding_smps;
  }

  bool is_explored(PortRef entry) {
    explored_.resize(fabric_.nodes.size());
    const PortRef exit = *fabric_.port(entry).peer;
    return explored_[entry.node][entry.port] || explored_[exit.node][exit.port];
  }

  void land(const scan::Arrival& arrival) {
    const bool is_node_info =
        arrival.size == scan::kMadBytes && attribute_of(arrival.mad) == 0x11 && arrival.mad[5] == 0;
    for (auto& flights : flights_) {
      const auto landed = flights.extract(get(&arrival.mad[12], 4));
      if (landed.empty() || !landed.mapped().is_blind || !is_node_info) continue;
      explored_[landed.mapped().entry->node].set(landed.mapped().entry->port);
    }
  }

  // The kernel takes such a query as sent, so not even a timeout follows.
  bool is_for_absent_local_manager(const scan::Mad& mad) {
    return class_of(mad) == 0x81 && mad[7] == 0 && attribute_of(mad) == 0x20 && !fabric_.port(local_).manager;
  }

  bool survives(double loss) { return loss == 0 || static_cast<double>(random_()) / std::mt19937::max() >= loss; }

  std::optional<PortRef> far_end(PortRef exit) {
    const std::vector<Port>& ports = fabric_.nodes[exit.node].ports;
    return exit.port < static_cast<int>(ports.size()) ? ports[exit.port].peer : std::nullopt;
  }

  // There and back.
  std::optional<PortRef> cross(PortRef exit) {
    const std::optional<PortRef> entry = far_end(exit);
    const bool arrives = entry && survives(fabric_.port(*entry).loss) && survives(fabric_.port(exit).loss);
    return arrives && !fabric_.nodes[entry->node].is_silent ? entry : std::nullopt;
  }

  using Hop = std::optional<PortRef> (Transport::*)(PortRef exit);

  std::optional<PortRef> follow_directed_route(const scan::Mad& mad, Hop take_hop = &Transport::cross) {
    std::optional<PortRef> at = local_;
    for (int hop = 1; at && hop <= mad[7]; ++hop) {
      const PortRef exit{at->node, mad[128 + hop]};
      if (!fabric_.nodes[at->node].is_switch() && (hop > 1 || exit != local_)) return std::nullopt;
      at = (this->*take_hop)(exit);
    }
    return at;
  }

  std::optional<PortRef> follow_lid(std::uint16_t lid) {
    if (homeward_version_ != fabric_.cabling_version()) homeward_ = fabric_.ports_towards(local_);
    homeward_version_ = fabric_.cabling_version();
    const std::optional<PortRef> owner = agents_.owner_of(lid);
    if (!owner || fabric_.nodes[owner->node].is_silent) return std::nullopt;
    std::optional<PortRef> at = owner;
    while (at && at->node != local_.node) {
      at = homeward_[at->node] ? cross({at->node, *homeward_[at->node]}) : std::nullopt;
    }
    return at ? owner : std::nullopt;
  }

  Delivery reply_or_timeout(const scan::Mad& request, const scan::Address& address, scan::Duration timeout) {
    const bool is_directed = class_of(request) == 0x81;
    const std::optional<PortRef> entry = is_directed ? follow_directed_route(request) : follow_lid(address.lid);
    scan::Mad reply = request;
    const Agents::Status status = entry ? agents_.answer(*entry, address, reply) : std::nullopt;
    if (status && fabric_.nodes[entry->node].delay < timeout) {
      reply[3] = 0x81;
      put(&reply[4], 2, *status | (is_directed ? 0x8000 : 0));
      return {fabric_.nodes[entry->node].delay, {reply, reply.size()}};
    }
    Delivery notice{timeout, {.size = 24, .has_timed_out = true}};
    std::copy_n(request.begin(), notice.arrival.size, notice.arrival.mad.begin());
    return notice;
  }

  Fabric& fabric_;
  PortRef local_;
  Agents agents_;
  std::mt19937 random_;
  scan::Duration now_{};
  std::multimap<scan::Duration, scan::Arrival> due_;
  std::array<std::map<std::uint64_t, Flight>, 2> flights_;  // SMPs and others
  std::vector<std::bitset<256>> explored_;                  // by node: the ports that a NodeInfo has named
  std::vector<std::optional<int>> homeward_;
  std::optional<std::uint32_t> homeward_version_;
};

// A machine whose ports are plugged into fake fabrics.
class Adapters : public scan::Adapters {
 public:
  std::optional<Gap> refusal;  // if set, why no port opens

  // The result is valid until the next call.
  scan::LocalPort& plug(const std::string& device, Fabric& fabric, PortRef local) {
    ports_.push_back({.device = device, .number = local.port, .partitions = {0xffff, 0}});
    sockets_[ports_.back().name()] = {&fabric, local};
    return ports_.back();
  }

  std::vector<scan::LocalPort> list_ports() override { return ports_; }

  std::unique_ptr<scan::Transport> open(const scan::Outlet& outlet) override {
    if (refusal) throw scan::CannotScan(*refusal);
    const auto [fabric, local] = sockets_.at(outlet.smps.name());
    return std::make_unique<Transport>(*fabric, local);
  }

 private:
  std::vector<scan::LocalPort> ports_;
  std::map<std::string, std::pair<Fabric*, PortRef>> sockets_;
};

}  // namespace ibwhy::fake
