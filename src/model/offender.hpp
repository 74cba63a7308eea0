// A part, with each time that it was at fault.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "model/finding.hpp"

namespace ibwhy {

struct Incident {
  std::optional<TimeSpan> when;
  std::string finding;  // its id
  Severity severity = Severity::Info;
  std::vector<std::string> jobs;  // that it ended: the scheduler's ids, or the names of their logs
};

// Of the jobs that the scheduler ran on a part's host.
struct Usage {
  std::size_t jobs = 0;
  std::size_t failed = 0;
  double expected = 0;  // failures, had its jobs fared as those of their size did elsewhere
};

struct Offender {
  Suspect part;
  std::string host;                 // that it is, is in, or leads to; may be empty
  std::vector<Incident> incidents;  // the oldest first
  std::vector<std::string> jobs;    // of all its incidents, and those that have no time
  bool stands_out = false;          // it has enough incidents for a finding, and more than chance gives
  std::optional<Usage> usage;

  std::optional<TimeSpan> span() const {
    std::optional<TimeSpan> whole;
    for (const Incident& incident : incidents) widen(whole, incident.when);
    return whole;
  }
};

}  // namespace ibwhy
