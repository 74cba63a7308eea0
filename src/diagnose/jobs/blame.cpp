#include "diagnose/jobs/blame.hpp"

#include <algorithm>
#include <map>

#include "base/vectors.hpp"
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

std::vector<bool> taken_by(const Explanation& explanation, std::size_t failures) {
  std::vector<bool> is_taken(failures);
  for (const Culprit& culprit : explanation.culprits) {
    for (const std::uint32_t failure : culprit.failures) is_taken[failure] = true;
  }
  return is_taken;
}

const knowledge::Symptom* pair_symptom_of(const Observation& message, const Context& context) {
  const knowledge::Symptom* symptom = context.catalog.refine(message.symptom, message.fields);
  return symptom != nullptr && symptom->blames == knowledge::Blames::Pair ? symptom : nullptr;
}

class Blamer {
 public:
  explicit Blamer(const Context& context) : context_(context), routing_(context) {
    for (const Observation* message : context.cluster.observations()) {
      const std::string host = host_key(context.cluster.host_name(message->fields.text("host")));
      if (!host.empty()) writers_[message->source.name].insert(host);
    }
  }

  void blame(const Messages& incident, const KnownFaults& known, const JobEnds& ends, std::vector<Candidate>& found) {
    FailedPairs pairs;
    for (FailedPair& pair : failed_pairs(incident, context_)) {
      if (std::optional<Candidate> mismatch = partition_mismatch(pair, context_.cluster)) {
        mismatch->facts.push_back(fact_of(*pair.messages.front()));
        found.push_back(std::move(*mismatch));
      } else {
        pair.job_end = ends.after(*pair.messages.front());
        pairs.push_back(std::move(pair));
      }
    }
    const std::set<std::string> bystanders = bystanders_of(incident);
    const auto weigh = [&](const FailedPairs& some) {
      Lineup lineup = line_up(some, bystanders, known, routing_, context_.cluster);
      Explanation explanation = explain_failures(some.size(), lineup.hypotheses);
      return Weighed{std::move(lineup), std::move(explanation)};
    };
    Weighed all = weigh(pairs);
    if (take_separate_attempts(pairs, all.explanation, weigh, found)) all = weigh(pairs);
    add_accused(pairs, all, found);
  }

 private:
  struct Weighed {
    Lineup lineup;
    Explanation explanation;
  };

  void add_accused(const FailedPairs& pairs, const Weighed& weighed, std::vector<Candidate>& found) const {
    std::vector<Candidate> accused = accuse(pairs, weighed.lineup, weighed.explanation, context_);
    move_to_end(accused, found);
  }

  // An input in which several hosts write is one job's. Those of single hosts may all be of the same job.
  std::vector<Indices> attempts_in(const FailedPairs& pairs) const {
    std::map<std::string, Indices> by_job;
    for (std::size_t index = 0; index < pairs.size(); ++index) {
      const auto writers = writers_.find(pairs[index].messages.front()->source.name);
      by_job[writers != writers_.end() && writers->second.size() > 1 ? writers->first : ""].push_back(index);
    }
    std::vector<Indices> attempts;
    const auto when_of = [&](std::size_t index) { return pairs[index].when; };
    for (auto& [job, all] : by_job)
      std::ranges::move(split_into_incidents(std::move(all), when_of, kAttemptGapSeconds),
                        std::back_inserter(attempts));
    return attempts;
  }

  // Two parts that end different attempts are no coincidence. Returns whether it took any of the pairs.
  bool take_separate_attempts(FailedPairs& pairs, const Explanation& together, const auto& weigh,
                              std::vector<Candidate>& found) const {
    const std::vector<bool> is_taken = taken_by(together, pairs.size());
    FailedPairs rest;
    for (const Indices& attempt : attempts_in(pairs)) {
      FailedPairs own;
      own.reserve(attempt.size());
      for (const std::size_t index : attempt) own.push_back(pairs[index]);
      const bool is_open = std::ranges::none_of(attempt, [&](std::size_t index) { return is_taken[index]; });
      const Weighed alone = is_open && own.size() > 1 && own.size() < pairs.size() ? weigh(own) : Weighed{};
      if (alone.explanation.culprits.empty()) {
        move_to_end(own, rest);
      } else {
        add_accused(own, alone, found);
      }
    }
    if (rest.size() == pairs.size()) return false;
    pairs = std::move(rest);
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
    const JobEnds ends(*context.catalog.find_family(failures.family), context);
    const auto when_of = [](const Observation* seen) { return seen->when; };
    for (const Messages& incident : split_into_incidents(std::move(failures.messages), when_of))
      blamer.blame(incident, known, ends, candidates);
  }
  for (Candidate& candidate : candidates) candidate.aspect = Aspect::Messages;
  return candidates;
}

}  // namespace ibwhy::diagnose
