// Each time that a fault speaks against one part.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "diagnose/incident.hpp"
#include "diagnose/pipeline/fault.hpp"
#include "diagnose/recurrence/episodes.hpp"
#include "diagnose/recurrence/lost_jobs.hpp"

namespace ibwhy::diagnose {

// An adapter stands with its cable. A trunk is a cable that leads to no known host.
enum class PartClass : std::uint8_t { Host, Adapter, Trunk, Switch };

// The ways to name an adapter.
inline constexpr unsigned kByCard = 1;
inline constexpr unsigned kByDevice = 2;
inline constexpr unsigned kByCable = 4;

// A part, by every name under which its faults have met it.
struct ChargedPart {
  PartClass kind = PartClass::Host;
  std::string host;       // as it is spelt; may be empty
  std::string owner;      // the key of its host, or else its own
  unsigned known_by = 0;  // the ways in which it was named
};

struct Charge {
  std::size_t root = 0;          // index of the unexplained fault
  const Fault* fault = nullptr;  // that one, or one of its victims
  std::size_t part = 0;
  Suspect suspect;
  std::optional<TimeSpan> when;
  std::string job;                   // which tells failures with no time apart
  double seconds_down = kNeverBack;  // as in Episode; so too the next
  double lasts = kIncidentGapSeconds;
  bool is_guess = false;     // one end of a lone failed pair
  bool is_doubtful = false;  // its port may be unused, or its host only the first rank of its job

  // A log shows it back too soon for a restart.
  bool is_brief() const { return !fault->is_measured() && seconds_down < kQuickestRestartSeconds; }
};

struct Charges {
  std::vector<ChargedPart> parts;
  std::vector<Charge> all;
};

Charges charges_in(const std::vector<Fault>& faults, LostJobs& jobs, const PlaceFinder& places, bool are_logs_long);

// A reading shows it now.
bool is_present(const Fault& fault);
bool has_ended_jobs(const Fault& fault);

}  // namespace ibwhy::diagnose
