// The last steps: acknowledgements, one finding for similar faults, and ranking.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/vectors.hpp"
#include "diagnose/advice/adviser.hpp"
#include "diagnose/advice/story.hpp"
#include "diagnose/pipeline/fault.hpp"
#include "diagnose/pipeline/faulty_parts.hpp"
#include "diagnose/recurrence/charges.hpp"
#include "diagnose/recurrence/offenders.hpp"
#include "diagnose/recurrence/one_offs.hpp"
#include "diagnose/recurrence/use.hpp"
#include "diagnose/recurrence/voice.hpp"
#include "diagnose/signal/why_down.hpp"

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

// All but its wording and its steps.
Finding finding_for(const std::vector<Fault>& group, const Adviser& adviser) {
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
                  .acknowledged = first.acknowledged};
  note_open_parts(group, finding);
  for (const Fault& fault : group) {
    finding.severity = std::max(finding.severity, fault.severity);
    widen(finding.when, fault.candidate.when);
  }
  return finding;
}

using Likeness = std::tuple<std::string, bool, Confidence, std::string, std::string, std::size_t>;

std::map<Likeness, std::vector<Fault>> sort_by_likeness(std::vector<Fault> faults) {
  std::map<Likeness, std::vector<Fault>> alike;
  std::size_t serial = 0;
  for (Fault& fault : faults) {
    const bool is_alarm = fault.severity != Severity::Info;
    const std::size_t own = fault.symptom->stands_alone && is_alarm ? ++serial : 0;
    // The cables of one host stay together.
    const Fields& details = fault.candidate.details;
    const std::string why_down = details.has("part_of") ? "" : details.text(kWhyDownDetail);
    alike[{fault.symptom->id, is_alarm, fault.confidence, fault.acknowledged, why_down, own}].push_back(
        std::move(fault));
  }
  return alike;
}

// In the report's order. Only what a reading shows to be critical now comes before an offender.
enum class Tier : std::uint8_t { CriticalNow, Offender, Alarm, Past, Note };

// The lowest comes first in the report.
using Rank = std::tuple<Tier, int, bool, int, int, bool>;

Rank rank_of(Tier tier, const Finding& finding, const Fault& first) {
  const bool is_leftover = first.is_failed_pair() && !first.candidate.is_located;  // no part accounts for it
  return {finding.is_alarm() ? tier : Tier::Note, -static_cast<int>(finding.severity),
          first.candidate.is_carried_over,        first.family->order,
          -static_cast<int>(finding.confidence),  is_leftover};
}

// Acknowledging one of its keys covers its past, but not another fault that is still open.
void acknowledge_together(std::vector<Fault>& faults, const Hindsight& hindsight) {
  Fault& voice = faults.front();
  const auto known = std::ranges::find_if(faults, [](const Fault& fault) { return !fault.acknowledged.empty(); });
  if (known == faults.end()) return;
  if (voice.acknowledged.empty() && !hindsight.is_past(voice)) return;
  voice.acknowledged = known->acknowledged;
  voice.severity = Severity::Info;
}

bool holds_a_memory(const Fault& fault) {
  return fault.candidate.is_remembered || std::ranges::any_of(fault.victims, holds_a_memory);
}

class FindingWriter {
 public:
  FindingWriter(const Context& context, const PlaceFinder& places, LostJobs& jobs, bool has_offender)
      : context_(context),
        places_(places),
        jobs_(jobs),
        adviser_(context, places),
        hindsight_(context, jobs, has_offender),
        has_offender_(has_offender) {}

  // Each of these two marks the faults that its finding stands for in `is_told`.
  void add_offender(const PartRecord& record, const std::vector<Fault>& all, std::vector<bool>& is_told) {
    std::vector<Fault> own;
    for (const std::size_t index : record.faults) {
      if (!can_speak_for(all[record.faults.front()], all[index], hindsight_)) continue;
      own.push_back(all[index]);
      is_told[index] = true;
    }
    add_repeats(record, std::move(own));
  }

  void add_part_group(const PartGroup& group, const std::vector<Fault>& all, std::vector<bool>& is_told) {
    std::vector<Fault> own;
    for (const std::size_t index : group.faults) {
      const Fault& fault = all[index];
      const bool is_silenced = !fault.acknowledged.empty() || fault.ceiling == Severity::Info;
      const bool is_open = fault.severity != Severity::Info && !hindsight_.is_past(fault);
      if (is_told[index] || is_silenced || is_open) continue;
      own.push_back(fault);
      own.back().severity = fault.has_site_severity ? fault.ceiling : Severity::Warning;
      is_told[index] = true;
    }
    if (own.empty()) return;
    Finding finding = finding_for(own, adviser_);
    finding.confidence = Confidence::Possible;
    finding.timeline.clear();
    adviser_.advise_on_group(own, group, finding);
    const Rank rank = rank_of(Tier::Alarm, finding, own.front());
    ranked_.emplace_back(rank, std::move(finding));
  }

  void add_the_rest(std::vector<Fault> faults) {
    for (std::vector<Fault>& past : hindsight_.take_past(faults)) add_past(std::move(past));
    for (Fault& fault : faults) hindsight_.close_if_outlived(fault);
    for (auto& [likeness, alike] : sort_by_likeness(std::move(faults))) {
      for (const std::vector<Fault>& group : hindsight_.join_if_many(split_unrelated(std::move(alike))))
        add_group(group);
    }
  }

