// How messages are held while logs are read. It takes a fraction of the room of the observations that they become.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "knowledge/catalog.hpp"
#include "knowledge/link_change.hpp"
#include "knowledge/signature.hpp"

namespace ibwhy::logs {

enum class Role : std::uint8_t {
  Fault,
  Note,        // no alarm by itself, or a port going down, as it does at every restart
  LinkChange,  // in a manager's log
  Harmless,
  Listing,  // of a host's devices, which every host of a job prints
};

// What decides whether a message is worth keeping.
struct Traits {
  Role role = Role::Fault;
  std::optional<knowledge::Change> change;
  bool has_symptom = false;
  bool is_port_down = false;
  bool is_trap = false;     // it says that some link of a switch changed
  bool may_add_up = false;  // enough of them, or other faults beside them, make an alarm
  bool marks_restart = false;
  bool recovers = false;
  std::uint32_t signature = 0;  // its place in the catalog
  std::uint32_t input = 0;
  // Hashes, which only tell parts apart. Zero for none.
  std::size_t host = 0;
  std::size_t card = 0;
  std::size_t port = 0;  // of the host, or of the fabric for a link's change
};

// `fields` has the host.
Traits traits_of(const knowledge::Signature& signature, const Fields& fields, const knowledge::Catalog& catalog);

inline constexpr std::uint32_t kNoEpisode = UINT32_MAX;

// The messages of one input that have the same signature, host and fields.
struct Topic {
  std::string key;
  Traits traits;
  double latest = 0;
  std::uint32_t newest = kNoEpisode;  // of its episodes
  std::uint32_t episodes = 0;
  std::uint32_t singles_in_a_row = 0;
};

// Repeats of one message, with no long pause or reboot between them.
struct Episode {
  Topic* topic = nullptr;
  double from = 0;  // on one scale for all inputs; those with no date come last, a second apart
  double until = 0;
  std::uint64_t count = 0;              // zero: it is to be dropped
  std::uint32_t previous = kNoEpisode;  // of its topic
  std::uint32_t boot = 0;
  bool needs_year = false;  // it lies in the window only if times are given years
  std::uint32_t run = 0;    // in the calendar of its input
  std::uint64_t line = 0;
  std::optional<TimeSpan> when;
  std::uint32_t excerpt_begin = 0;  // among the excerpts of all
  std::uint32_t excerpt_size = 0;
};

}  // namespace ibwhy::logs
