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

// Its place among the suspects, or their number if there is none.
std::size_t index_of_cable(const Fault& fault) {
  const std::vector<Suspect>& suspects = fault.candidate.suspects;
  return std::ranges::find(suspects, SuspectType::Link, &Suspect::type) - suspects.begin();
}

std::size_t cable_ends_of(const Fault& fault) {
  const std::size_t index = index_of_cable(fault);
  return index < fault.candidate.suspects.size() ? fault.candidate.suspects[index].ends.size() : 0;
}

// A host that is gone, with one cable, which may be all that is wrong with it.
bool hangs_on_one_cable(const Fault& fault) {
  const std::vector<Suspect>& needs = fault.candidate.relies_on;
  const bool is_alone = fault.candidate.suspects.size() == (fault.has_cable_of_victim ? 2U : 1U);
  return is_alone && std::ranges::count(needs, SuspectType::Link, &Suspect::type) == 1;
}

bool is_about_a_cable(const Fault& fault) {
  if (fault.is_failed_pair() || fault.candidate.suspects.empty()) return false;
  const SuspectType type = fault.candidate.suspects.front().type;
  const bool is_of_its_port = fault.is_of_a_down_port() || fault.symptom->blames == knowledge::Blames::OwnLink;
  return type == SuspectType::Link || (type == SuspectType::Adapter && is_of_its_port) || hangs_on_one_cable(fault);
}

// Such a host has no cable that the cluster knows of, so it is known by the one that it should have.
bool relies_on_cable_of(const Fault& fault, const Fault& other) {
  const auto& labels = other.place.fabric_parts;
  const auto is_its_end = [&](const LinkEnd& end) { return std::ranges::count(labels, part_key(end)) > 0; };
  return hangs_on_one_cable(fault) && std::ranges::any_of(fault.candidate.relies_on, [&](const Suspect& part) {
           return std::ranges::any_of(part.ends, is_its_end);
         });
}

// Another account of what befell the same cable. A note of no date is none.
bool tells_of_same_cable(const Fault& fault, const Fault& victim) {
  return is_about_a_cable(fault) && is_about_a_cable(victim) && !victim.is_over && !victim.candidate.is_by_design &&
         (!victim.is_undated_sign() || victim.severity != Severity::Info) && is_on_same_part(fault, victim);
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
  if (cable_ends_of(witness) < 2 || cable_ends_of(fault) == 2) return;
  const Suspect& cable = witness.candidate.suspects[index_of_cable(witness)];
  std::vector<Suspect>& suspects = fault.candidate.suspects;
  if (cable_ends_of(fault) > 0) {
    suspects[index_of_cable(fault)] = cable;
  } else {
    suspects.push_back(cable);
    fault.has_cable_of_victim = true;
  }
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

bool is_on_same_part(const Fault& one, const Fault& other) {
  const auto& labels = other.place.fabric_parts;
  return relies_on_cable_of(one, other) || relies_on_cable_of(other, one) ||
         std::ranges::find_first_of(one.place.fabric_parts, labels) != one.place.fabric_parts.end() ||
         share_machine_part(one.place, other.place, one.input == other.input);
}

void settle(Fault& fault) {
  settle_severity(fault);
  let_surest_lead(fault);
  if (!fault.is_failed_pair()) take_best_of_victims(fault);
  // The port itself has said that it went down, and the topology gives its cable.
  if (fault.is_of_a_down_port() && fault.symptom->blames == knowledge::Blames::OwnLink && cable_ends_of(fault) == 2)
    fault.confidence = std::max(fault.confidence, Confidence::Likely);
}

}  // namespace ibwhy::diagnose
