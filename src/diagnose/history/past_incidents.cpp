#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/strings.hpp"
#include "diagnose/history/follow_up.hpp"
#include "diagnose/history/replaced_cables.hpp"
#include "diagnose/history/tally.hpp"
#include "diagnose/pipeline/repairs.hpp"

namespace ibwhy::diagnose {
namespace {

constexpr Sign kRecordedDrop{30, true};

std::string during(const TimeSpan& when) {
  if (when.first == when.last) return "by " + to_string(when.last);
  return fmt::format("between {} and {}", to_string(when.first), to_string(when.last));
}

bool is_in_window(const TimeSpan& when, const Context& context) {
  const Window& window = context.settings.window;
  return Window{.from = window.from}.holds(when.last) && Window{.until = window.until}.holds(when.first);
}

bool is_up_now(const Suspect& cable, const PlaceFinder& places) {
  return std::ranges::any_of(cable.ends, [&](const LinkEnd& end) {
    const join::Port* port = places.port_at(end);
    return port != nullptr && has_link(port->status);
  });
}

const char* symptom_for(const PartEvent& event) {
  if (event.part.type == SuspectType::Switch) return "switch_links_bounced";
  if (event.part.type == SuspectType::Host) return "host_links_bounced";
  return event.kind == Happening::Drops ? "link_bounced" : "host_link_bounced";
}

Candidate past_drop(const PartEvent& event) {
  const std::string times = event.count == 0 ? "" : " " + counted(event.count, "time");
  const std::string what = event.part.type == SuspectType::Link ? "" : "the links of ";
  return {.symptom = symptom_for(event),
          .suspects = {event.part},
          .facts = {{fmt::format("{}{} went down{} {}", what, describe(event.part), times, during(event.when)),
                     kHistorySource}},
          .when = event.when,
          .count = std::max<std::uint64_t>(event.count, 1),
          .aspect = Aspect::Counters,
          .has_ended = true,
          .is_remembered = true,
          .sign = kRecordedDrop};
}

void recall_drops(const Context& context, const PlaceFinder& places, Results& results) {
  const Present present(results.candidates, context.catalog);
  for (const PartEvent& event : context.history.events) {
    if (event.kind != Happening::Drops && event.kind != Happening::Restarts) continue;
    if (!is_in_window(event.when, context)) continue;
    // Hosts are restarted on purpose, so that is of interest only beside a failure.
    const bool is_of_a_host = is_restart_of_a_host(event);
    if (is_of_a_host && context.cluster.observations().empty()) continue;
    Candidate candidate = past_drop(event);
    candidate.needs_victims = is_of_a_host;
    candidate.is_bygone = is_of_a_host || is_long_ago(event.when.last, context) || present.accuses_part_of(candidate) ||
                          (event.kind == Happening::Drops && !is_up_now(event.part, places));
    results.add(std::move(candidate));
  }
}

// The spells of a cable that was down are among its drops.
bool has_incidents(const FaultRecord& record, const knowledge::Symptom& symptom, const Context& context) {
  if (record.is_explained || record.suspects.empty() || symptom.is_normal_while_off) return false;
  if (record.details.has(kReplacedDetail)) return false;
  const knowledge::Family* family = context.catalog.find_family(symptom.family);
  return family != nullptr &&
         (family->effect != knowledge::Effect::PortDown || record.suspects.front().type != SuspectType::Link);
}

Candidate past_spell(const FaultRecord& record, const TimeSpan& spell, const knowledge::Symptom& symptom) {
  Candidate candidate = candidate_of(record);
  if (!symptom.lingers_as.empty()) candidate.symptom = symptom.lingers_as;
  const std::string seen = spell.first == spell.last ? "at " + to_string(spell.first) : during(spell);
  candidate.facts = {
      {fmt::format("{} showed {} {}", describe(record.suspects.front()), symptom.finding, seen), kHistorySource}};
  candidate.severity = Severity::Info;
  candidate.seen.reset();
  candidate.when = spell;
  candidate.has_ended = true;
  candidate.is_bygone = true;
  return candidate;
}

}  // namespace

void recall_incidents(Ledger& ledger, const Context& context, const PlaceFinder& places, Results& results) {
  recall_drops(context, places, results);
  for (const FaultRecord& record : ledger.records()) {
    const knowledge::Symptom& symptom = ledger.symptom_of(record);
    if (record.spells.empty() || !has_incidents(record, symptom, context)) continue;
    const std::size_t over = record.spells.size() - (record.mended ? 0 : 1);
    for (const TimeSpan& spell : std::span(record.spells).first(over)) {
      if (is_in_window(spell, context)) results.add(past_spell(record, spell, symptom));
    }
  }
}

}  // namespace ibwhy::diagnose