  std::vector<Finding> take() {
    std::ranges::stable_sort(ranked_, {}, &std::pair<Rank, Finding>::first);
    std::vector<Finding> findings;
    findings.reserve(ranked_.size());
    for (auto& [rank, finding] : ranked_) findings.push_back(std::move(finding));
    return findings;
  }

 private:
  // The first of `faults` speaks for all.
  void add_repeats(const PartRecord& record, std::vector<Fault> faults) {
    const Offender& offender = record.offender;
    let_first_speak(faults, record, hindsight_, context_, places_);
    acknowledge_together(faults, hindsight_);
    const std::vector<Fault> voice{faults.front()};
    Finding finding = finding_for(voice, adviser_);
    finding.keys = keys_of(faults);
    finding.evidence = evidence_of_repeats(faults);
    finding.explains = victims_of(faults);
    finding.timeline = timeline_of(offender);
    finding.incidents = offender.incidents.size();
    finding.jobs = offender.jobs;
    widen(finding.when, offender.span());
    const bool can_be_forgotten = voice.front().keeps_failing && std::ranges::any_of(faults, holds_a_memory);
    for (FaultyPart& part : finding.parts) part.rests_on_history |= can_be_forgotten;
    adviser_.advise(voice, finding);
    if (voice.front().keeps_failing) adviser_.advise_on_repeats(voice.front(), offender, finding);
    const bool is_critical_now = finding.severity == Severity::Critical && is_present(voice.front());
    const Tier tier = is_critical_now ? Tier::CriticalNow : Tier::Offender;
    // Offenders keep the order of their records.
    const Rank rank{finding.is_alarm() ? tier : Tier::Note, -static_cast<int>(Severity::Critical), false, 0, 0, false};
    ranked_.emplace_back(rank, std::move(finding));
  }

  void add_group(const std::vector<Fault>& group) {
    Finding finding = finding_for(group, adviser_);
    adviser_.advise(group, finding);
    const bool is_critical_now = finding.severity == Severity::Critical && is_present(group.front());
    const Rank rank =
        rank_of(has_offender_ && is_critical_now ? Tier::CriticalNow : Tier::Alarm, finding, group.front());
    ranked_.emplace_back(rank, std::move(finding));
  }

  void add_past(std::vector<Fault> group) {
    std::vector<std::string> jobs;
    std::set<std::string> named;
    std::optional<TimeSpan> job_ends;
    for (Fault& fault : group) {
      for (const LostJob& lost : jobs_.of(fault)) {
        if (named.insert(lost.name).second) jobs.push_back(lost.name);
        if (!fault.candidate.when) widen(job_ends, lost.when);
      }
      if (!fault.has_site_severity) fault.severity = Severity::Warning;
      if (!fault.is_failed_pair()) continue;
      fault.candidate.suspects = faulty_parts(fault);
      fault.place = places_.locate(fault.candidate.suspects);
    }
    Finding finding = finding_for(group, adviser_);
    finding.confidence = std::ranges::min_element(group, {}, &Fault::confidence)->confidence;
    finding.timeline.clear();
    finding.jobs = std::move(jobs);
    widen(finding.when, job_ends);
    adviser_.advise_on_past(group, count_separate_incidents(group), finding);
    const Rank rank = rank_of(Tier::Past, finding, group.front());
    ranked_.emplace_back(rank, std::move(finding));
  }

  const Context& context_;
  const PlaceFinder& places_;
  LostJobs& jobs_;
  Adviser adviser_;
  Hindsight hindsight_;
  bool has_offender_;
  std::vector<std::pair<Rank, Finding>> ranked_;
};

}  // namespace

void add_findings(std::vector<Fault> faults, const Context& context, const PlaceFinder& places, Report& report) {
  LostJobs jobs(context);
  auto [records, groups] = recurrence_in(faults, jobs, context, places);
  weigh_by_use(records, faults, context);
  for (Fault& fault : faults) fault.acknowledged = acknowledge(fault, context);
  const bool has_offender = !records.empty() && records.front().offender.stands_out;
  FindingWriter writer(context, places, jobs, has_offender);
  std::vector<bool> is_told(faults.size());
  std::vector<bool> is_counted(faults.size());
  for (PartRecord& record : records) {
    if (record.offender.stands_out) writer.add_offender(record, faults, is_told);
    for (const std::size_t index : record.faults) is_counted[index] = true;
    report.offenders.push_back(std::move(record.offender));
  }
  for (const PartGroup& group : groups) writer.add_part_group(group, faults, is_told);
  for (std::size_t index = 0; index < faults.size(); ++index) {
    const bool is_worth_a_note = has_offender && is_counted[index] && faults[index].recovery != nullptr;
    if (faults[index].symptom->needs_repeats && !is_worth_a_note) is_told[index] = true;
  }
  remove_marked(is_told, faults);
  std::erase_if(faults, [](const Fault& fault) { return fault.candidate.is_bygone && fault.victims.empty(); });
  writer.add_the_rest(std::move(faults));
  report.findings = writer.take();
}

}  // namespace ibwhy::diagnose
