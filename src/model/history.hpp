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
  LinkErrors,       // at one end of a cable
  Retrainings,      // of a link, with enough errors at one end for an alarm
  PcieErrors,       // corrected ones, of a card
  Drops,            // link-downs of a cable, or of all of a host's, that no boot explains
  Restarts,         // link-downs that a host or a switch had on all of its cables together
  Retransmissions,  // timeouts and sequence errors of a host's port
  SymbolErrors,     // of the physical layer at one end of a cable, at a rate near or above the limit
  EffectiveErrors,  // likewise
};

struct PartEvent {
  Happening kind = Happening::LinkErrors;
  Suspect part;
  TimeSpan when;  // it happened somewhere in this time
  std::uint64_t count = 0;
  Counters rise;  // of link errors or retransmissions, in place of `count`

  bool operator==(const PartEvent&) const = default;
};

// An alarm that earlier runs raised, with enough to report it again while no rule finds it.
struct FaultRecord {
  std::string symptom;
  Aspect aspect = Aspect::Messages;
  Severity severity = Severity::Warning;
  Confidence confidence = Confidence::Possible;
  std::vector<Suspect> suspects;
  std::vector<Suspect> impairs;
  Fields details;
  std::vector<Fact> facts;
  std::optional<double> weight;   // of a sign
  std::vector<TimeSpan> spells;   // each from the first run that saw it to the last; the oldest first; never empty
  std::uint64_t runs_ago = 0;     // since a rule found it; zero: in the reading beside it
  std::optional<Moment> gravest;  // when it last had that severity
  std::optional<Moment> mended;   // none while it is open
  bool is_explained = false;      // by the fault of another record
  bool had_baseline = false;

  bool operator==(const FaultRecord&) const = default;
};

}  // namespace ibwhy
