// Tells which episodes a diagnosis needs least, when a year of logs holds more than it can be given.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "logs/topic.hpp"

namespace ibwhy::logs {

enum class Worth : std::uint8_t {
  Chatter,     // harmless, and of use to no fault
  LastOfKind,  // the same, but a fault in an input that is still to come may need it
  Restart,     // what a restart brings with it
  Unusual,     // no alarm, nor likely to become one
  Telling,     // it may be part of an alarm, or show that one is over
  Fault,
};

struct Entry {
  Topic* topic = nullptr;
  Episode* episode = nullptr;
  Worth worth = Worth::Fault;
  // The greater, the newer. Those that are equal make sense only together.
  std::pair<double, std::uint64_t> rank;
};

// Both take the entries of all roles, sorted by host and time. Harmless messages are weighed by what is left of the
// others, so they come second.
void weigh_notes_and_changes(std::span<Entry> entries);
void weigh_harmless(std::span<Entry> entries);

}  // namespace ibwhy::logs
