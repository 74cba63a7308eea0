#include "diagnose/jobs/blame.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "diagnose/incident.hpp"
#include "diagnose/jobs/accusations.hpp"
#include "diagnose/jobs/timing.hpp"
#include "diagnose/messages.hpp"

namespace ibwhy::diagnose {
namespace {

using Messages = std::vector<const Observation*>;
using Indices = std::vector<std::size_t>;
using FailedPairs = std::vector<FailedPair>;

constexpr double kAttemptGapSeconds = 900;  // the failures of one attempt at a job come closer together

// A part that was down accounts for what crossed it, whatever else those pairs share. The one with most comes first.
Explanation by_outages(const Lineup& lineup, std::size_t failures) {
  std::vector<std::pair<std::size_t, std::vector<std::uint32_t>>> outages(lineup.cut_off.begin(), lineup.cut_off.end());
  std::ranges::stable_sort(outages, std::greater(), [](const auto& outage) { return outage.second.size(); });
  Explanation explanation{.log_odds = std::numeric_limits<double>::max()};
  std::vector<bool> is_taken(failures);
  for (auto& [id, own] : outages) {
    std::erase_if(own, [&](std::uint32_t failure) { return is_taken[failure]; });
    for (const std::uint32_t failure : own) is_taken[failure] = true;
    if (!own.empty()) explanation.culprits.push_back({id, std::move(own), {{id, 1}}});
  }
  return explanation;
}

void remove_taken(const std::vector<bool>& is_taken, FailedPairs& pairs) {
  FailedPairs rest;
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    if (!is_taken[index]) rest.push_back(std::move(pairs[index]));
  }
  pairs = std::move(rest);
}

class Blamer {
 public:
  explicit Blamer(const Context& context) : context_(context), routing_(context) {
    for (const Observation* message : context.cluster.observations()) {
      const std::string host = host_key(context.cluster.host_name(message->fields.text("host")));
      if (!host.empty()) writers_[message->source.name].insert(host);
    }
  }

  void blame(const Messages& incident, const KnownFaults& known, const JobTimes& times, std::vector<Candidate>& found) {
    FailedPairs pairs = pairs_in(incident, times, found);
    const std::set<std::string> bystanders = bystanders_of(incident);
    const auto line_up_for = [&](const FailedPairs& some) {
      return Weighed{&some, line_up(some, bystanders, known, routing_, context_.cluster)};
    };
    Weighed all = line_up_for(pairs);
    if (take_cut_off(pairs, all, found)) all = line_up_for(pairs);
    all = searched(std::move(all));
    if (take_separate_attempts(pairs, all.explanation, line_up_for, found)) all = searched(line_up_for(pairs));
    accuse_culprits(all, context_, found);
    list_the_rest(all, context_, found);
  }

 private:
  // Without those that a partition keeps apart, which are faults of their own.
  FailedPairs pairs_in(const Messages& incident, const JobTimes& times, std::vector<Candidate>& found) const {
    FailedPairs pairs;
    for (FailedPair& pair : failed_pairs(incident, context_)) {
      if (std::optional<Candidate> mismatch = partition_mismatch(pair, context_.cluster)) {
        mismatch->facts.push_back(fact_of(*pair.messages.front()));
        found.push_back(std::move(*mismatch));
      } else {
        times.date(pair);
        pairs.push_back(std::move(pair));
      }
    }
    return pairs;
  }

  static Weighed searched(Weighed weighed) {
    weighed.explanation = explain_failures(weighed.pairs->size(), weighed.lineup.hypotheses);
    return weighed;
  }

  // Returns whether it took any of the pairs.
  bool take_cut_off(FailedPairs& pairs, Weighed& all, std::vector<Candidate>& found) const {
    if (all.lineup.cut_off.empty()) return false;
    all.explanation = by_outages(all.lineup, pairs.size());
    accuse_culprits(all, context_, found);
    remove_taken(taken_by(all.explanation, pairs.size()), pairs);
    return true;
  }

