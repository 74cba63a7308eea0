#include "diagnose/recurrence/voice.hpp"

#include <algorithm>
#include <span>

#include "diagnose/incident.hpp"
#include "diagnose/recurrence/charges.hpp"

namespace ibwhy::diagnose {
namespace {

// It came back from every incident but the last, so only that one can be critical.
Severity severity_of_repeats(const std::vector<Fault>& faults, const Offender& offender, const Hindsight& hindsight) {
  if (faults.front().has_site_severity) return faults.front().ceiling;
  Severity severity = Severity::Warning;
  Severity ceiling = Severity::Info;
  for (const Fault& fault : faults) {
    ceiling = std::max(ceiling, fault.ceiling);
    const bool is_last = are_close(fault.candidate.when, offender.incidents.back().when, 0);
    const bool may_be_news = !fault.candidate.when || !hindsight.is_past(fault);
    if (is_last && may_be_news) severity = std::max(severity, fault.severity);
  }
  return std::min(severity, ceiling);
}

// A rival stays only if it was one every time.
std::vector<Suspect> shortlist_of_all(const std::vector<Fault>& faults, const Suspect& part) {
  std::vector<Suspect> suspects = faults.front().candidate.suspects;
  std::erase_if(suspects, [&](const Suspect& rival) {
    return rival == part || std::ranges::any_of(faults, [&](const Fault& fault) {
             return std::ranges::count(fault.candidate.suspects, rival) == 0;
           });
  });
  suspects.insert(suspects.begin(), part);
  return suspects;
}

void narrow_failed_pairs(std::vector<Fault>& faults, const Suspect& part, const Context& context,
                         const PlaceFinder& places) {
  Fault& voice = faults.front();
  Candidate& candidate = voice.candidate;
  candidate.suspects = shortlist_of_all(faults, part);
  candidate.odds.clear();
  voice.place = places.locate(candidate.suspects);
  // Where routes are known, a host's own cable is on all of them.
  const bool has_rival = std::ranges::any_of(std::span(candidate.suspects).subspan(1), [&](const Suspect& rival) {
    return !share_machine_part(places.locate({rival}), places.locate({part}), true);
  });
  // A job may simply sit on one switch each time.
  if (has_rival || part.type == SuspectType::Switch) return;
  if (!candidate.is_located) {
    if (!part.host.empty()) candidate.details.set("peer", part.host);
    candidate.details.erase("host");
    Fields fields = candidate.observation->fields;
    fields.set("located", "peer");
    voice.symptom = context.catalog.refine(candidate.observation->symptom, fields);
    candidate.is_located = true;
  }
  voice.confidence = Confidence::Likely;
}

}  // namespace

void let_first_speak(std::vector<Fault>& faults, const Offender& offender, const Hindsight& hindsight,
                     const Context& context, const PlaceFinder& places) {
  Fault& voice = faults.front();
  if (is_present(voice) || voice.candidate.is_from_accounts) return;
  voice.severity = severity_of_repeats(faults, offender, hindsight);
  voice.keeps_failing = true;
  if (voice.confidence != Confidence::Possible) return;
  if (voice.is_failed_pair()) {
    narrow_failed_pairs(faults, offender.part, context, places);
  } else if (!voice.candidate.confidence) {  // its rule had no doubt of which part it was
    voice.confidence = Confidence::Likely;
  }
}

}  // namespace ibwhy::diagnose
