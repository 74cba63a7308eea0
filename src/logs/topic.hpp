// How messages are held while logs are read. It takes a fraction of the room of the observations that they become.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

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

// Repeats of one message, with no long pause or reboot between them.
struct Episode {
  std::optional<TimeSpan> when;
  double from = 0;  // the same on one scale for all inputs; those with no date come last, a second apart
  double until = 0;
  std::uint64_t count = 0;  // zero: it is to be dropped
  std::uint64_t line = 0;
  std::uint64_t serial = 0;  // its place among all that were read
  std::uint64_t boot = 0;
  std::string excerpt;
};

// The messages of one input that have the same signature, host and fields.
struct Topic {
  const knowledge::Signature* signature = nullptr;
  const knowledge::Symptom* symptom = nullptr;  // as its fields refine it
  Role role = Role::Fault;
  std::optional<knowledge::Change> change;
  bool is_port_down = false;
  bool is_trap = false;  // it says that some link of a switch changed
  bool may_add_up = false;  // enough of them, or other faults beside them, make an alarm
  std::uint32_t input = 0;
  std::uint32_t singles_in_a_row = 0;
  // Hashes, which only tell topics apart. Zero for none.
  std::size_t host = 0;
  std::size_t card = 0;
  std::size_t port = 0;  // of the host, or of the fabric for a link's change
  double latest = 0;
  std::vector<Episode> episodes;  // in the order of their lines
};

// With no episode yet. `fields` has the host.
Topic make_topic(const knowledge::Signature& signature, const Fields& fields, const knowledge::Catalog& catalog);

}  // namespace ibwhy::logs