  // An input in which several hosts write is one job's. Those of single hosts may all be of the same job.
  std::vector<Indices> attempts_in(const FailedPairs& pairs) const {
    std::map<std::string, Indices> by_job;
    for (std::size_t index = 0; index < pairs.size(); ++index) {
      const auto writers = writers_.find(pairs[index].messages.front()->source.name);
      by_job[writers != writers_.end() && writers->second.size() > 1 ? writers->first : ""].push_back(index);
    }
    std::vector<Indices> attempts;
    const auto when_of = [&](std::size_t index) {
      const std::optional<TimeSpan>& when = pairs[index].when;
      return when ? std::optional(TimeSpan{when->first, when->first}) : std::nullopt;  // it may fail again weeks later
    };
    for (auto& [job, all] : by_job)
      std::ranges::move(split_into_incidents(std::move(all), when_of, kAttemptGapSeconds),
                        std::back_inserter(attempts));
    return attempts;
  }

  // Two parts that end different attempts are no coincidence. Returns whether it took any of the pairs.
  bool take_separate_attempts(FailedPairs& pairs, const Explanation& together, const auto& line_up_for,
                              std::vector<Candidate>& found) const {
    const std::vector<bool> has_culprit = taken_by(together, pairs.size());
    std::vector<bool> is_taken(pairs.size());
    for (const Indices& attempt : attempts_in(pairs)) {
      const bool is_open = std::ranges::none_of(attempt, [&](std::size_t index) { return has_culprit[index]; });
      if (!is_open || attempt.size() == 1 || attempt.size() == pairs.size()) continue;
      FailedPairs own;
      own.reserve(attempt.size());
      for (const std::size_t index : attempt) own.push_back(pairs[index]);
      const Weighed alone = searched(line_up_for(own));
      if (alone.explanation.culprits.empty()) continue;
      accuse_culprits(alone, context_, found);
      list_the_rest(alone, context_, found);
      for (const std::size_t index : attempt) is_taken[index] = true;
    }
    if (std::ranges::count(is_taken, true) == 0) return false;
    remove_taken(is_taken, pairs);
    return true;
  }

  std::set<std::string> bystanders_of(const Messages& incident) {
    std::set<std::string> inputs;
    std::set<std::string> hosts;
    for (const Observation* message : incident) {
      if (!inputs.insert(message->source.name).second) continue;
      const std::set<std::string>& writers = writers_[message->source.name];
      hosts.insert(writers.begin(), writers.end());
    }
    return hosts;
  }

  const Context& context_;
  Routing routing_;
  std::map<std::string, std::set<std::string>> writers_;  // the hosts in each input
};

}  // namespace

bool has_failed_pairs(const Context& context) {
  return std::ranges::any_of(context.cluster.observations(),
                             [&](const Observation* message) { return pair_symptom_of(*message, context) != nullptr; });
}

std::vector<Candidate> blame_failed_pairs(const std::vector<Fault>& faults, const Context& context,
                                          const PlaceFinder& places) {
  struct Failures {
    std::string family;
    Messages messages;
  };
  std::map<std::string, Failures> by_finding;
  for (const Observation* message : context.cluster.observations()) {
    const knowledge::Symptom* symptom = pair_symptom_of(*message, context);
    if (symptom == nullptr) continue;
    by_finding.try_emplace(symptom->finding, symptom->family).first->second.messages.push_back(message);
  }
  Blamer blamer(context);
  std::vector<Candidate> candidates;
  for (auto& [finding, failures] : by_finding) {
    const KnownFaults known(faults, failures.family, context, places);
    const JobTimes times(*context.catalog.find_family(failures.family), context);
    const auto when_of = [](const Observation* seen) { return seen->when; };
    for (const Messages& incident : split_into_incidents(std::move(failures.messages), when_of))
      blamer.blame(incident, known, times, candidates);
  }
  for (Candidate& candidate : candidates) candidate.aspect = Aspect::Messages;
  return candidates;
}

}  // namespace ibwhy::diagnose
