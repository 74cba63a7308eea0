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
    const bool may_be_news = hindsight.is_of_unknown_time(fault) || !hindsight.is_past(fault);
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

// Returns whether no rival is left.
bool narrow_failed_pairs(std::vector<Fault>& faults, const Suspect& part, const Context& context,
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
  if (has_rival || part.type == SuspectType::Switch) return false;
  if (!candidate.is_located) {
    const bool is_sender = !candidate.is_mutual && host_key(part.host) == host_key(candidate.details.text("host"));
    if (!is_sender && !part.host.empty()) candidate.details.set("peer", part.host);
    candidate.details.erase(is_sender ? "peer" : "host");
    Fields fields = candidate.observation->fields;
    fields.set("located", is_sender ? "sender" : "peer");
    voice.symptom = context.catalog.refine(candidate.observation->symptom, fields);
    candidate.is_located = true;
  }
  return true;
}

}  // namespace

bool can_speak_for(const Fault& voice, const Fault& other, const Hindsight& hindsight) {
  const bool only_bears_out = other.is_failed_pair() || other.candidate.is_from_accounts;
  if (only_bears_out || other.family == voice.family || other.severity == Severity::Info) return true;
  const bool is_graver = other.severity == Severity::Critical && !voice.family->explains.contains(other.family->id);
  return hindsight.is_past(other) && !is_graver;
}

void let_first_speak(std::vector<Fault>& faults, const PartRecord& record, const Hindsight& hindsight,
                     const Context& context, const PlaceFinder& places) {
  Fault& voice = faults.front();
  if (is_present(voice) || voice.candidate.is_from_accounts) return;
  voice.severity = severity_of_repeats(faults, record.offender, hindsight);
  voice.keeps_failing = true;
  voice.is_in_doubt = record.may_be_chance || record.is_doubtful;
  if (voice.confidence == Confidence::Possible) {
    // A rule that gave no confidence of its own had no doubt of which part it was.
    const bool is_one_part = voice.is_failed_pair() ? narrow_failed_pairs(faults, record.offender.part, context, places)
                                                    : !voice.candidate.confidence;
    if (is_one_part && !voice.is_in_doubt) voice.confidence = Confidence::Likely;
  }
  // A critical fault is as sure as it would be with no past.
  if (voice.is_in_doubt && (record.is_doubtful || voice.severity != Severity::Critical))
    voice.confidence = Confidence::Possible;
}

}  // namespace ibwhy::diagnose
