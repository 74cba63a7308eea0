#include "diagnose/pipeline/fault.hpp"

#include <algorithm>
#include <map>

#include "diagnose/circumstances.hpp"
#include "diagnose/incident.hpp"
#include "diagnose/jobs/job_logs.hpp"
#include "diagnose/messages.hpp"
#include "diagnose/pipeline/time_index.hpp"
#include "diagnose/signal/why_down.hpp"

namespace ibwhy::diagnose {
namespace {

std::string input_of(const Candidate& candidate) {
  if (candidate.observation != nullptr) return candidate.observation->source.name;
  if (candidate.facts.empty()) return {};
  return std::string(without_line(candidate.facts.front().source));
}

// A rule that has measured a port knows its layer. The catalog chooses variants and steps by it.
void note_layer(Candidate& candidate, const join::Cluster& cluster) {
  if (candidate.aspect.value_or(Aspect::Messages) != Aspect::Messages) return;
  const LinkLayer layer = cluster.layers().of(candidate.details, input_of(candidate));
  if (layer != LinkLayer::Unknown)
    candidate.details.set("layer", std::string(layer == LinkLayer::Ethernet ? "ethernet" : "infiniband"));
}

// The circumstances may lead to another variant than the message alone did, so the choice starts afresh.
const knowledge::Symptom* symptom_of(const Candidate& candidate, const knowledge::Catalog& catalog) {
  const Observation* message = candidate.observation;
  const knowledge::Symptom* alone = message != nullptr ? catalog.refine(message->symptom, message->fields) : nullptr;
  const bool is_as_logged = alone != nullptr && alone->id == candidate.symptom;
  return catalog.refine(is_as_logged ? message->symptom : candidate.symptom, candidate.details);
}

// All functions of a card report the same fault.
std::string sameness_key(const Fault& fault) {
  std::string key =
      fault.symptom->id + " " + connection_of(fault.candidate.details) + fault.candidate.details.text("guessed");
  for (Suspect suspect : fault.candidate.suspects) {
    if (fault.symptom->blames == knowledge::Blames::Adapter) suspect.pci = std::string(pci_card(suspect.pci));
    key += " " + part_key(suspect);
  }
  // A message may name its part without saying what kind of part that is.
  if (!fault.candidate.suspects.empty()) return key;
  return key + " " + fault.candidate.details.text("part") + " " + job_id_in(fault.input);
}

// In a busy cluster, a message that names no part never pauses for hours. Each writer then has incidents of its own.
std::vector<std::vector<Fault>> incidents_of(std::vector<Fault> repeats) {
  const auto when_of = [](const Fault& fault) { return fault.candidate.when; };
  std::vector<std::vector<Fault>> incidents;
  for (std::vector<Fault>& chain : split_into_incidents(std::move(repeats), when_of)) {
    if (!chain.front().candidate.suspects.empty() || !is_scattered(chain)) {
      incidents.push_back(std::move(chain));
      continue;
    }
    std::map<std::pair<std::string, std::string>, std::vector<Fault>> by_writer;
    for (Fault& fault : chain)
      by_writer[{fault.input, fault.candidate.details.text("host")}].push_back(std::move(fault));
    for (auto& [writer, own] : by_writer)
      std::ranges::move(split_into_incidents(std::move(own), when_of), std::back_inserter(incidents));
  }
  return incidents;
}

std::vector<Fault> merge_repeats(std::vector<Fault> faults) {
  std::vector<Fault> merged;
  std::map<std::string, std::vector<Fault>> logged;
  for (Fault& fault : faults) {
    const bool is_message = !fault.messages.empty() && !fault.is_failed_pair();
    (is_message ? logged[sameness_key(fault)] : merged).push_back(std::move(fault));
  }
  for (auto& [key, repeats] : logged) {
    for (auto& incident : incidents_of(std::move(repeats))) {
      merged.push_back(std::move(incident.front()));
      for (std::size_t index = 1; index < incident.size(); ++index) merged.back().absorb(std::move(incident[index]));
    }
  }
  return merged;
}

// A logged cable may lead to an adapter that no reading shows.
Place place_of(const Fault& fault, const PlaceFinder& places) {
  const Candidate& candidate = fault.candidate;
  Place place = places.locate(candidate.suspects);
  const bool is_logged_cable =
      !fault.messages.empty() && candidate.suspects.size() == 1 && candidate.suspects.front().type == SuspectType::Link;
  if (is_logged_cable && place.machine_parts.empty())
    place.machine_parts = places.locate(candidate.impairs).machine_parts;
  return place;
}

std::string host_of(const Fault& fault) {
  return fault.place.machine_parts.empty() ? "" : host_key(fault.place.machine_parts.front().host);
}

bool are_companions(const Fault& fault, const Fault& other) {
  if (&fault == &other || !are_close(fault.candidate.when, other.candidate.when)) return false;
  if (fault.candidate.suspects.empty() || other.candidate.suspects.empty()) return fault.input == other.input;
  const auto& labels = other.place.fabric_parts;
  return std::ranges::find_first_of(fault.place.fabric_parts, labels) != fault.place.fabric_parts.end() ||
         share_machine_part(fault.place, other.place, fault.input == other.input);
}

// Each rank of a job prints a trace as it ends.
bool stands_shortly_after(const Fault& fault, const Fault& other) {
  constexpr std::uint64_t kMostLines = 2000;
  if (fault.messages.empty() || other.messages.empty() || fault.input != other.input) return false;
  const std::uint64_t line = fault.messages.front()->source.line;
  const std::uint64_t earlier = other.messages.front()->source.line;
  return earlier <= line && line - earlier <= kMostLines;
}

using FaultsByHost = TimeIndex<const Fault*>;

bool applies(const knowledge::Escalation& escalation, const Fault& fault, FaultsByHost& by_host) {
  if (fault.candidate.count < escalation.repeats) return false;
  const auto is_companion = [&](const Fault* other) {
    const auto is_named = [&](const std::string& name) {
      return name == other->symptom->id || name == other->symptom->family;
    };
    return std::ranges::any_of(escalation.with, is_named) && are_companions(fault, *other) &&
           (!escalation.only_after || stands_shortly_after(fault, *other));
  };
  // Under "*" stand faults of every host, for those that name none.
  const std::string host = host_of(fault);
  return escalation.with.empty() ||
         std::ranges::any_of(by_host.near(host.empty() ? "*" : host, fault.candidate.when), is_companion) ||
         std::ranges::any_of(by_host.near("", fault.candidate.when), is_companion);
}

void escalate(std::vector<Fault>& faults, const knowledge::Catalog& catalog) {
  FaultsByHost by_host;
  for (const Fault& fault : faults) {
    for (const std::string& host : {host_of(fault), std::string("*")})
      by_host.add(host, &fault, fault.candidate.when, {kIncidentGapSeconds, kIncidentGapSeconds});
  }
  // Decided for all before any changes, so that their order does not matter.
  std::vector<std::pair<Fault*, const knowledge::Symptom*>> changes;
  for (Fault& fault : faults) {
    const auto& escalations = fault.symptom->escalations;
    const auto chosen =
        std::ranges::find_if(escalations, [&](const auto& one) { return applies(one, fault, by_host); });
    if (chosen != escalations.end()) changes.emplace_back(&fault, catalog.refine(chosen->use, fault.candidate.details));
  }
  for (const auto& [fault, symptom] : changes) {
    if (symptom != nullptr) fault->adopt(*symptom, catalog);
  }
}

}  // namespace

void Fault::adopt(const knowledge::Symptom& entry, const knowledge::Catalog& catalog) {
  symptom = &entry;
  family = catalog.find_family(entry.family);
  takes_port_down = family != nullptr && std::ranges::any_of(family->explains, [&](const std::string& id) {
                      return catalog.find_family(id)->effect == knowledge::Effect::PortDown;
                    });
  severity = own_severity(candidate, entry);
  confidence = candidate.confidence.value_or(entry.confidence);
}

void Fault::adopt_if_it_is_reported(const std::string& id, const knowledge::Catalog& catalog) {
  const knowledge::Symptom* entry = catalog.refine(id, candidate.details);
  if (entry != nullptr && !entry->finding.empty() && catalog.find_family(entry->family) != nullptr)
    adopt(*entry, catalog);
}

void Fault::absorb(Fault&& repeat) {
  candidate.count += repeat.candidate.count;
  candidate.is_failed_request |= repeat.candidate.is_failed_request;
  widen(candidate.when, repeat.candidate.when);
  std::ranges::copy(repeat.candidate.spells, std::back_inserter(candidate.spells));
  for (const auto& [name, value] : repeat.candidate.details.all()) {
    if (!candidate.details.has(name)) candidate.details.set(name, value);
  }
  std::ranges::move(repeat.candidate.facts, std::back_inserter(candidate.facts));
  messages.insert(messages.end(), repeat.messages.begin(), repeat.messages.end());
}

bool is_scattered(const std::vector<Fault>& faults) {
  std::optional<TimeSpan> starts;
  for (const Fault& fault : faults) widen(starts, start_of(fault.candidate.when));
  return faults.size() > kFewIncidents && length_of(starts) > kIncidentGapSeconds &&
         starts->first.clock != Clock::Uptime;
}

bool share_machine_part(const Place& one, const Place& other, bool is_one_input) {
  for (const MachinePart& left : one.machine_parts) {
    for (const MachinePart& right : other.machine_parts) {
      const bool lacks_a_name =
          (left.host.empty() || right.host.empty()) && (left.host_file.empty() || right.host_file.empty());
      const bool is_one_host = left.machine_key() == right.machine_key() || (lacks_a_name && is_one_input);
      if (is_one_host && may_coincide(left, right)) return true;
    }
  }
  return false;
}

std::vector<Fault> gather_faults(std::vector<Candidate> candidates, const Context& context, const PlaceFinder& places) {
  std::vector<Fault> faults;
  if (candidates.empty()) return faults;
  faults.reserve(candidates.size());
  const Circumstances circumstances(context);
  for (Candidate& candidate : candidates) {
    note_layer(candidate, context.cluster);
    circumstances.fill_in(candidate, input_of(candidate));
    const knowledge::Symptom* symptom = symptom_of(candidate, context.catalog);
    if (symptom == nullptr) throw std::logic_error("the catalog has no symptom " + candidate.symptom);
    note_why_down(candidate, *symptom, context, places);
    Fault& fault = faults.emplace_back(Fault{.candidate = std::move(candidate)});
    fault.input = input_of(fault.candidate);
    if (fault.candidate.observation != nullptr) fault.messages.push_back(fault.candidate.observation);
    fault.adopt(*symptom, context.catalog);
  }
  candidates = {};
  faults = merge_repeats(std::move(faults));
  for (Fault& fault : faults) fault.place = place_of(fault, places);
  escalate(faults, context.catalog);
  std::erase_if(faults, [](const Fault& fault) { return fault.symptom->finding.empty() || fault.family == nullptr; });
  return faults;
}

}  // namespace ibwhy::diagnose
