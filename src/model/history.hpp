// The entries of a History.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/aspect.hpp"
#include "model/counters.hpp"
#include "model/finding.hpp"
#include "model/observation.hpp"

namespace ibwhy {

enum class Happening : std::uint8_t {
  Counted,    // errors or link-downs at one end of a cable
  Restarted,  // a host or switch, whose links went down together
};

struct PartEvent {
  Happening kind = Happening::Counted;
  Suspect part;   // of a cable, only the end that counted
  TimeSpan when;  // it happened somewhere in this time
  Counters rise;

  bool operator==(const PartEvent&) const = default;
};

// An alarm that earlier runs raised, with enough to report it again while nothing measures its part.
struct FaultRecord {
  std::string symptom;
  Aspect aspect = Aspect::Messages;
  Severity severity = Severity::Warning;
  Confidence confidence = Confidence::Possible;
  std::vector<Suspect> suspects;
  std::vector<Suspect> impairs;
  Fields details;
  std::vector<Fact> facts;
  std::vector<TimeSpan> spells;   // each from the first run that saw it to the last; the oldest first
  std::optional<Moment> gravest;  // when it last had that severity
  std::optional<Moment> mended;   // none while it is open
  bool is_explained = false;      // by the fault of another record

  bool operator==(const FaultRecord&) const = default;
};

}  // namespace ibwhy
