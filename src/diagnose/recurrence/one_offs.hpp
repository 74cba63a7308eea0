// In a long log, what is over is summed up, and what is not stays apart from unrelated faults.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "diagnose/pipeline/fault.hpp"
#include "diagnose/recurrence/lost_jobs.hpp"

namespace ibwhy::diagnose {

class Hindsight {
 public:
  // With an offender, the inputs are known to be a record of many incidents.
  Hindsight(const Context& context, LostJobs& jobs, bool has_offender);

  bool is_past(const Fault& fault) const;
  // Neither its own lines nor the scheduler's records of its jobs give it a time.
  bool is_of_unknown_time(const Fault& fault) const;
  // Takes a card's later sign of life for the recovery of its old fault.
  void close_if_outlived(Fault& fault) const;
  // Of groups of similar faults, makes one of those that are too many to list. The last day's stay apart if they are
  // few.
  std::vector<std::vector<Fault>> join_if_many(std::vector<std::vector<Fault>> groups) const;
  // Moves out the past alarms of each finding id that has too many incidents to list.
  std::vector<std::vector<Fault>> take_past(std::vector<Fault>& faults) const;

 private:
  const Observation* sign_of_life_after(const Fault& fault) const;
  bool is_old(const std::optional<TimeSpan>& when) const;
  bool are_jobs_past(const Fault& pairs) const;
  bool are_worth_summing(const std::vector<const Fault*>& past) const;

  LostJobs& jobs_;
  bool has_offender_;
  double recent_seconds_;
  std::optional<TimeSpan> logged_;                                // from the first dated message to the last
  std::map<std::string, std::vector<const Observation*>> alive_;  // each card's starts and recoveries
};

std::size_t count_separate_incidents(const std::vector<Fault>& faults);
// Of similar faults, those that may have one cause.
std::vector<std::vector<Fault>> split_unrelated(std::vector<Fault> alike);

}  // namespace ibwhy::diagnose
