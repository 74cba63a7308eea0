// Folds each fault into one that impairs its part or route at that time. It names no finding: families decide.
#include <algorithm>
#include <set>
#include <unordered_map>

#include "diagnose/incident.hpp"
#include "diagnose/pipeline/fault.hpp"

namespace ibwhy::diagnose {
namespace {

// A cause may be logged after its effect: drivers poll, senders retry for half a minute, and clocks differ.
constexpr double kLatenessSeconds = 600;
// A manager logs an outage at once. One that begins later than this is more likely the restart after a failure.
constexpr double kSpellLatenessSeconds = 120;
constexpr double kPassingFaultSeconds = 3600;
constexpr double kLastingFaultSeconds = 24 * 3600;
constexpr std::size_t kMostCauses = 200;  // under one label; more would take quadratic time

struct Explainer {
  const Fault* fault;
  Place reach;
  std::size_t root;  // index of the unexplained fault at the head of its chain
};

std::vector<Suspect> joined(std::vector<Suspect> first, const std::vector<Suspect>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

bool has_no_place(const Place& place) {
  return place.fabric_parts.empty() && std::ranges::all_of(place.machine_parts, [](const MachinePart& part) {
           return part.host.empty() && part.card.empty() && part.device.empty();
         });
}

bool may_follow_in_time(const Fault& cause, const Fault& victim) {
  const std::optional<TimeSpan>& earlier = cause.candidate.when;
  const std::optional<TimeSpan>& later = victim.candidate.when;
  if (!earlier || !later) return true;
  if (later->first.clock == Clock::Uptime &&
      cause.candidate.details.text("host") != victim.candidate.details.text("host")) {
    return true;
  }
  if (!cause.candidate.spells.empty()) {
    return std::ranges::any_of(cause.candidate.spells, [&](const TimeSpan& spell) {
      return seconds_between(later->last, spell.first).value_or(0) <= kSpellLatenessSeconds &&
             seconds_between(spell.last, later->first).value_or(0) <= kLatenessSeconds;
    });
  }
  if (seconds_between(later->last, earlier->first).value_or(0) > kLatenessSeconds) return false;
  if (cause.recovery != nullptr && cause.recovery->when) {
    return seconds_between(cause.recovery->when->last, later->first).value_or(0) <= kLatenessSeconds;
  }
  const double lasts = cause.severity == Severity::Critical ? kLastingFaultSeconds : kPassingFaultSeconds;
  return seconds_between(earlier->last, later->first).value_or(0) <= lasts;
}

// A dead process explains those who failed towards its host. On the sender it is more often their result.
bool is_victims_peer(const Fault& cause, const Fault& victim) {
  const std::string host = host_key(cause.candidate.details.text("host"));
  return !host.empty() && host == host_key(victim.candidate.details.text("peer"));
}

// No one cable takes the other links of its host or switch down with it.
bool is_wider_outage(const Fault& cause, const Fault& victim) {
  const auto is_on_a_cable = [](const Fault& fault) {
    return !fault.candidate.suspects.empty() && fault.candidate.suspects.front().type == SuspectType::Link;
  };
  return !victim.candidate.spells.empty() && !is_on_a_cable(victim) && is_on_a_cable(cause);
}

bool may_follow(const Fault& cause, const Fault& victim) {
  if (cause.is_failed_pair() && victim.is_failed_pair()) return false;
  if (is_wider_outage(cause, victim)) return false;
  const bool is_same_finding = cause.symptom->finding == victim.symptom->finding;
  if (!is_same_finding && !cause.family->explains.contains(victim.family->id)) return false;
  // What is over explains nothing that a reading shows now, or that no reading can show to have ended.
  const bool is_present = victim.messages.empty() || (victim.symptom->outlasts_link && !victim.is_over);
  if (cause.is_over && is_present) return false;
  if (cause.candidate.has_ended && victim.candidate.aspect != Aspect::Messages) return false;
  if (cause.severity == Severity::Info && victim.severity != Severity::Info && !cause.symptom->is_alarm_with_victims) {
    if (!cause.family->is_alarm_with_victims || !is_victims_peer(cause, victim)) return false;
  }
  return may_follow_in_time(cause, victim);
}

class CauseIndex {
 public:
  explicit CauseIndex(const std::vector<Fault>& faults) {
    std::set<std::string> hosts;
    for (const Fault& fault : faults) {
      for (const MachinePart& part : fault.place.machine_parts) hosts.insert(host_key(part.host));
      hosts.insert(host_key(fault.candidate.details.text("host")));
    }
    hosts.erase("");
    has_one_host_ = hosts.size() == 1;
  }

  // The first fault so far, and so the nearest to a root cause, that explains this one.
  const Explainer* find_cause(const Fault& victim, const Place& needs) const {
    std::size_t best = explainers_.size();
    for (const std::string& label : labels_to_search(victim, needs)) {
      const auto found = by_label_.find(label);
      if (found == by_label_.end()) continue;
      for (const std::size_t index : found->second) {
        if (index >= best) break;
        const Explainer& cause = explainers_[index];
        if (may_follow(*cause.fault, victim) && touches(cause, victim, needs)) best = index;
      }
    }
    return best < explainers_.size() ? &explainers_[best] : nullptr;
  }

  void add(Explainer explainer) {
    std::vector<std::string> labels = explainer.reach.fabric_parts;
    for (const MachinePart& part : explainer.reach.machine_parts) labels.push_back("host " + host_key(part.host));
    labels.push_back("input " + explainer.fault->input);
    if (explainer.fault->family->reaches_whole_subnet) labels.emplace_back("subnet");
    for (const std::string& label : labels) {
      std::vector<std::size_t>& known = by_label_[label];
      if (known.size() < kMostCauses) known.push_back(explainers_.size());
    }
    explainers_.push_back(std::move(explainer));
  }

 private:
  std::vector<std::string> labels_to_search(const Fault& victim, const Place& needs) const {
    std::vector<std::string> labels = needs.fabric_parts;
    labels.insert(labels.end(), {"subnet", "host "});
    if (victim.candidate.suspects.empty()) labels.push_back("input " + victim.input);
    for (const MachinePart& part : needs.machine_parts) {
      labels.push_back(part.host.empty() ? "input " + victim.input : "host " + host_key(part.host));
    }
    return labels;
  }

  bool touches(const Explainer& cause, const Fault& victim, const Place& needs) const {
    // The same symptom elsewhere is not a victim but a similar fault, for grouping.
    const bool is_alike = cause.fault->symptom == victim.symptom;
    if (cause.fault->family->reaches_whole_subnet && !is_alike) return true;
    const bool is_one_input = cause.fault->input == victim.input;
    const auto& labels = needs.fabric_parts;
    if (std::ranges::find_first_of(labels, cause.reach.fabric_parts) != labels.end()) return true;
    if (is_one_input && !victim.messages.empty() && victim.candidate.suspects.empty()) {
      // One failed request brings down its whole job, on every host.
      const bool is_in_a_job = cause.fault->is_failed_pair() || cause.fault->candidate.is_failed_request;
      if (has_no_place(needs) || (is_in_a_job && victim.candidate.is_failed_request)) return true;
    }
    if (is_alike && cause.fault->messages.empty()) return false;
    return share_machine_part(cause.reach, needs, is_one_input || has_one_host_);
  }

  std::vector<Explainer> explainers_;
  std::unordered_map<std::string, std::vector<std::size_t>> by_label_;
  bool has_one_host_ = false;
};

void sort_causes_first(std::vector<Fault>& faults) {
  const auto rank = [](const Fault& fault) {
    // Among equals, a reading of how things stand leads a message about how they stood.
    return std::tuple(fault.family->order, fault.is_over, -static_cast<int>(fault.severity),
                      -static_cast<int>(fault.confidence), !fault.messages.empty(), has_no_place(fault.place),
                      sort_key(fault.candidate.when), fault.messages.empty() ? 0 : fault.messages.front()->source.line);
  };
  std::vector<std::pair<decltype(rank(faults.front())), std::size_t>> order;
  order.reserve(faults.size());
  for (const Fault& fault : faults) order.emplace_back(rank(fault), order.size());
  std::ranges::sort(order);
  std::vector<Fault> sorted;
  sorted.reserve(faults.size());
  for (const auto& [key, index] : order) sorted.push_back(std::move(faults[index]));
  faults = std::move(sorted);
}

// For each fault, the index of the one at the head of its chain: its own, if nothing explains it.
std::vector<std::size_t> find_roots(const std::vector<Fault>& faults, const PlaceFinder& places) {
  CauseIndex causes(faults);
  std::vector<std::size_t> roots;
  for (const Fault& fault : faults) {
    const Candidate& candidate = fault.candidate;
    // A failed pair's suspects are guesses. What it is known to depend on is in `relies_on`.
    const Place needs =
        places.locate(fault.is_failed_pair() ? candidate.relies_on : joined(candidate.suspects, candidate.relies_on));
    const Explainer* cause = causes.find_cause(fault, needs);
    roots.push_back(cause != nullptr ? cause->root : roots.size());
    const bool blames_nothing = candidate.suspects.empty() || fault.is_failed_pair();
    Place reach = blames_nothing ? needs : places.reach_of(joined(candidate.suspects, candidate.impairs));
    causes.add({&fault, std::move(reach), roots.back()});
  }
  return roots;
}

// A fault is as grave as what it brought down, until it is seen to end. What a site has said of it outranks the
// messages that followed from it, but not a fault that was measured.
void settle_severity(Fault& fault) {
  fault.severity = std::min(fault.severity, fault.ceiling);
  bool has_lasting_victim = false;
  for (const Fault& victim : fault.victims) {
    if (fault.has_site_severity && !victim.messages.empty()) continue;
    fault.severity = std::max(fault.severity, std::min(victim.severity, victim.ceiling));
    has_lasting_victim |= victim.severity == Severity::Critical && victim.messages.empty();
  }
  if (fault.recovery != nullptr && !has_lasting_victim) fault.severity = std::min(fault.severity, Severity::Warning);
  if (fault.is_over) fault.severity = Severity::Info;
}

}  // namespace

std::vector<Fault> fold_victims(std::vector<Fault> faults, const PlaceFinder& places) {
  sort_causes_first(faults);
  const std::vector<std::size_t> roots = find_roots(faults, places);
  for (std::size_t index = 0; index < faults.size(); ++index) {
    if (roots[index] != index) faults[roots[index]].victims.push_back(std::move(faults[index]));
  }
  std::vector<Fault> unexplained;
  for (std::size_t index = 0; index < faults.size(); ++index) {
    if (roots[index] != index) continue;
    settle_severity(faults[index]);
    unexplained.push_back(std::move(faults[index]));
  }
  return unexplained;
}

}  // namespace ibwhy::diagnose
