// Each time that a fault speaks against one part.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "diagnose/pipeline/fault.hpp"
#include "diagnose/recurrence/lost_jobs.hpp"

namespace ibwhy::diagnose {

// An adapter stands with its cable. A trunk is a cable that leads to no known host.
enum class PartClass : std::uint8_t { Host, Adapter, Trunk, Switch };

// A part, by every name under which its faults have met it.
struct ChargedPart {
  PartClass kind = PartClass::Host;
  std::string host;       // as it is spelt; may be empty
  std::string owner;      // the key of its host, or else its own
  unsigned known_by = 0;  // a bit for each way to name an adapter: its card, its device and its cable
};

struct Charge {
  std::size_t root = 0;          // index of the unexplained fault
  const Fault* fault = nullptr;  // that one, or one of its victims
  std::size_t part = 0;
  Suspect suspect;
  std::optional<TimeSpan> when;
  std::string job;        // which tells failures with no time apart
  bool is_guess = false;  // one end of a lone failed pair
};

struct Charges {
  std::vector<ChargedPart> parts;
  std::vector<Charge> all;
};

Charges charges_in(const std::vector<Fault>& faults, LostJobs& jobs, const PlaceFinder& places);

// A reading shows it now.
bool is_present(const Fault& fault);
bool has_ended_jobs(const Fault& fault);

}  // namespace ibwhy::diagnose
