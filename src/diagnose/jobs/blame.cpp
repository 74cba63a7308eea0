#include "diagnose/jobs/blame.hpp"

#include <algorithm>
#include <map>

#include "base/vectors.hpp"
#include "diagnose/incident.hpp"
#include "diagnose/jobs/accusations.hpp"
#include "diagnose/messages.hpp"

namespace ibwhy::diagnose {
namespace {

using Messages = std::vector<const Observation*>;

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

  void blame(const Messages& incident, const KnownFaults& known, std::vector<Candidate>& candidates) {
    std::vector<FailedPair> pairs;
    for (FailedPair& pair : failed_pairs(incident, context_)) {
      if (std::optional<Candidate> mismatch = partition_mismatch(pair, context_.cluster)) {
        mismatch->facts.push_back(fact_of(*pair.messages.front()));
        candidates.push_back(std::move(*mismatch));
      } else {
        pairs.push_back(std::move(pair));
      }
    }
    const Lineup lineup = line_up(pairs, bystanders_of(incident), known, routing_, context_.cluster);
    std::vector<Candidate> accused = accuse(pairs, lineup, explain_failures(pairs.size(), lineup.hypotheses), context_);
    move_to_end(accused, candidates);
  }

 private:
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
    const auto when_of = [](const Observation* seen) { return seen->when; };
    for (const Messages& incident : split_into_incidents(std::move(failures.messages), when_of))
      blamer.blame(incident, known, candidates);
  }
  for (Candidate& candidate : candidates) candidate.aspect = Aspect::Messages;
  return candidates;
}

}  // namespace ibwhy::diagnose
