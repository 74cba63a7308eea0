// A rule does no I/O, reads no clock and holds no advice: it names a symptom in the catalog, and the part.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "join/cluster.hpp"
#include "knowledge/catalog.hpp"
#include "model/finding.hpp"
#include "model/gap.hpp"

namespace ibwhy::diagnose {

struct Context {
  const join::Cluster& cluster;
  const join::Cluster& before;    // has no nodes unless there is an earlier reading
  const join::Cluster& baseline;  // likewise
  const Settings& settings;
  const knowledge::Catalog& catalog;
  Moment time;
};

// One fault of one part, before folding and grouping.
struct Candidate {
  std::string symptom;
  std::vector<Suspect> suspects;     // if the confidence is `possible`, a shortlist with the best first
  std::optional<Severity> severity;  // where it differs from the symptom's; so too the confidence
  std::optional<Confidence> confidence;
  Fields details;  // fill the placeholders in the symptom's title and advice
  std::vector<Fact> facts;
  std::vector<std::string> explains;  // victims that the rule itself has accounted for
  std::vector<Suspect> impairs;       // parts besides the suspects whose trouble this would explain
  std::vector<Suspect> relies_on;     // parts besides the suspects whose fault would explain this
  std::optional<TimeSpan> when;
  std::uint64_t count = 1;
  const Observation* observation = nullptr;  // the message that it stands for, if any
};

struct Results {
  std::vector<Candidate> candidates;
  std::vector<Gap> gaps;
  std::vector<Gap> not_checked;

  void add(Candidate candidate) { candidates.push_back(std::move(candidate)); }
};

using Rule = void (*)(const Context& context, Results& results);

const std::vector<Rule>& all_rules();
Results run_rules(const Context& context);

}  // namespace ibwhy::diagnose
