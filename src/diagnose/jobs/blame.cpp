#include "diagnose/jobs/blame.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>

#include "base/vectors.hpp"
#include "diagnose/incident.hpp"
#include "diagnose/jobs/accusations.hpp"
#include "diagnose/jobs/attempts.hpp"
#include "diagnose/jobs/job_logs.hpp"
#include "diagnose/jobs/timing.hpp"
#include "diagnose/messages.hpp"

namespace ibwhy::diagnose {
namespace {

using Indices = std::vector<std::size_t>;
using FailedPairs = std::vector<FailedPair>;

// More attempts than these, with no long pause, are a busy cluster's unrelated jobs sooner than one job's retries.
constexpr std::size_t kMostRetries = 8;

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

class Blamer {
 public:
  explicit Blamer(const Context& context) : context_(context), routing_(context), logs_(context.cluster) {}

  // `chain` has no long pause. Many attempts are each weighed alone, and then only with those that they may go with.
  void blame_chain(const Messages& chain, const KnownFaults& known, const JobTimes& times,
                   std::vector<Candidate>& found) {
    std::vector<Messages> attempts =
        cut_where_long(attempts_among(chain, [](const Observation* message) { return message; }));
    if (attempts.size() <= kMostRetries) return blame(chain, known, times, found);
    std::vector<Attempt> weighed;
    for (Messages& messages : attempts) {
      Attempt& attempt = weighed.emplace_back(Attempt{std::move(messages)});
      blame(attempt.messages, known, times, attempt.alone);
    }
    for (std::vector<Attempt>& related : related_attempts(std::move(weighed))) {
      if (related.size() == 1) {
        move_to_end(related.front().alone, found);
        continue;
      }
      Messages all;
      for (Attempt& attempt : related) move_to_end(attempt.messages, all);
      blame(all, known, times, found);
    }
  }

 private:
  void blame(const Messages& incident, const KnownFaults& known, const JobTimes& times, std::vector<Candidate>& found) {
    FailedPairs pairs = pairs_in(incident, times, found);
    const std::set<std::string>& bystanders = bystanders_of(incident);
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
    remove_marked(taken_by(all.explanation, pairs.size()), pairs);
    return true;
  }

  template <typename Item>
  std::vector<std::vector<Item>> attempts_among(const std::vector<Item>& items, auto message_of) const {
    std::map<std::string, std::vector<Item>> by_job;
    for (const Item& item : items) by_job[logs_.job_of(message_of(item)->source.name)].push_back(item);
    std::vector<std::vector<Item>> attempts;
    const auto when_of = [&](const Item& item) { return start_of(message_of(item)->when); };  // it may fail again
    for (auto& [job, all] : by_job)
      std::ranges::move(split_into_incidents(std::move(all), when_of, kAttemptGapSeconds),
                        std::back_inserter(attempts));
    return attempts;
  }

  std::vector<Indices> attempts_in(const FailedPairs& pairs) const {
    Indices all(pairs.size());
    std::iota(all.begin(), all.end(), 0);
    return attempts_among(all, [&](std::size_t index) { return pairs[index].messages.front(); });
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
    remove_marked(is_taken, pairs);
    return true;
  }

  // A central log has thousands of writers and as many attempts, so the last answer is kept.
  const std::set<std::string>& bystanders_of(const Messages& incident) {
    std::set<std::string> inputs;
    for (const Observation* message : incident) inputs.insert(message->source.name);
    if (inputs == last_inputs_) return bystanders_;
    bystanders_.clear();
    for (const std::string& input : inputs) {
      const std::set<std::string>& writers = logs_.writers_of(input);
      bystanders_.insert(writers.begin(), writers.end());
    }
    last_inputs_ = std::move(inputs);
    return bystanders_;
  }

  const Context& context_;
  Routing routing_;
  JobLogs logs_;
  std::set<std::string> last_inputs_;
  std::set<std::string> bystanders_;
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
      blamer.blame_chain(incident, known, times, candidates);
  }
  for (Candidate& candidate : candidates) candidate.aspect = Aspect::Messages;
  return candidates;
}

}  // namespace ibwhy::diagnose
