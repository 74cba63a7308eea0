#include "diagnose/recurrence/offenders.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "diagnose/incident.hpp"
#include "diagnose/recurrence/alibis.hpp"
#include "diagnose/recurrence/chance.hpp"

namespace ibwhy::diagnose {
namespace {

using ChargeList = std::vector<const Charge*>;

// Dates, uptimes and jobs with no time cannot be laid side by side, and may all tell of the same incidents. The kind
// that shows most is counted.
std::vector<ChargeList> incidents_among(const ChargeList& charges) {
  Timescale timescale;
  std::vector<std::pair<double, const Charge*>> dated;
  ChargeList uptimes;
  std::map<std::string, ChargeList> by_job;
  for (const Charge* charge : charges) {
    if (!charge->when) {
      by_job[charge->job].push_back(charge);
    } else if (const std::optional<double> at = timescale.place(charge->when->first)) {
      dated.emplace_back(*at, charge);
    } else {
      uptimes.push_back(charge);
    }
  }
  std::ranges::stable_sort(dated, {}, &decltype(dated)::value_type::first);
  std::vector<ChargeList> incidents;
  double end = 0;
  for (const auto& [at, charge] : dated) {
    if (incidents.empty() || at - end > kIncidentGapSeconds) incidents.emplace_back();
    end = std::max(incidents.back().empty() ? at : end, at + length_of(charge->when));
    incidents.back().push_back(charge);
  }
  auto since_boot = split_into_incidents(std::move(uptimes), [](const Charge* charge) { return charge->when; });
  if (since_boot.size() > incidents.size()) incidents = std::move(since_boot);
  if (by_job.size() > 1) by_job.erase("");
  if (by_job.size() <= incidents.size()) return incidents;
  incidents.clear();
  for (auto& [job, own] : by_job) incidents.push_back(std::move(own));
  return incidents;
}

struct Tally {
  ChargedPart part;
  ChargeList charges;
  std::size_t count = 0;
  std::size_t lead = 0;  // the part that gives it its name
  bool stands_out = false;
};

std::vector<Tally> tallies_of(const Charges& charges) {
  std::vector<Tally> tallies(charges.parts.size());
  for (const Charge& charge : charges.all) tallies[charge.part].charges.push_back(&charge);
  for (std::size_t index = 0; index < tallies.size(); ++index) {
    tallies[index].part = charges.parts[index];
    tallies[index].count = incidents_among(tallies[index].charges).size();
    tallies[index].lead = index;
  }
  std::erase_if(tallies, [](const Tally& tally) { return tally.count == 0; });
  return tallies;
}

// A lone pair counts against one of its ends, and against neither if the one that complained keeps failing itself.
void settle_guesses(Charges& charges, std::size_t repeated) {
  std::map<std::string, std::size_t> firm;  // by host
  std::map<std::size_t, std::size_t> all;   // by part
  for (const Tally& tally : tallies_of(charges)) {
    ChargeList sure = tally.charges;
    std::erase_if(sure, [](const Charge* charge) { return charge->is_guess; });
    std::size_t& most = firm[host_key(tally.part.host)];
    most = std::max(most, incidents_among(sure).size());
    all[tally.lead] = tally.count;
  }
  firm.erase("");
  std::map<std::size_t, std::size_t> likelier;  // by fault
  for (const Charge& charge : charges.all) {
    std::size_t& part = likelier.try_emplace(charge.root, charge.part).first->second;
    if (all[charge.part] > all[part]) part = charge.part;
  }
  std::erase_if(charges.all, [&](const Charge& charge) {
    if (!charge.is_guess) return false;
    const std::string sender = host_key(charge.fault->candidate.details.text("host"));
    const bool is_its_victim = sender != host_key(charges.parts[charge.part].host) && firm[sender] >= repeated;
    return is_its_victim || likelier[charge.root] != charge.part;
  });
}

// One log names a card, another a device or a cable, and a third only the host. They are taken for one adapter unless
// they name different ones in the same way. Returns the result, and leaves the others in `own`.
Tally take_what_fits_together(std::vector<Tally>& own) {
  std::ranges::stable_sort(own, std::greater(), [](const Tally& tally) {
    return std::pair(tally.part.known_by != 0 && tally.count > 1, tally.count);
  });
  Tally whole = own.front();
  std::vector<Tally> others;
  for (Tally& tally : std::span(own).subspan(1)) {
    if ((whole.part.known_by & tally.part.known_by) != 0) {
      others.push_back(std::move(tally));
      continue;
    }
    whole.part.known_by |= tally.part.known_by;
    whole.charges.insert(whole.charges.end(), tally.charges.begin(), tally.charges.end());
  }
  whole.count = incidents_among(whole.charges).size();
  own = std::move(others);
  return whole;
}

// Each way of naming a part belongs to some kinds of log, and each of those has a rate of its own.
void mark_among_their_class(std::vector<Tally>& tallies, std::size_t repeated) {
  using Class = std::pair<PartClass, unsigned>;
  const auto class_of = [](const Tally& tally) { return Class(tally.part.kind, tally.part.known_by); };
  std::map<Class, std::vector<std::size_t>> counts;
  for (const Tally& tally : tallies) counts[class_of(tally)].push_back(tally.count);
  std::map<Class, std::size_t> fewest;
  for (auto& [kind, alike] : counts) fewest[kind] = fewest_that_stand_out(std::move(alike), repeated);
  for (Tally& tally : tallies) tally.stands_out = tally.count >= fewest[class_of(tally)];
}

// What is put together from a whole host must stand out among whole hosts.
std::vector<Tally> joined_by_host(std::vector<Tally> tallies, std::size_t repeated) {
  std::map<std::string, std::vector<Tally>> by_host;
  std::vector<Tally> joined;
  for (Tally& tally : tallies)
    (tally.part.host.empty() ? joined : by_host[tally.part.owner]).push_back(std::move(tally));
  std::vector<std::size_t> totals;
  for (const auto& [host, own] : by_host) {
    ChargeList all;
    for (const Tally& tally : own) all.insert(all.end(), tally.charges.begin(), tally.charges.end());
    totals.push_back(incidents_among(all).size());
  }
  const std::size_t fewest = fewest_that_stand_out(std::move(totals), repeated);
  for (auto& [host, own] : by_host) {
    std::vector<Tally> others = own;
    Tally whole = take_what_fits_together(others);
    whole.stands_out |= whole.count >= fewest;
    if (whole.count >= fewest || whole.count < repeated) {
      own = std::move(others);
      joined.push_back(std::move(whole));
    }
    std::ranges::move(own, std::back_inserter(joined));
  }
  return joined;
}

void add_job(const std::string& name, std::vector<std::string>& jobs) {
  if (std::ranges::count(jobs, name) == 0) jobs.push_back(name);
}

class Recorder {
 public:
  Recorder(const std::vector<Fault>& faults, LostJobs& jobs) : faults_(faults), jobs_(jobs) {}

