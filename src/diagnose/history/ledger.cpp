#include "diagnose/history/ledger.hpp"

#include <algorithm>

#include "diagnose/history/replaced_cables.hpp"
#include "diagnose/pipeline/repairs.hpp"

namespace ibwhy::diagnose {
namespace {

constexpr std::size_t kMostRecordedFacts = 6;

// A cable is known by either end, since one run may see both and the next only one.
std::vector<std::string> names_of_part(const std::vector<Suspect>& suspects) {
  if (suspects.empty()) return {""};
  std::vector<std::string> names{part_key(suspects.front())};
  for (const LinkEnd& end : suspects.front().ends) names.push_back(part_key(end));
  if (!names.front().empty()) std::erase(names, "");
  return names;
}

void describe_in(FaultRecord& record, const Fault& fault, const Context& context) {
  const Candidate& candidate = fault.candidate;
  record.symptom = fault.symptom->id;
  record.aspect = *candidate.aspect;
  record.confidence = candidate.confidence.value_or(fault.symptom->confidence);
  record.suspects = candidate.suspects;
  record.suspects.resize(record.suspects.size() - (fault.has_cable_of_victim ? 1 : 0));
  record.impairs = candidate.impairs;
  record.details = candidate.details;
  record.facts = candidate.facts;
  if (record.facts.size() > kMostRecordedFacts) record.facts.resize(kMostRecordedFacts);
  record.weight = candidate.sign ? std::optional(candidate.sign->weight) : std::nullopt;
  record.had_baseline = !context.baseline.views().empty();
}

}  // namespace

bool is_measured_alarm(const Candidate& candidate, const knowledge::Symptom& symptom) {
  const bool is_measured = candidate.aspect && candidate.aspect < Aspect::Jobs && !candidate.facts.empty();
  return is_measured && !candidate.is_remembered && own_severity(candidate, symptom) != Severity::Info;
}

bool is_long_ago(Moment moment, const Context& context) {
  return context.time.seconds - moment.seconds >= static_cast<double>(context.settings.thresholds.quiet_seconds);
}

Candidate candidate_of(const FaultRecord& record) {
  Candidate candidate{.symptom = record.symptom,
                      .suspects = record.suspects,
                      .severity = record.severity,
                      .confidence = record.confidence,
                      .details = record.details,
                      .facts = record.facts,
                      .impairs = record.impairs,
                      .seen = record.spells.back(),
                      .aspect = record.aspect,
                      .is_remembered = true};
  if (record.weight) candidate.sign = Sign{*record.weight, true};
  return candidate;
}

Ledger::Ledger(const Context& context) : context_(context) {
  for (const FaultRecord& record : context.history.faults) {
    const knowledge::Symptom* symptom = context.catalog.find_symptom(record.symptom);
    if (symptom == nullptr) continue;
    // Of two files that tell of one fault, the newer is believed.
    if (FaultRecord* known = find({.suspects = record.suspects}, *symptom)) {
      const auto last_news = [](const FaultRecord& one) { return one.mended.value_or(one.spells.back().last).seconds; };
      if (last_news(record) > last_news(*known)) *known = record;
      continue;
    }
    records_.push_back(record);
    index(records_.size() - 1);
  }
}

const knowledge::Symptom& Ledger::symptom_of(const FaultRecord& record) const {
  return *context_.catalog.find_symptom(record.symptom);
}

void Ledger::index(std::size_t place) {
  const knowledge::Symptom& symptom = symptom_of(records_[place]);
  for (const std::string& name : names_of_part(records_[place].suspects))
    places_[{symptom.finding, !symptom.lingers_as.empty(), name}] = place;
}

FaultRecord* Ledger::find(const Candidate& candidate, const knowledge::Symptom& symptom) {
  for (const std::string& name : names_of_part(candidate.suspects)) {
    const auto found = places_.find({symptom.finding, !symptom.lingers_as.empty(), name});
    if (found != places_.end()) return &records_[found->second];
  }
  return nullptr;
}

FaultRecord& Ledger::record(const Fault& fault, Moment seen) {
  FaultRecord* known = find(fault.candidate, *fault.symptom);
  FaultRecord& entry = known != nullptr ? *known : records_.emplace_back();
  if (entry.details.has(kReplacedDetail)) entry.spells.clear();  // those of the cable before
  const bool is_new_spell = entry.spells.empty() || entry.mended;
  if (is_new_spell) entry.spells.push_back({seen, seen});
  entry.spells.back().last = seen;
  entry.mended.reset();
  // Growth comes and goes, and a severity that followed it would make a new alert each time.
  const Severity severity = own_severity(fault.candidate, *fault.symptom);
  const bool holds_peak = !is_new_spell && !fault.symptom->lingers_as.empty() && entry.severity > severity &&
                          entry.gravest && !is_long_ago(*entry.gravest, context_);
  if (!holds_peak) {
    entry.severity = severity;
    entry.gravest = seen;
  }
  describe_in(entry, fault, context_);
  index(static_cast<std::size_t>(&entry - records_.data()));
  return entry;
}

void Ledger::adopt(const Fault& fault, Moment seen) {
  if (is_measured_alarm(fault.candidate, *fault.symptom) && find(fault.candidate, *fault.symptom) == nullptr)
    record(fault, seen).runs_ago = 1;
}

void Ledger::withdraw(FaultRecord& record) {
  record.spells.pop_back();
  if (!record.spells.empty()) record.mended = record.spells.back().last;
}

void Ledger::note_one(Fault& fault, bool is_explained) {
  if (!is_measured_alarm(fault.candidate, *fault.symptom)) return;
  FaultRecord& entry = record(fault, context_.time);
  entry.runs_ago = 0;
  entry.is_explained = is_explained;
  fault.candidate.seen = entry.spells.back();
  const bool is_below_peak = entry.severity > own_severity(fault.candidate, *fault.symptom);
  if (!is_below_peak || fault.has_site_severity || is_host_check(context_)) return;
  fault.severity = std::max(fault.severity, std::min(entry.severity, fault.ceiling));
  fault.candidate.facts.push_back({"it was worse at " + to_string(*entry.gravest), ""});
}

void Ledger::note(const Candidate& candidate, const knowledge::Symptom& symptom) {
  record({.candidate = candidate, .symptom = &symptom}, context_.time).runs_ago = 0;
}

void Ledger::note(std::vector<Fault>& faults) {
  for (Fault& fault : faults) {
    note_one(fault, false);
    const bool is_recorded = fault.candidate.is_remembered || is_measured_alarm(fault.candidate, *fault.symptom);
    for (Fault& victim : fault.victims) {
      if (!is_recorded || find(victim.candidate, *victim.symptom) != find(fault.candidate, *fault.symptom))
        note_one(victim, is_recorded);
      if (victim.candidate.seen && !fault.has_site_severity && !fault.is_over)
        fault.severity = std::max(fault.severity, std::min(victim.severity, victim.ceiling));
    }
  }
}

std::vector<FaultRecord> Ledger::finish() && {
  // These are no incidents of their parts, so nothing asks for them once their note has run out.
  std::erase_if(records_, [&](const FaultRecord& record) {
    if (record.spells.empty()) return true;
    return record.mended &&
           (record.is_explained || (symptom_of(record).is_normal_while_off && is_long_ago(*record.mended, context_)));
  });
  return std::move(records_);
}

}  // namespace ibwhy::diagnose
