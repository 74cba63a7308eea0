#include "diagnose/pipeline/repairs.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "diagnose/pipeline/fault.hpp"
#include "diagnose/pipeline/recheck.hpp"
#include "model/gap_kinds.hpp"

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

// What the rules find now.
class Present {
 public:
  Present(const std::vector<Candidate>& candidates, const knowledge::Catalog& catalog) {
    for (const Candidate& candidate : candidates) {
      const knowledge::Symptom* symptom = catalog.refine(candidate.symptom, candidate.details);
      if (symptom == nullptr || candidate.is_by_design) continue;
      for (const std::string& key : part_keys(candidate)) {
        findings_.emplace(symptom->finding, key);
        if (!key.empty() && candidate.severity.value_or(symptom->severity) != Severity::Info) faulty_parts_.insert(key);
      }
    }
  }

  bool has(const Fault& fault) const {
    return std::ranges::any_of(part_keys(fault.candidate), [&](const std::string& key) {
      return findings_.contains({fault.symptom->finding, key});
    });
  }

  bool accuses_part_of(const Fault& fault) const {
    return std::ranges::any_of(part_keys(fault.candidate),
                               [&](const std::string& key) { return faulty_parts_.contains(key); });
  }

 private:
  std::set<std::pair<std::string, std::string>> findings_;  // the id and a part's key
  std::set<std::string> faulty_parts_;
};

std::vector<Fault> vanished_alarms(std::vector<Candidate> candidates, const Present& present, const Context& context,
                                   const PlaceFinder& places) {
  std::erase_if(candidates, [](const Candidate& candidate) {
    return candidate.aspect == Aspect::Messages || candidate.facts.empty();
  });
  std::vector<Fault> faults = gather_faults(std::move(candidates), context, places);
  std::erase_if(faults, [&](const Fault& fault) { return fault.severity == Severity::Info || present.has(fault); });
  return faults;
}

std::string place_of(const Fault& fault) {
  return fault.candidate.suspects.empty() ? "the subnet" : describe(fault.candidate.suspects.front());
}

Candidate as_mended(const Fault& fault) {
  const std::string& finding = fault.symptom->finding;
  const Fact& first = fault.candidate.facts.front();
  return {.symptom = "fault_gone",
          .suspects = fault.candidate.suspects,
          .details = {{"was", finding}, {"place", place_of(fault)}},
          .facts = {{"before (" + finding + "): " + first.text, first.source}},
          .aspect = fault.candidate.aspect};
}

// Only those that the operator would be told of.
void note_unmeasured(std::vector<Fault> faults, const Context& context, const Scope& scope, Results& results) {
  apply_site_severities(faults, context);
  keep_to_chosen_hosts(faults, scope);
  std::map<std::pair<std::string, Aspect>, std::vector<std::string>> places;
  for (Fault& fault : faults) {
    acknowledge(fault, context);
    if (fault.severity != Severity::Info)
      places[{fault.symptom->finding, *fault.candidate.aspect}].push_back(place_of(fault));
  }
  for (const auto& [kind, parts] : places)
    results.gaps.push_back(
        make_gap<GapKind::EarlierFaultNotMeasured>({}, kind.first, parts, names_of(kind.second).words));
}

}  // namespace

void follow_up_earlier_faults(const Context& context, const PlaceFinder& places, const Scope& scope, Results& results) {
  if (context.before.views().empty() && results.superseded.empty()) return;
  const Present present(results.candidates, context.catalog);
  for (const Fault& fault : vanished_alarms(std::move(results.superseded), present, context, places))
    results.add(as_mended(fault));

  const Evidence nothing;
  const join::Cluster no_history(nothing, context.settings);
  const Context earlier{context.before, no_history, context.baseline, context.settings, context.catalog, context.time};
  const PlaceFinder earlier_places(context.before);
  std::vector<Fault> unmeasured;
  for (Fault& fault : vanished_alarms(run_rules(earlier).candidates, present, context, places)) {
    const Recheck result = recheck(fault.candidate, context, places, earlier_places);
    if (result == Recheck::Sound) results.add(as_mended(fault));
    if (result == Recheck::Lacking && !present.accuses_part_of(fault)) unmeasured.push_back(std::move(fault));
  }
  note_unmeasured(std::move(unmeasured), context, scope, results);
}

}  // namespace ibwhy::diagnose
