#include "diagnose/pipeline/repairs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "diagnose/pipeline/recheck.hpp"

namespace ibwhy::diagnose {
namespace {

std::vector<std::string> part_keys(const Candidate& candidate) {
  std::vector<std::string> keys;
  for (const Suspect& suspect : candidate.suspects) {
    keys.push_back(part_key(suspect));
    for (const LinkEnd& end : suspect.ends) keys.push_back(part_key(end));
  }
  if (keys.empty()) keys.emplace_back();
  return keys;
}

std::vector<Fault> measured_alarms(std::vector<Candidate> candidates, const Context& context,
                                   const PlaceFinder& places) {
  std::erase_if(candidates,
                [](const Candidate& candidate) { return candidate.aspect >= Aspect::Jobs || candidate.facts.empty(); });
  std::vector<Fault> faults = gather_faults(std::move(candidates), context, places);
  std::erase_if(faults, [](const Fault& fault) { return fault.severity == Severity::Info; });
  return faults;
}

std::string place_of(const Candidate& candidate) {
  if (candidate.details.has("part_of")) return candidate.details.text("part_of");
  return candidate.suspects.empty() ? "the subnet" : describe(candidate.suspects.front());
}

}  // namespace

Present::Present(const std::vector<Candidate>& candidates, const knowledge::Catalog& catalog) {
  for (const Candidate& candidate : candidates) {
    const knowledge::Symptom* symptom = catalog.refine(candidate.symptom, candidate.details);
    if (symptom == nullptr || candidate.is_by_design) continue;
    const bool is_measured_alarm =
        candidate.aspect != Aspect::Messages && own_severity(candidate, *symptom) != Severity::Info;
    for (const std::string& key : part_keys(candidate)) {
      findings_.emplace(symptom->finding, key);
      if (!key.empty() && is_measured_alarm) faulty_parts_.insert(key);
    }
  }
}

bool Present::has(const Candidate& earlier, const knowledge::Symptom& symptom) const {
  return std::ranges::any_of(part_keys(earlier),
                             [&](const std::string& key) { return findings_.contains({symptom.finding, key}); });
}

bool Present::accuses_part_of(const Candidate& earlier) const {
  return std::ranges::any_of(part_keys(earlier), [&](const std::string& key) { return faulty_parts_.contains(key); });
}

std::vector<Fault> alarms_of_earlier_reading(const Context& context, const PlaceFinder& places) {
  const Evidence nothing;
  const join::Cluster no_reading(nothing, context.settings);
  const History no_history;
  const Context earlier{context.before,  no_reading,   context.baseline, context.settings,
                        context.catalog, context.time, no_history};
  return measured_alarms(run_rules(earlier).candidates, context, places);
}

bool is_host_check(const Context& context) {
  return std::ranges::any_of(context.cluster.machines(), &join::Machine::is_live);
}

Candidate as_mended(const Candidate& earlier, const knowledge::Symptom& symptom) {
  const Fact& first = earlier.facts.front();
  return {
      .symptom = "fault_gone",
      .suspects = earlier.suspects,
      .details = {{"was", symptom.finding}, {"place", place_of(earlier)}, {"part_of", earlier.details.text("part_of")}},
      .facts = {{"before (" + symptom.finding + "): " + first.text, first.source}},
      .aspect = earlier.aspect};
}

Candidate as_still_open(Candidate earlier, const knowledge::Symptom& symptom, const Context& context) {
  // From a host check, critical means "drain this node now", which takes a fault that is seen to be present.
  if (is_host_check(context)) earlier.severity = std::min(own_severity(earlier, symptom), Severity::Warning);
  earlier.confidence = std::min(earlier.confidence.value_or(symptom.confidence), Confidence::Likely);
  earlier.is_carried_over = true;
  const std::string when = earlier.seen ? "the reading of " + to_string(earlier.seen->last) : "the earlier reading";
  earlier.facts.push_back({fmt::format("that is from {}; to close it, read the {} again in the same way{}", when,
                                       names_of(*earlier.aspect).words, earlier.seen ? ", or use 'ibwhy forget'" : ""),
                           ""});
  return earlier;
}

void note_superseded_faults(const Context& context, const PlaceFinder& places, Results& results) {
  if (results.superseded.empty()) return;
  const Present present(results.candidates, context.catalog);
  for (const Fault& fault : measured_alarms(std::move(results.superseded), context, places)) {
    if (!present.has(fault.candidate, *fault.symptom)) results.add(as_mended(fault.candidate, *fault.symptom));
  }
}

void follow_up_earlier_faults(const Context& context, const PlaceFinder& places, Results& results) {
  if (context.before.views().empty()) return;
  const Present present(results.candidates, context.catalog);
  const Rechecker rechecker(context, places);
  for (Fault& fault : alarms_of_earlier_reading(context, places)) {
    if (present.has(fault.candidate, *fault.symptom)) continue;
    const Recheck result = rechecker.recheck(fault.candidate);
    if (result == Recheck::Sound) results.add(as_mended(fault.candidate, *fault.symptom));
    if (result == Recheck::Lacking && !present.accuses_part_of(fault.candidate))
      results.add(as_still_open(std::move(fault.candidate), *fault.symptom, context));
  }
}

}  // namespace ibwhy::diagnose
