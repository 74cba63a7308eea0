#include "diagnose/recurrence/charges.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "diagnose/pipeline/faulty_parts.hpp"
#include "diagnose/recurrence/first_ranks.hpp"

namespace ibwhy::diagnose {
namespace {

// Gives one number to the suspects that share a name, directly or through another.
class PartNumbers {
 public:
  explicit PartNumbers(const PlaceFinder& places) : places_(places) {}

  // The number is provisional until `finish`. Nothing for a suspect with no name.
  std::optional<std::size_t> add(const Suspect& suspect, const Fault& fault) {
    const Place place = fault.is_failed_pair() ? places_.locate({suspect}) : fault.place;
    std::vector<std::string> names = place.fabric_parts;
    ChargedPart part{.kind = suspect.type == SuspectType::Switch ? PartClass::Switch : PartClass::Trunk};
    part.known_by = names.empty() ? 0 : kByCable;
    // A cable between two hosts is neither's.
    const auto is_elsewhere = [&](const MachinePart& one) { return one.host != place.machine_parts.front().host; };
    if (!place.machine_parts.empty() && std::ranges::none_of(place.machine_parts, is_elsewhere))
      place_in_machine(place.machine_parts, fault.input, part, names);
    if (names.empty()) return std::nullopt;
    if (part.owner.empty()) part.owner = names.front();
    const std::size_t number = parts_.size();
    parts_.push_back(std::move(part));
    leaders_.push_back(number);
    for (const std::string& name : names) unite(by_name_.try_emplace(name, number).first->second, number);
    return number;
  }

  void finish(Charges& charges) {
    std::map<std::size_t, std::size_t> numbers;
    for (Charge& charge : charges.all) {
      const auto [entry, is_new] = numbers.try_emplace(leader_of(charge.part), numbers.size());
      if (is_new) charges.parts.push_back(parts_[entry->first]);
      charge.part = entry->second;
    }
  }

 private:
  static void place_in_machine(const std::vector<MachinePart>& places, const std::string& input, ChargedPart& part,
                               std::vector<std::string>& names) {
    part.host = places.front().host;
    const std::string machine = places.front().machine_key();
    part.owner = machine.empty() ? "input " + input : "host " + machine;
    for (const MachinePart& place : places) {
      if (!place.card.empty()) names.push_back(part.owner + " " + place.card);
      if (!place.device.empty()) names.push_back(part.owner + " " + place.device);
      if (place.node) names.push_back("node " + std::to_string(*place.node));
      part.known_by |= (place.card.empty() ? 0 : kByCard) | (place.device.empty() ? 0 : kByDevice);
    }
    part.kind = names.empty() ? PartClass::Host : PartClass::Adapter;
    if (names.empty() && !part.host.empty()) names.push_back(part.owner);
  }

  std::size_t leader_of(std::size_t number) {
    while (leaders_[number] != number) number = leaders_[number] = leaders_[leaders_[number]];
    return number;
  }

  void unite(std::size_t one, std::size_t other) {
    one = leader_of(one);
    other = leader_of(other);
    if (parts_[one].host.empty() && !parts_[other].host.empty()) std::swap(one, other);
    parts_[one].known_by |= parts_[other].known_by;
    leaders_[other] = one;
  }

  const PlaceFinder& places_;
  std::vector<ChargedPart> parts_;
  std::vector<std::size_t> leaders_;
  std::map<std::string, std::size_t> by_name_;
};

// A note counts if it is one only because nothing is known to have suffered, or because it is past.
bool counts_as_incident(const Fault& fault) {
  const Candidate& candidate = fault.candidate;
  if (candidate.suspects.empty() || candidate.is_by_design || candidate.details.has("new_serial")) return false;
  const bool is_of_its_kind = fault.symptom->counts_as_incident || fault.family->counts_as_incident;
  if (fault.is_measured()) {
    if (candidate.has_ended && candidate.when) return true;
    if (fault.is_of_a_host_that_may_be_off()) return false;
    return is_present(fault) && (is_of_its_kind || candidate.suspects.front().type == SuspectType::Link);
  }
  if (fault.is_failed_pair()) return is_of_its_kind;
  if (fault.symptom->needs_repeats) return is_of_its_kind;
  const knowledge::Blames blames = fault.symptom->blames;
  if (!is_of_its_kind || (blames == knowledge::Blames::Host && !fault.symptom->counts_as_incident)) return false;
  if (blames == knowledge::Blames::Peer || (candidate.severity == Severity::Info && !candidate.has_ended)) return false;
  return fault.symptom->severity != Severity::Info || fault.symptom->is_alarm_with_victims || has_ended_jobs(fault);
}

// Without the links that a switch took with it.
bool is_of_same_part(const Fault& root, const Fault& victim) {
  if (root.candidate.suspects.front().type != SuspectType::Switch) return is_on_same_part(root, victim);
  return victim.candidate.suspects.front().type == SuspectType::Switch && is_on_same_part(root, victim);
}

class Charger {
 public:
  Charger(const std::vector<Fault>& faults, LostJobs& jobs, const PlaceFinder& places, bool are_logs_long)
      : jobs_(jobs), numbers_(places), first_ranks_(faults, jobs), are_logs_long_(are_logs_long) {}