  PartRecord record_of(const Tally& tally) const {
    const std::vector<ChargeList> incidents = incidents_among(tally.charges);
    const Charge& voice = voice_of(tally, incidents.back());
    PartRecord record{.offender = {.part = voice.suspect, .host = tally.part.host, .stands_out = tally.stands_out},
                      .faults = {voice.root}};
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

  // What is wrong now speaks, and otherwise what went wrong most often. A fault says more than the jobs that it ended.
  const Charge& voice_of(const Tally& tally, const ChargeList& last_incident) const {
    std::map<std::string, std::size_t> counts;
    for (const Charge* charge : tally.charges) ++counts[faults_[charge->root].symptom->finding];
    const auto standing = [&](const Charge* charge) {
      const Fault& fault = faults_[charge->root];
      const bool is_open =
          !has_ended(fault) && !fault.is_failed_pair() && std::ranges::count(last_incident, charge) > 0;
      return std::tuple(is_present(fault), is_present(fault) ? fault.severity : Severity::Info,
                        charge->part == tally.lead, is_open, !fault.is_failed_pair(), !charge->is_guess,
                        counts[fault.symptom->finding], fault.confidence, sort_key(charge->when));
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

}  // namespace

std::vector<PartRecord> records_of_parts(const std::vector<Fault>& faults, LostJobs& jobs, const Context& context,
                                         const PlaceFinder& places) {
  const std::size_t repeated = context.settings.thresholds.repeated_incidents;
  Charges charges = charges_in(faults, jobs, places);
  drop_excused_charges(charges, context);
  settle_guesses(charges, repeated);
  std::vector<Tally> tallies = tallies_of(charges);
  mark_among_their_class(tallies, repeated);
  const Recorder recorder(faults, jobs);
  std::vector<PartRecord> records;
  for (const Tally& tally : joined_by_host(std::move(tallies), repeated)) {
    const bool is_one_guess = tally.count == 1 && std::ranges::all_of(tally.charges, &Charge::is_guess);
    if (!is_one_guess) records.push_back(recorder.record_of(tally));
  }
  std::ranges::stable_sort(records, std::greater(), [](const PartRecord& record) {
    const Offender& offender = record.offender;
    return std::tuple(offender.stands_out, offender.incidents.size(), offender.jobs.size(),
                      sort_key(offender.incidents.back().when));
  });
  return records;
}

}  // namespace ibwhy::diagnose
