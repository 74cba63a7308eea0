#include "diagnose/recurrence/offenders.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "diagnose/incident.hpp"
#include "diagnose/recurrence/alibis.hpp"
#include "diagnose/recurrence/guesses.hpp"
#include "diagnose/recurrence/standing.hpp"
#include "diagnose/suspects.hpp"

namespace ibwhy::diagnose {
namespace {

void add_job(const std::string& name, std::vector<std::string>& jobs) {
  if (std::ranges::count(jobs, name) == 0) jobs.push_back(name);
}

class Recorder {
 public:
  Recorder(const std::vector<Fault>& faults, LostJobs& jobs) : faults_(faults), jobs_(jobs) {}

  PartRecord record_of(const PartTally& tally) const {
    const std::vector<ChargeList> incidents = incidents_among(tally.charges);
    const Charge& voice = voice_of(tally, incidents.back());
    PartRecord record{.offender = {.part = tally.is_spread ? host_suspect(tally.part.host) : voice.suspect,
                                   .host = tally.part.host,
                                   .stands_out = tally.excess != Excess::None},
                      .faults = {voice.root},
                      .may_be_chance = tally.excess != Excess::Sure,
                      .is_doubtful = std::ranges::all_of(tally.charges, &Charge::is_doubtful)};
    std::set<std::size_t> taken{voice.root};
    const auto take = [&](const Charge* charge) {
      if (taken.insert(charge->root).second) record.faults.push_back(charge->root);
    };
    for (const ChargeList& charges : incidents) {
      std::ranges::for_each(charges, take);
      record.offender.incidents.push_back(incident_of(charges));
    }
    std::ranges::for_each(tally.charges, take);
    add_logged_jobs(record);
    add_recorded_jobs(incidents, record.offender);
    return record;
  }

 private:
  static bool has_ended(const Fault& fault) {
    return fault.recovery != nullptr || fault.candidate.has_ended || fault.is_over;
  }

  // What a reading shows now speaks, and otherwise the commonest kind of fault. A fault says more than the jobs that it
  // ended.
  const Charge& voice_of(const PartTally& tally, const ChargeList& last_incident) const {
    std::map<std::string, std::size_t> counts;
    std::map<const knowledge::Family*, std::size_t> of_family;
    for (const Charge* charge : tally.charges) {
      ++counts[faults_[charge->root].symptom->finding];
      ++of_family[faults_[charge->root].family];
    }
    const auto standing = [&](const Charge* charge) {
      const Fault& fault = faults_[charge->root];
      const bool is_open =
          !has_ended(fault) && !fault.is_failed_pair() && std::ranges::count(last_incident, charge) > 0;
      return std::tuple(is_present(fault), is_present(fault) ? fault.severity : Severity::Info,
                        tally.is_spread || charge->part == tally.lead, !fault.is_failed_pair(), !charge->is_guess,
                        of_family[fault.family], is_open, counts[fault.symptom->finding], fault.confidence,
                        sort_key(charge->when));
    };
    return *std::ranges::max(tally.charges, {}, standing);
  }

  Incident incident_of(const ChargeList& charges) const {
    Incident incident;
    for (const Charge* charge : charges) {
      const Fault& root = faults_[charge->root];
      const Fault& fault = root.candidate.when ? root : *charge->fault;
      widen(incident.when, charge->when);
      if (incident.finding.empty() || fault.severity > incident.severity) incident.finding = fault.symptom->finding;
      incident.severity = std::max(incident.severity, fault.severity);
    }
    return incident;
  }

  // The last that had begun by then.
  static Incident* incident_at(const TimeSpan& when, Offender& offender) {
    Incident* found = nullptr;
    for (Incident& incident : offender.incidents) {
      const auto delay = incident.when ? seconds_between(incident.when->first, when.first) : std::nullopt;
      if (delay && *delay > -kAttemptGapSeconds) found = &incident;
    }
    return found;
  }

  void add_logged_jobs(PartRecord& record) const {
    std::vector<LostJob> lost;
    for (const std::size_t index : record.faults) std::ranges::move(jobs_.of(faults_[index]), std::back_inserter(lost));
    std::ranges::stable_sort(lost, {}, [](const LostJob& job) { return sort_key(job.when); });
    for (const LostJob& job : lost) {
      add_job(job.name, record.offender.jobs);
      if (Incident* incident = job.when ? incident_at(*job.when, record.offender) : nullptr)
        add_job(job.name, incident->jobs);
    }
  }

  // The scheduler's ids take the place of the logs of the same incident, unless the logs tell of more jobs.
  void add_recorded_jobs(const std::vector<ChargeList>& incidents, Offender& offender) const {
    for (std::size_t index = 0; index < incidents.size(); ++index) {
      std::vector<std::string> ids;
      for (const Charge* charge : incidents[index]) {
        if (!charge->when || offender.host.empty()) continue;
        for (const std::string& id : jobs_.recorded(offender.host, *charge->when)) add_job(id, ids);
      }
      std::vector<std::string>& jobs = offender.incidents[index].jobs;
      if (ids.size() < jobs.size()) continue;
      for (const std::string& name : std::exchange(jobs, ids)) std::erase(offender.jobs, name);
      for (const std::string& id : ids) add_job(id, offender.jobs);
    }
  }

  const std::vector<Fault>& faults_;
  LostJobs& jobs_;
};

// By any input: a host that only logged its start, or complained of another, has not failed.
std::size_t count_hosts_shown(const join::Cluster& cluster) {
  std::set<std::string> writers;
  for (const Observation* message : cluster.observations()) writers.insert(host_key(message->fields.text("host")));
  return std::max(writers.size(), cluster.hosts().size());
}

bool is_worth_listing(const PartTally& tally) {
  return tally.count > 1 || !std::ranges::all_of(tally.charges, [](const Charge* charge) {
           return charge->is_guess || charge->is_doubtful;
         });
}

}  // namespace

Recurrence recurrence_in(const std::vector<Fault>& faults, LostJobs& jobs, const Context& context,
                         const PlaceFinder& places) {
  const Yardstick yardstick{context.settings.thresholds.repeated_incidents, count_hosts_shown(context.cluster)};
  Charges charges = charges_in(faults, jobs, places, spans_more_than_a_day(context.cluster));
  const std::vector<Charge> shared = apply_alibis(charges, context);
  settle_guesses(charges, yardstick);
  const std::vector<PartTally> tallies = weigh_against_chance(tallies_of(charges), yardstick);
  std::vector<PartGroup> groups = groups_that_drop_together(shared, charges.parts, yardstick);
  std::ranges::move(groups_that_fail_alike(tallies, yardstick), std::back_inserter(groups));
  const Recorder recorder(faults, jobs);
  std::vector<PartRecord> records;
  for (const PartTally& tally : tallies) {
    if (is_worth_listing(tally)) records.push_back(recorder.record_of(tally));
  }
  std::ranges::stable_sort(records, std::greater(), [](const PartRecord& record) {
    const Offender& offender = record.offender;
    return std::tuple(offender.stands_out, offender.incidents.size(), offender.jobs.size(),
                      sort_key(offender.incidents.back().when));
  });
  return {std::move(records), std::move(groups)};
}

}  // namespace ibwhy::diagnose
