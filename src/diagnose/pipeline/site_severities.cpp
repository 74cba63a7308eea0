// The severities that the configuration gives to finding ids.
#include <algorithm>

#include "diagnose/pipeline/fault.hpp"

namespace ibwhy::diagnose {
namespace {

bool is_ever_an_alarm(const std::string& finding, const knowledge::Catalog& catalog) {
  return std::ranges::any_of(catalog.symptoms(), [&](const knowledge::Symptom* symptom) {
    return symptom->finding == finding && symptom->severity != Severity::Info;
  });
}

}  // namespace

void apply_site_severities(std::vector<Fault>& faults, const Context& context) {
  for (const SiteSeverity& entry : context.settings.severities) {
    // Whoever makes link.errors critical does not mean last year's counters, which are a note under the same id.
    const bool spares_notes = is_ever_an_alarm(entry.finding, context.catalog);
    for (Fault& fault : faults) {
      if (fault.symptom->finding != entry.finding || fault.ceiling == Severity::Info) continue;
      if (fault.severity == Severity::Info && spares_notes) continue;
      if (std::min(fault.severity, fault.ceiling) != entry.severity)
        fault.candidate.facts.push_back({"the configuration makes this " + std::string(to_string(entry.severity)), ""});
      fault.severity = fault.ceiling = entry.severity;
      fault.has_site_severity = true;
    }
  }
}

}  // namespace ibwhy::diagnose
