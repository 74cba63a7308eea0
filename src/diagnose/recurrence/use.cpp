#include "diagnose/recurrence/use.hpp"

#include <algorithm>

#include "diagnose/recurrence/chance.hpp"
#include "diagnose/scheduler/ledger.hpp"

namespace ibwhy::diagnose {
namespace {

constexpr double kInnocent = 0.1;  // the number of sound hosts that would be named, in a whole cluster

// A card fails whether or not it is used, but a host is named in more failed jobs the more jobs it runs.
bool rests_on_jobs(const PartRecord& record, const std::vector<Fault>& faults) {
  return std::ranges::all_of(record.faults, [&](std::size_t index) { return faults[index].is_failed_pair(); });
}

void judge_by_share_of_jobs(std::vector<PartRecord>& records, const std::vector<Fault>& faults, const JobLedger& ledger,
                            std::size_t repeated) {
  double placements = 0;
  for (const auto& [key, host] : ledger.hosts()) placements += static_cast<double>(host.jobs.size());
  double incidents = 0;
  for (const PartRecord& record : records)
    incidents += rests_on_jobs(record, faults) ? static_cast<double>(record.offender.incidents.size()) : 0;
  for (PartRecord& record : records) {
    Offender& offender = record.offender;
    // `sacct -N HOST` tells nothing of how much the others were used.
    if (!offender.usage || offender.usage->jobs == ledger.jobs().size() || !rests_on_jobs(record, faults)) continue;
    const double expected = incidents * static_cast<double>(offender.usage->jobs) / placements;
    const std::size_t count = offender.incidents.size();
    offender.stands_out = count >= repeated &&
                          chance_of_at_least(count, expected) * static_cast<double>(ledger.hosts().size()) <= kInnocent;
    record.may_be_chance = false;
  }
}

Offender offender_in_accounts(const Fault& fault, const JobLedger& ledger) {
  const Suspect& host = fault.candidate.suspects.front();
  Offender offender{.part = host,
                    .host = host.host,
                    .stands_out = fault.severity != Severity::Info,
                    .usage = ledger.usage_of(host.host)};
  for (const std::uint32_t index : ledger.find(host.host)->jobs) {
    const JobRecord& job = *ledger.jobs()[index].record;
    if (!ledger.jobs()[index].has_failed_on(host_key(host.host))) continue;
    const std::optional<TimeSpan> when = job.end ? std::optional(TimeSpan{*job.end, *job.end}) : std::nullopt;
    offender.incidents.push_back({when, fault.symptom->finding, fault.severity, {job.id}});
    offender.jobs.push_back(job.id);
  }
  return offender;
}

// Where the logs name a part of that host, the accounts only bear them out.
void add_hosts_in_accounts(std::vector<PartRecord>& records, const std::vector<Fault>& faults,
                           const JobLedger& ledger) {
  for (std::size_t index = 0; index < faults.size(); ++index) {
    const Candidate& candidate = faults[index].candidate;
    if (!candidate.is_from_accounts || candidate.suspects.size() != 1) continue;
    const auto named = std::ranges::find_if(records, [&](const PartRecord& record) {
      return record.offender.stands_out && host_key(record.offender.host) == host_key(candidate.suspects.front().host);
    });
    if (named != records.end()) {
      named->faults.push_back(index);
    } else {
      records.push_back({offender_in_accounts(faults[index], ledger), {index}});
    }
  }
}

}  // namespace

void weigh_by_use(std::vector<PartRecord>& records, const std::vector<Fault>& faults, const Context& context) {
  if (context.cluster.evidence().jobs.empty()) return;
  const JobLedger ledger(context.cluster);
  for (PartRecord& record : records) record.offender.usage = ledger.usage_of(record.offender.host);
  judge_by_share_of_jobs(records, faults, ledger, context.settings.thresholds.repeated_incidents);
  add_hosts_in_accounts(records, faults, ledger);
  std::ranges::stable_partition(records, [](const PartRecord& record) { return record.offender.stands_out; });
}

}  // namespace ibwhy::diagnose
