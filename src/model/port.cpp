#include "model/port.hpp"

#include <array>

#include "base/strings.hpp"

namespace ibwhy {
namespace {

std::string letters_of(std::string_view text) {
  std::string letters = to_lower(text);
  std::erase_if(letters, [](char letter) { return letter < 'a' || letter > 'z'; });
  return letters;
}

}  // namespace

std::string_view to_string(PortState state) {
  constexpr std::array<std::string_view, 5> kNames{"unknown", "down", "init", "armed", "active"};
  return kNames.at(static_cast<std::size_t>(state));
}

std::string_view to_string(PhysicalState state) {
  constexpr std::array<std::string_view, 8> kNames{"unknown",  "sleep",  "polling",  "disabled",
                                                   "training", "linkup", "recovery", "phytest"};
  return kNames.at(static_cast<std::size_t>(state));
}

PortState parse_port_state(std::string_view text) {
  std::string word = letters_of(text);
  if (word.starts_with("port")) word.erase(0, 4);
  if (word.starts_with("down") || word == "dwn") return PortState::Down;
  if (word.starts_with("ini")) return PortState::Init;
  if (word.starts_with("arm")) return PortState::Armed;
  if (word.starts_with("act")) return PortState::Active;
  return PortState::Unknown;
}

PhysicalState parse_physical_state(std::string_view text) {
  const std::string word = letters_of(text);
  if (word.starts_with("sleep")) return PhysicalState::Sleep;
  if (word.starts_with("poll")) return PhysicalState::Polling;
  if (word.starts_with("disable")) return PhysicalState::Disabled;
  if (contains(word, "training")) return PhysicalState::Training;
  if (contains(word, "linkup")) return PhysicalState::LinkUp;
  if (contains(word, "recover")) return PhysicalState::ErrorRecovery;
  if (word.starts_with("phytest")) return PhysicalState::PhyTest;
  return PhysicalState::Unknown;
}

bool has_link(const PortStatus& status) {
  return status.state > PortState::Down || status.physical == PhysicalState::LinkUp;
}

bool is_worse(const PortStatus& one, const PortStatus& other) {
  if (one.state == PortState::Down) return has_link(other);
  if (one.state != PortState::Unknown && other.state != PortState::Unknown && one.state != other.state)
    return one.state < other.state;
  if (other.state == PortState::Down) return false;
  if (one.rate.is_known() && other.rate.is_known()) return nominal_gigabits(one.rate) < nominal_gigabits(other.rate);
  return one.rate.lanes != 0 && one.rate.lanes < other.rate.lanes && !other.is_rate_total_only;
}

}  // namespace ibwhy
