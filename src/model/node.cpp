#include "model/node.hpp"

#include <algorithm>
#include <array>

namespace ibwhy {

std::string_view to_string(NodeType type) {
  constexpr std::array<std::string_view, 4> kNames{"unknown", "adapter", "switch", "router"};
  return kNames.at(static_cast<std::size_t>(type));
}

void ForwardingTable::reserve(Lid highest) {
  exits_.reserve(highest.value + 1U);
  is_read_.reserve(highest.value + 1U);
}

void ForwardingTable::set(Lid lid, std::uint8_t exit_port) {
  if (lid.value >= exits_.size()) {
    exits_.resize(lid.value + 1U, kNoRoute);
    is_read_.resize(lid.value + 1U);
  }
  exits_[lid.value] = exit_port;
  is_read_[lid.value] = true;
}

PortReading& NodeReading::port(int number) {
  const auto place = std::ranges::lower_bound(ports, number, {}, &PortReading::number);
  if (place != ports.end() && place->number == number) return *place;
  return *ports.insert(place, PortReading{.number = number});
}

RoceReading& NodeReading::roce_of(int number) {
  const auto found = std::ranges::find(roce, number, &RoceReading::port);
  return found != roce.end() ? *found : roce.emplace_back(RoceReading{.port = number});
}

SignalReading& NodeReading::signal_of(int number) {
  const auto found = std::ranges::find(signals, number, &SignalReading::port);
  return found != signals.end() ? *found : signals.emplace_back(SignalReading{.port = number});
}

const SignalReading* NodeReading::find_signal(int number) const {
  const auto found = std::ranges::find(signals, number, &SignalReading::port);
  return found != signals.end() ? &*found : nullptr;
}

const PortReading* NodeReading::find_port(int number) const {
  const auto place = std::ranges::lower_bound(ports, number, {}, &PortReading::number);
  return place != ports.end() && place->number == number ? &*place : nullptr;
}

}  // namespace ibwhy
