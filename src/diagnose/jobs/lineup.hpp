// Every part that failed pairs meet, as a hypothesis to be weighed: by itself, and with each fault known on it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "diagnose/jobs/known_faults.hpp"
#include "diagnose/jobs/odds.hpp"
#include "join/flows.hpp"

namespace ibwhy::diagnose {

struct SharedPart {
  // A port stands with its adapter and its cable. A link is between switches.
  enum class Kind : std::uint8_t { Host, Port, Link, Switch };

  Kind kind = Kind::Host;
  std::uint32_t id = 0;                 // of the link or the switch
  const PairEnd* end = nullptr;         // one of those at the host or port
  const Fault* fault = nullptr;         // that other evidence shows there
  bool may_be_of_another_time = false;  // that fault
  bool is_by_unsure_tables = false;
  bool stands_for_uplinks = false;  // a switch whose traffic is spread over them, so that none can be singled out

  bool is_at_host() const { return end != nullptr; }
  bool may_be_chance() const { return may_be_of_another_time || (fault != nullptr && fault->candidate.sign); }
  bool has_wide_fault() const { return fault != nullptr && fault->candidate.impairs.size() > 1; }  // on many parts
  // Whether an operator who is sent to one finds the other.
  bool is_same_answer(const SharedPart& other) const;
};

struct Lineup {
  std::vector<SharedPart> parts;
  std::vector<Hypothesis> hypotheses;  // one for each
  // The failures that crossed one of them while it was logged as down. Nothing is left to weigh for these.
  std::map<std::size_t, std::vector<std::uint32_t>> cut_off;
};

// The ways that traffic may have taken.
struct Routing {
  explicit Routing(const Context& context);

  join::Flows believed;
  std::optional<join::Flows> by_tables;  // where switches are only assumed to route adaptively
  join::Load of_job;                     // room for the sums
  join::Load of_pair;
};

Lineup line_up(const std::vector<FailedPair>& pairs, const std::set<std::string>& bystanders, const KnownFaults& known,
               Routing& routing, const join::Cluster& cluster);

}  // namespace ibwhy::diagnose
