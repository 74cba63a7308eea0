// Carries a history from one run to the next, and takes parts out of it.
#pragma once

#include <string>
#include <vector>

#include "knowledge/catalog.hpp"
#include "model/evidence.hpp"
#include "model/finding.hpp"
#include "model/settings.hpp"

namespace ibwhy::diagnose {

// `run` holds the last run's history as it was saved, or none. Makes it ready for this run, and keeps it small.
void roll_history(Case& run, const Settings& settings);

// For a snapshot of two readings that has no history: one with no events, in which the faults that it shows are open.
History history_of(Case& saved, const Settings& settings, const knowledge::Catalog& catalog);

struct Forgotten {
  std::vector<std::string> faults;  // their finding ids, each with its part in words
  std::size_t events = 0;
  std::size_t ports = 0;  // whose last readings were kept

  bool empty() const { return faults.empty() && events == 0 && ports == 0; }
};

// Each name is a finding's key or id, a host, a switch or a GUID, or one of their ports, as in "leaf07/31".
Forgotten forget(Case& saved, const std::vector<std::string>& names, const Settings& settings,
                 const knowledge::Catalog& catalog);

// Adds the command for that to each alarm that it would end.
void offer_to_forget(std::vector<Finding>& findings, const std::string& file);

}  // namespace ibwhy::diagnose
