// A host takes minutes to restart, and a scan may meet it with some of its links down, or with none that answers.
#include <fmt/format.h>

#include <set>

#include "diagnose/history/follow_up.hpp"
#include "diagnose/history/tally.hpp"

namespace ibwhy::diagnose {

void excuse_restarting_hosts(Ledger& ledger, const Context& context, Results& results) {
  // Only a later run can show that it was more than a restart. A host's own check knows its uptime.
  if (!context.cluster.has_whole_subnet()) return;
  std::set<std::string> restarting = restarting_parts(context.history.events, context);
  restarting.merge(restarting_parts(results.events, context));
  if (restarting.empty()) return;
  for (Candidate& candidate : results.candidates) {
    const knowledge::Symptom* symptom = context.catalog.refine(candidate.symptom, candidate.details);
    if (symptom == nullptr || !symptom->is_normal_while_off || candidate.suspects.empty()) continue;
    if (own_severity(candidate, *symptom) != Severity::Critical) continue;
    if (!restarting.contains(host_key(candidate.details.text("far_host"))) &&
        !restarting.contains(part_key(candidate.suspects.front())))
      continue;
    const FaultRecord* known = ledger.find(candidate, *symptom);
    if (known != nullptr && !known->mended && known->severity == Severity::Critical) continue;  // it is older
    candidate.severity = Severity::Warning;
    candidate.facts.push_back(
        {fmt::format("its host may be restarting; this turns critical if it lasts {}",
                     describe_duration(static_cast<double>(context.settings.thresholds.restart_seconds))),
         ""});
  }
}

}  // namespace ibwhy::diagnose