  void add_firm(std::size_t index, const Fault& root) {
    if (root.is_failed_pair() && !root.candidate.is_located) {
      for (const LostJob& lost : jobs_.of_pairs(root))
        peers_of_jobs_[lost.name].insert(root.candidate.details.text("peer"));
      return;
    }
    for (const LostJob& lost : jobs_.of(root)) explained_jobs_.insert(lost.name);
    if (faulty_parts(root).size() != 1) return;
    const Suspect& suspect = root.candidate.suspects.front();
    const std::optional<std::size_t> part = numbers_.add(suspect, root);
    if (!part) return;
    const Charge charge{.root = index, .part = *part, .suspect = suspect};
    if (counts_as_incident(root)) add(root, charge);
    for (const Fault& victim : root.victims) {
      if (!counts_as_incident(victim)) continue;
      // A fault with no time explains a whole month. One with a time is a single incident, however many jobs it ends.
      if (victim.is_failed_pair() ? !root.candidate.when && is_present(root) : is_of_same_part(root, victim))
        add(victim, charge);
    }
  }

  // After all firm ones: in a job that has a culprit, other pairs fail only in its wake. One that lost several peers
  // points to none of them.
  void add_guesses(std::size_t index, const Fault& root) {
    const Candidate& candidate = root.candidate;
    if (!root.is_failed_pair() || candidate.is_located || !candidate.details.has("peer")) return;
    const auto points_elsewhere = [&](const LostJob& lost) {
      return explained_jobs_.contains(lost.name) || peers_of_jobs_[lost.name].size() > 1;
    };
    if (!counts_as_incident(root) || std::ranges::any_of(jobs_.of_pairs(root), points_elsewhere)) return;
    const std::string sender = host_key(candidate.details.text("host"));
    const bool may_be_the_sender = candidate.is_mutual || (!sender.empty() && !first_ranks_.is_sender_of(root));
    const std::size_t ends = std::min<std::size_t>(may_be_the_sender ? 2 : 1, candidate.suspects.size());
    for (const Suspect& end : std::span(candidate.suspects).first(ends)) {
      const bool only_complained = !candidate.is_mutual && &end != &candidate.suspects.front();
      if (const auto part = numbers_.add(end, root))
        add(root, {.root = index, .part = *part, .suspect = end, .is_guess = true, .is_doubtful = only_complained});
    }
  }

  Charges take() {
    numbers_.finish(charges_);
    return std::move(charges_);
  }

 private:
  void add(const Fault& fault, Charge charge) {
    charge.fault = &fault;
    if (fault.is_failed_pair()) {
      add_attempts(fault, std::move(charge));
    } else {
      add_episodes(fault, std::move(charge));
    }
  }

  void add_episodes(const Fault& fault, Charge charge) {
    // It must have come up between two such messages, unless it is unused and only says so each time it is opened.
    charge.is_doubtful = fault.symptom->needs_repeats && fault.recovery == nullptr;
    for (const Episode& episode : episodes_of(fault, are_logs_long_)) {
      charge.when = episode.when;
      charge.seconds_down = episode.seconds_down;
      charge.lasts = episode.lasts;
      if (charge.when || is_present(fault)) charges_.all.push_back(charge);
    }
  }

  void add_attempts(const Fault& pairs, Charge charge) {
    const std::vector<LostJob> lost = jobs_.of_pairs(pairs);
    if (has_one_complaint_a_job(pairs, lost.size())) {
      if (first_ranks_.is_sender_of(pairs)) return;
      charge.is_doubtful = true;
    }
    for (const LostJob& attempt : lost) {
      charge.when = attempt.when;
      charge.job = attempt.job;
      charges_.all.push_back(charge);
    }
  }

  LostJobs& jobs_;
  PartNumbers numbers_;
  FirstRanks first_ranks_;
  bool are_logs_long_;
  Charges charges_;
  std::set<std::string> explained_jobs_;
  std::map<std::string, std::set<std::string>> peers_of_jobs_;  // in their lone pairs
};

}  // namespace

bool is_present(const Fault& fault) {
  return fault.is_measured() && !fault.candidate.has_ended && fault.severity != Severity::Info;
}

bool has_ended_jobs(const Fault& fault) {
  return fault.severity != Severity::Info && std::ranges::any_of(fault.victims, [](const Fault& victim) {
           return victim.is_failed_pair() && !victim.candidate.details.has("service");
         });
}

Charges charges_in(const std::vector<Fault>& faults, LostJobs& jobs, const PlaceFinder& places, bool are_logs_long) {
  Charger charger(faults, jobs, places, are_logs_long);
  for (std::size_t index = 0; index < faults.size(); ++index) charger.add_firm(index, faults[index]);
  for (std::size_t index = 0; index < faults.size(); ++index) charger.add_guesses(index, faults[index]);
  return charger.take();
}

}  // namespace ibwhy::diagnose
