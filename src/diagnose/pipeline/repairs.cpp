#include "diagnose/pipeline/repairs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "diagnose/pipeline/fault.hpp"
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

// What the rules find now.
class Present {
 public:
  Present(const std::vector<Candidate>& candidates, const knowledge::Catalog& catalog) {
    for (const Candidate& candidate : candidates) {
      const knowledge::Symptom* symptom = catalog.refine(candidate.symptom, candidate.details);
      if (symptom == nullptr || candidate.is_by_design) continue;
      const bool is_measured_alarm =
          candidate.aspect != Aspect::Messages && candidate.severity.value_or(symptom->severity) != Severity::Info;
      for (const std::string& key : part_keys(candidate)) {
        findings_.emplace(symptom->finding, key);
        if (!key.empty() && is_measured_alarm) faulty_parts_.insert(key);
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

Candidate as_still_open(Fault fault, const Context& context) {
  Candidate candidate = std::move(fault.candidate);
  const auto is_host_check = [](const join::Machine& machine) { return machine.is_live(); };
  // From a host check, critical means "drain this node now", which takes a fault that is seen to be present.
  if (std::ranges::any_of(context.cluster.machines(), is_host_check))
    candidate.severity = std::min(fault.severity, Severity::Warning);
  candidate.confidence = std::min(fault.confidence, Confidence::Likely);
  candidate.is_carried_over = true;
  candidate.facts.push_back(
      {fmt::format("that is from the earlier reading; to close it, read the {} again in the same way",
                   names_of(*candidate.aspect).words),
       ""});
  return candidate;
}

}  // namespace

void follow_up_earlier_faults(const Context& context, const PlaceFinder& places, Results& results) {
  if (context.before.views().empty() && results.superseded.empty()) return;
  const Present present(results.candidates, context.catalog);
  for (const Fault& fault : vanished_alarms(std::move(results.superseded), present, context, places))
    results.add(as_mended(fault));

  const Evidence nothing;
  const join::Cluster no_history(nothing, context.settings);
  const Context earlier{context.before,  no_history,   context.baseline, context.settings,
                        context.catalog, context.time, context.history};
  const Rechecker rechecker(context, places);
  for (Fault& fault : vanished_alarms(run_rules(earlier).candidates, present, context, places)) {
    const Recheck result = rechecker.recheck(fault.candidate);
    if (result == Recheck::Sound) results.add(as_mended(fault));
    if (result == Recheck::Lacking && !present.accuses_part_of(fault))
      results.add(as_still_open(std::move(fault), context));
  }
}

}  // namespace ibwhy::diagnose
