// More evidence must never give a weaker answer: a fault gains from what was folded into it.
#include <algorithm>

#include "diagnose/pipeline/fault.hpp"

namespace ibwhy::diagnose {
namespace {

// A fault is as grave as what it brought down, until it is seen to end. What a site has said of it outranks the
// messages that followed from it, but not a fault that was measured.
void settle_severity(Fault& fault) {
  fault.severity = std::min(fault.severity, fault.ceiling);
  bool has_lasting_victim = false;
  for (const Fault& victim : fault.victims) {
    if (fault.has_site_severity && !victim.messages.empty()) continue;
    fault.severity = std::max(fault.severity, std::min(victim.severity, victim.ceiling));
    has_lasting_victim |= victim.severity == Severity::Critical && victim.messages.empty();
  }
  if (fault.recovery != nullptr && !has_lasting_victim) fault.severity = std::min(fault.severity, Severity::Warning);
  if (fault.is_over) fault.severity = Severity::Info;
}

std::size_t cable_ends_of(const Fault& fault) {
  return fault.candidate.suspects.empty() ? 0 : fault.candidate.suspects.front().ends.size();
}

bool is_about_a_cable(const Fault& fault) {
  return !fault.is_failed_pair() && (cable_ends_of(fault) > 0 || fault.symptom->blames == knowledge::Blames::OwnLink);
}

// As against a neighbour, or one of the many parts that a dead switch takes with it.
bool is_on_same_part(const Fault& one, const Fault& other) {
  const auto& labels = other.place.fabric_parts;
  return std::ranges::find_first_of(one.place.fabric_parts, labels) != one.place.fabric_parts.end() ||
         share_machine_part(one.place, other.place, one.input == other.input);
}

// Another account of what befell the same cable. A note of no date is none.
bool tells_of_same_cable(const Fault& fault, const Fault& victim) {
  return is_about_a_cable(fault) && is_about_a_cable(victim) && !victim.is_over && !victim.candidate.is_by_design &&
         !(victim.is_undated_sign() && victim.severity == Severity::Info) && is_on_same_part(fault, victim);
}

// Of several accounts of one stage, the surest speaks. So does any that is surer than a count of no date.
void let_surest_lead(Fault& fault) {
  Fault* leader = &fault;
  for (Fault& victim : fault.victims) {
    const bool is_rival = victim.family == fault.family || fault.is_undated_sign();
    if (is_rival && tells_of_same_cable(fault, victim) && victim.confidence > leader->confidence) leader = &victim;
  }
  if (leader == &fault || fault.is_over || fault.has_site_severity || leader->has_site_severity) return;
  std::vector<Fault> victims = std::move(fault.victims);
  fault.victims.clear();
  const Severity severity = fault.severity;
  std::swap(fault, *leader);
  fault.severity = severity;
  fault.victims = std::move(victims);
}

// The cable with both of its ends, which a message about one port cannot give.
void take_whole_cable(Fault& fault, const Fault& witness) {
  if (cable_ends_of(witness) <= cable_ends_of(fault)) return;
  std::vector<Suspect>& suspects = fault.candidate.suspects;
  if (cable_ends_of(fault) > 0) suspects.erase(suspects.begin());
  suspects.insert(suspects.begin(), witness.candidate.suspects.front());
  fault.candidate.details.erase("part");
  fault.place.links = witness.place.links;
}

void take_best_of_victims(Fault& fault) {
  for (const Fault& victim : fault.victims) {
    if (tells_of_same_cable(fault, victim)) {
      take_whole_cable(fault, victim);
      fault.confidence = std::max(fault.confidence, victim.confidence);
    } else if ((victim.candidate.is_located || is_about_a_cable(victim)) && is_on_same_part(fault, victim)) {
      fault.confidence = std::max(fault.confidence, std::min(victim.confidence, Confidence::Likely));
    }
  }
}

}  // namespace

void settle(Fault& fault) {
  settle_severity(fault);
  let_surest_lead(fault);
  if (!fault.is_failed_pair()) take_best_of_victims(fault);
}

}  // namespace ibwhy::diagnose
