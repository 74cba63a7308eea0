// The last steps: acknowledgements, one finding for similar faults, and ranking.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "diagnose/advice/adviser.hpp"
#include "diagnose/advice/story.hpp"
#include "diagnose/incident.hpp"
#include "diagnose/pipeline/fault.hpp"
#include "diagnose/pipeline/faulty_parts.hpp"

namespace ibwhy::diagnose {
namespace {

constexpr std::size_t kLongestShortlist = 12;

const Acknowledgement* acknowledgement_of(const Fault& fault, const Suspect& part, const Context& context) {
  std::vector<std::string> keys{key_of(fault, part_key(part))};
  for (const LinkEnd& end : part.ends) keys.push_back(key_of(fault, part_key(end)));
  for (const Acknowledgement& entry : context.settings.acknowledgements) {
    if (std::ranges::count(keys, entry.key) > 0) return &entry;
  }
  return nullptr;
}

// Returns the note for a fault all of whose parts are acknowledged, and lowers it to `info`.
std::string acknowledge(Fault& fault, const Context& context) {
  if (context.settings.acknowledgements.empty()) return {};
  std::vector<Suspect> parts = faulty_parts(fault);
  if (parts.empty()) parts.emplace_back();
  std::string note;
  for (const Suspect& part : parts) {
    const Acknowledgement* entry = acknowledgement_of(fault, part, context);
    if (entry == nullptr) return {};
    if (seconds_between(context.time, entry->expires).value_or(0) < 0) {
      fault.candidate.facts.push_back(
          {fmt::format("its acknowledgement expired on {}", to_string(entry->expires)), ""});
      return {};
    }
    note = fmt::format("{} (until {})", entry->reason, to_string(entry->expires));
  }
  fault.severity = Severity::Info;
  return note;
}

// In order of first mention; but the shortlists of failed pairs are merged by their odds, and then by vote.
std::vector<Suspect> suspects_of(const std::vector<Fault>& group) {
  using Standing = std::tuple<double, int, std::size_t>;  // minus the odds, minus the votes, and the first mention
  const bool is_shortlist = group.front().is_failed_pair() && group.front().confidence == Confidence::Possible;
  std::map<Suspect, Standing> standing;
  for (const Fault& fault : group) {
    const Candidate& candidate = fault.candidate;
    for (std::size_t index = 0; index < candidate.suspects.size(); ++index) {
      auto& [odds, votes, first] = standing.try_emplace(candidate.suspects[index], 0, 0, standing.size()).first->second;
      if (index < candidate.odds.size()) odds = std::min(odds, -candidate.odds[index]);
      if (is_shortlist) --votes;
    }
  }
  std::vector<std::pair<Standing, const Suspect*>> order;
  for (const auto& [suspect, rank] : standing) {
    if (!part_key(suspect).empty()) order.emplace_back(rank, &suspect);
  }
  std::ranges::sort(order);
  if (is_shortlist && order.size() > kLongestShortlist) order.resize(kLongestShortlist);
  std::vector<Suspect> suspects;
  suspects.reserve(order.size());
  for (const auto& [rank, suspect] : order) suspects.push_back(*suspect);
  return suspects;
}

std::vector<std::string> keys_of(const std::vector<Fault>& group) {
  std::set<std::string> keys;
  for (const Fault& fault : group) {
    if (fault.candidate.suspects.empty()) keys.insert(key_of(fault, ""));
    for (const Suspect& part : faulty_parts(fault)) keys.insert(key_of(fault, part_key(part)));
  }
  return {keys.begin(), keys.end()};
}

Finding finding_for(const std::vector<Fault>& group, const std::string& acknowledged, const Adviser& adviser) {
  const Fault& first = group.front();
  Finding finding{.id = first.symptom->finding,
                  .keys = keys_of(group),
                  .confidence = first.confidence,
                  .causes = adviser.causes_of(group),
                  .suspects = suspects_of(group),
                  .evidence = evidence_of(group),
                  .explains = victims_of(group),
                  .hosts = hosts_of(group),
                  .timeline = timeline_of(group),
                  .acknowledged = acknowledged};
  note_open_parts(group, finding);
  for (const Fault& fault : group) {
    finding.severity = std::max(finding.severity, fault.severity);
    widen(finding.when, fault.candidate.when);
  }
  adviser.advise(group, finding);
  return finding;
}

using Likeness = std::tuple<std::string, bool, Confidence, std::string, std::size_t>;

std::map<Likeness, std::vector<Fault>> sort_by_likeness(std::vector<Fault> faults, const Context& context) {
  std::map<Likeness, std::vector<Fault>> alike;
  std::size_t serial = 0;
  for (Fault& fault : faults) {
    const std::string note = acknowledge(fault, context);
    const bool is_alarm = fault.severity != Severity::Info;
    const std::size_t own = fault.symptom->stands_alone && is_alarm ? ++serial : 0;
    alike[{fault.symptom->id, is_alarm, fault.confidence, note, own}].push_back(std::move(fault));
  }
  return alike;
}

// The lowest comes first in the report.
using Rank = std::tuple<int, bool, int, int, bool>;

Rank rank_of(const Finding& finding, const Fault& first) {
  const bool is_leftover = first.is_failed_pair() && !first.candidate.is_located;  // no part accounts for it
  return {-static_cast<int>(finding.severity), first.candidate.is_carried_over, first.family->order,
          -static_cast<int>(finding.confidence), is_leftover};
}

}  // namespace

std::vector<Finding> to_findings(std::vector<Fault> faults, const Context& context, const PlaceFinder& places) {
  const Adviser adviser(context, places);
  std::vector<std::pair<Rank, Finding>> ranked;
  for (auto& [likeness, alike] : sort_by_likeness(std::move(faults), context)) {
    // Notes are not worth a finding for each incident, and uptimes of different hosts say nothing of each other.
    const auto when_of = [](const Fault& fault) {
      const std::optional<TimeSpan>& when = fault.candidate.when;
      const bool is_foreign_uptime = when && when->first.clock == Clock::Uptime && fault.candidate.details.has("host");
      return fault.severity == Severity::Info || is_foreign_uptime ? std::nullopt : when;
    };
    for (const std::vector<Fault>& group : split_into_incidents(std::move(alike), when_of)) {
      Finding finding = finding_for(group, std::get<3>(likeness), adviser);
      const Rank rank = rank_of(finding, group.front());
      ranked.emplace_back(rank, std::move(finding));
    }
  }
  std::ranges::stable_sort(ranked, {}, &std::pair<Rank, Finding>::first);
  std::vector<Finding> findings;
  findings.reserve(ranked.size());
  for (auto& [rank, finding] : ranked) findings.push_back(std::move(finding));
  return findings;
}

}  // namespace ibwhy::diagnose
