#include "diagnose/jobs/attempts.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "diagnose/incident.hpp"
#include "diagnose/jobs/job_logs.hpp"
#include "diagnose/place.hpp"

namespace ibwhy::diagnose {
namespace {

using Culprits = std::set<std::string>;
using AttemptsByCulprits = std::map<Culprits, std::vector<Attempt>>;

std::optional<TimeSpan> start_of_attempt(const Attempt& attempt) { return start_of(attempt.messages.front()->when); }

// A lone pair names a host where several name its adapter.
std::string culprit_key(const Suspect& part) { return part.host.empty() ? part_key(part) : host_key(part.host); }

Culprits culprits_of(const Attempt& attempt) {
  Culprits culprits;
  for (const Candidate& candidate : attempt.alone) {
    if (candidate.is_located) {
      culprits.insert(culprit_key(candidate.suspects.front()));
    } else if (candidate.blamed_message != nullptr) {
      culprits.insert(culprit_key(candidate.relies_on.front()));
    }
  }
  return culprits;
}

// Null if none of its suspects is the culprit of another attempt of that time.
std::vector<Attempt>* group_that_it_meets(const Attempt& attempt, AttemptsByCulprits& groups) {
  const auto is_of_that_time = [&](const Attempt& other) {
    return !culprits_of(other).empty() && are_close(start_of_attempt(attempt), start_of_attempt(other));
  };
  for (const Candidate& candidate : attempt.alone) {
    for (const Suspect& suspect : candidate.suspects) {
      const auto group = groups.find({culprit_key(suspect)});
      if (group != groups.end() && std::ranges::any_of(group->second, is_of_that_time)) return &group->second;
    }
  }
  return nullptr;
}

void add_shifts(std::vector<Attempt> attempts, std::vector<std::vector<Attempt>>& groups) {
  std::ranges::stable_sort(attempts, {}, [](const Attempt& attempt) { return sort_key(start_of_attempt(attempt)); });
  const std::size_t others = groups.size();
  for (Attempt& attempt : attempts) {
    if (groups.size() == others || !are_close(start_of_attempt(groups.back().front()), start_of_attempt(attempt)))
      groups.emplace_back();
    groups.back().push_back(std::move(attempt));
  }
}

}  // namespace

std::vector<Messages> cut_where_long(const std::vector<Messages>& attempts) {
  const auto when_of = [](const Observation* message) { return start_of(message->when); };
  std::vector<Messages> pieces;
  for (const Messages& attempt : attempts) {
    const bool is_short = are_close(when_of(attempt.front()), when_of(attempt.back()), kAttemptGapSeconds);
    std::ranges::move(split_into_incidents(attempt, when_of, is_short ? kAttemptGapSeconds : kSameMomentSeconds),
                      std::back_inserter(pieces));
  }
  return pieces;
}

std::vector<std::vector<Attempt>> related_attempts(std::vector<Attempt> attempts) {
  AttemptsByCulprits by_culprits;
  std::vector<Attempt> open;
  for (Attempt& attempt : attempts) {
    const Culprits culprits = culprits_of(attempt);
    (culprits.empty() ? open : by_culprits[culprits]).push_back(std::move(attempt));
  }
  std::vector<Attempt> rest;
  for (Attempt& attempt : open) {
    std::vector<Attempt>* group = group_that_it_meets(attempt, by_culprits);
    (group != nullptr ? *group : rest).push_back(std::move(attempt));
  }
  std::vector<std::vector<Attempt>> groups;
  for (auto& [culprits, own] : by_culprits)
    std::ranges::move(split_into_incidents(std::move(own), start_of_attempt), std::back_inserter(groups));
  add_shifts(std::move(rest), groups);
  return groups;
}

}  // namespace ibwhy::diagnose
