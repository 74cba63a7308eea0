// A host takes minutes to restart, and a scan may meet it with some of its links down, or with none that answers.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "diagnose/pipeline/fault.hpp"

namespace ibwhy::diagnose {
namespace {

// Hosts, and the cables of those that have only one.
std::set<std::string> restarting_parts(const Results& results, const Context& context) {
  const auto longest = static_cast<double>(context.settings.thresholds.restart_seconds);
  std::set<std::string> parts;
  for (const std::vector<PartEvent>* events : {&context.history.events, &results.events}) {
    for (const PartEvent& event : *events) {
      const bool is_of_a_host = event.kind == Happening::Restarts && event.part.type != SuspectType::Switch;
      if (is_of_a_host && context.time.seconds - event.when.last.seconds < longest) parts.insert(part_key(event.part));
    }
  }
  return parts;
}

}  // namespace

void excuse_restarting_hosts(Results& results, const Context& context) {
  // Only a later run can show that it was more than a restart. A host's own check knows its uptime.
  if (!context.history.is_kept() || !context.cluster.has_whole_subnet()) return;
  const std::set<std::string> restarting = restarting_parts(results, context);
  if (restarting.empty()) return;
  for (Candidate& candidate : results.candidates) {
    const knowledge::Symptom* symptom = context.catalog.refine(candidate.symptom, candidate.details);
    if (symptom == nullptr || !symptom->is_normal_while_off || candidate.suspects.empty()) continue;
    if (candidate.severity.value_or(symptom->severity) != Severity::Critical) continue;
    if (!restarting.contains(host_key(candidate.details.text("far_host"))) &&
        !restarting.contains(part_key(candidate.suspects.front())))
      continue;
    candidate.severity = Severity::Warning;
    candidate.facts.push_back(
        {fmt::format("its host may be restarting; this turns critical if it lasts {}",
                     describe_duration(static_cast<double>(context.settings.thresholds.restart_seconds))),
         ""});
  }
}

}  // namespace ibwhy::diagnose
