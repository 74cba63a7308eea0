// Hosts whose jobs fail more often than their use explains.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/strings.hpp"
#include "diagnose/rule.hpp"
#include "diagnose/rules/scheduler/job_odds.hpp"
#include "diagnose/suspects.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::diagnose {
namespace {

// The chances that any of the hosts of a sound cluster does so badly.
constexpr double kPossibleChance = 1e-2;
constexpr double kLikelyChance = 1e-4;
constexpr double kRivalRatio = 100;     // a companion whose record is within this factor may be the one instead
constexpr double kMendedChance = 1e-3;  // of its run of sound jobs, if it were as bad as before
constexpr std::size_t kMostJobsShown = 5;

struct Accused {
  std::vector<std::string> keys;  // the worst first, and then those that it cannot be told from
  ExcessLosses excess;
};

// Allows for the number of hosts and of tests.
double chance_of(const ExcessLosses& excess, const JobLedger& ledger) {
  return std::exp(-excess.surprise) * static_cast<double>(ledger.hosts().size() * kLosses.size());
}

// The hosts that ran most of these failed jobs too, and whose record is nearly as bad.
std::vector<std::string> rivals_of(const Accused& accused, const std::map<std::string, ExcessLosses>& others,
                                   const JobLedger& ledger) {
  const std::vector<std::uint32_t>& failures = accused.excess.failures;
  std::vector<std::pair<double, std::string>> rivals;
  for (const auto& [key, excess] : others) {
    if (excess.surprise < accused.excess.surprise - std::log(kRivalRatio)) continue;
    const std::vector<std::uint32_t>& own = ledger.hosts().at(key).jobs;
    const auto shared = std::ranges::count_if(failures, [&](auto job) { return std::ranges::binary_search(own, job); });
    if (2 * shared > std::ssize(failures)) rivals.emplace_back(-excess.surprise, key);
  }
  std::ranges::sort(rivals);
  std::vector<std::string> keys(rivals.size());
  std::ranges::transform(rivals, keys.begin(), &decltype(rivals)::value_type::second);
  return keys;
}

// Names the worst host, and then judges the others by the jobs that they did not share with it.
std::vector<Accused> accuse_in_turn(const JobLedger& ledger) {
  JobOdds odds(ledger);
  std::map<std::string, ExcessLosses> open;
  for (const auto& [key, host] : ledger.hosts()) {
    ExcessLosses excess = odds.excess_of(key);
    if (excess.surprise > 0 && chance_of(excess, ledger) < kPossibleChance * kRivalRatio) open[key] = std::move(excess);
  }
  std::vector<Accused> all;
  while (!open.empty()) {
    const auto worst = std::ranges::max_element(open, {}, [](const auto& entry) { return entry.second.surprise; });
    if (chance_of(worst->second, ledger) >= kPossibleChance) break;
    Accused& accused = all.emplace_back(Accused{{worst->first}, std::move(worst->second)});
    open.erase(worst);
    const std::vector<std::string> rivals = rivals_of(accused, open, ledger);
    odds.set_aside(accused.keys.front());
    for (auto& [key, excess] : open) excess = odds.excess_of(key);
    // One that stands out without those jobs has a fault of its own.
    for (const std::string& key : rivals) {
      if (chance_of(open.at(key), ledger) >= kPossibleChance) accused.keys.push_back(key);
    }
    std::erase_if(open, [](const auto& entry) { return entry.second.surprise == 0; });
  }
  return all;
}

Fact usage_fact(const std::string& key, const JobLedger& ledger) {
  const JobLedger::Host& host = ledger.hosts().at(key);
  const Usage usage = *ledger.usage_of(key);
  return {fmt::format("{} of the {} that ran on {} failed, where {:.1f} would have at the rate of such jobs elsewhere",
                      with_commas(usage.failed), counted(usage.jobs, "job"), host.name, usage.expected),
          ledger.jobs()[host.jobs.front()].record->source.name};
}

Fact job_fact(const JobLedger::Job& job) {
  const JobRecord& record = *job.record;
  return {fmt::format("job {} on {} {}{}", record.id, counted(job.size, "host"),
                      record.outcome == JobOutcome::NodeFailed ? "lost a node" : "failed",
                      record.end ? " at " + to_string(*record.end) : ""),
          to_string(record.source)};
}

// The jobs that it has run since its last failure, if those are too many for it to be as bad as it was.
std::size_t sound_run_of(const Accused& accused, const JobLedger& ledger) {
  const std::vector<std::uint32_t>& jobs = ledger.hosts().at(accused.keys.front()).jobs;
  const auto after = std::ranges::upper_bound(jobs, accused.excess.failures.back());
  const auto has_completed = [&](std::uint32_t job) { return !ledger.jobs()[job].has_failed(); };
  const auto sound = std::count_if(after, jobs.end(), has_completed);
  const double rate =
      static_cast<double>(accused.excess.failures.size()) / static_cast<double>(after - jobs.begin() + 1);
  return std::pow(1 - rate, static_cast<double>(sound)) < kMendedChance ? static_cast<std::size_t>(sound) : 0;
}

// Half of the evidence is no ground for being sure, and neither are the programs of one owner.
bool is_convincing(const Accused& accused, const JobLedger& ledger, const Evidence& evidence) {
  std::set<std::string_view> owners;
  bool is_dated = true;
  for (const std::uint32_t job : accused.excess.failures) {
    owners.insert(ledger.jobs()[job].record->owner);
    is_dated &= ledger.jobs()[job].record->end.has_value();
  }
  return accused.keys.size() == 1 && chance_of(accused.excess, ledger) < kLikelyChance && is_dated &&
         (accused.excess.loss == Loss::OfANode || owners.size() > 2) &&
         std::ranges::count(evidence.gaps, GapKind::JobRowsUnreadable, &Gap::kind) == 0;
}

Candidate candidate_for(const Accused& accused, const JobLedger& ledger, const Evidence& evidence) {
  const std::vector<std::uint32_t>& failures = accused.excess.failures;
  const std::string& first = accused.keys.front();
  const Usage usage = *ledger.usage_of(first);
  Candidate candidate{.symptom = accused.keys.size() == 1 ? "host_fails_jobs" : "one_of_hosts_fails_jobs",
                      .details = {{"failed", std::uint64_t{usage.failed}},
                                  {"jobs", std::uint64_t{usage.jobs}},
                                  {"suspects", std::uint64_t{accused.keys.size()}}},
                      .count = failures.size(),
                      .is_from_accounts = true};
  if (is_convincing(accused, ledger, evidence)) candidate.confidence = Confidence::Likely;
  for (const std::string& key : accused.keys) {
    candidate.suspects.push_back(host_suspect(ledger.hosts().at(key).name));
    if (candidate.facts.size() < kMostJobsShown) candidate.facts.push_back(usage_fact(key, ledger));
  }
  candidate.facts.push_back(
      {fmt::format("{} separate {}, which is too many for chance among {}", with_commas(failures.size()),
                   accused.excess.loss == Loss::OfANode ? "node failures" : "failures",
                   counted(ledger.hosts().size(), "host")),
       ""});
  if (const std::size_t sound = sound_run_of(accused, ledger); sound > 0) {
    candidate.symptom = "host_failed_jobs_before";
    candidate.facts.push_back({fmt::format("{} have completed on it since", counted(sound, "job")), ""});
  }
  for (std::size_t index = 0; index < failures.size(); ++index) {
    const JobLedger::Job& job = ledger.jobs()[failures[index]];
    if (job.record->end) widen(candidate.when, TimeSpan{*job.record->end, *job.record->end});
    if (index + kMostJobsShown >= failures.size()) candidate.facts.push_back(job_fact(job));
  }
  if (!candidate.when) candidate.facts.push_back({"the jobs have no times, so one crash may have ended several", ""});
  return candidate;
}

}  // namespace

void find_hosts_that_fail_jobs(const Context& context, Results& results) {
  const Evidence& evidence = context.cluster.evidence();
  if (evidence.jobs.empty()) return;
  const JobLedger ledger(context.cluster);
  for (const Accused& accused : accuse_in_turn(ledger)) results.add(candidate_for(accused, ledger, evidence));
}

}  // namespace ibwhy::diagnose
