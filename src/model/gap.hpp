// Something that was not seen or not judged, as data. model/gap_kinds.hpp makes one, and only renderers word it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/observation.hpp"

namespace ibwhy {

enum class GapKind : std::uint16_t;  // listed apart, so that a new kind rebuilds only the code that makes gaps

// A text, or one name of a list. A port is its device's or node's name with a number.
struct GapItem {
  std::string text;
  std::optional<int> port;

  auto operator<=>(const GapItem&) const = default;
};

struct GapArgument {
  std::string name;
  std::uint64_t number = 0;  // beside items: how many more there are than the list names
  std::vector<GapItem> items;

  auto operator<=>(const GapArgument&) const = default;
};

struct Gap {
  GapKind kind{};
  Source source;  // the input or the reading that it concerns, if there is one
  std::vector<GapArgument> arguments;
  std::optional<TimeSpan> when;  // of the lines of a log that it stands for, if all are dated

  // The way by which it came.
  std::string sender;           // the host whose snapshot held it, or was damaged
  std::string task;             // the same, where a launcher names no host
  Source carrier;               // the place of that snapshot, if it is hearsay
  bool is_of_baseline = false;  // it arose in reading --baseline

  const GapArgument* find(std::string_view name) const;
  auto operator<=>(const Gap&) const = default;
};

// For a gap that was made where the name of the input is not known.
Gap with_source(Gap gap, Source source);
// Keeps the first of equal gaps.
void drop_repeats(std::vector<Gap>& gaps);

}  // namespace ibwhy
