// The jobs that a fault ended, by their own logs and by the scheduler's records.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "diagnose/jobs/job_logs.hpp"
#include "diagnose/jobs/timing.hpp"

namespace ibwhy::diagnose {

// One attempt at a job.
struct LostJob {
  std::string job;   // as JobLogs gives it
  std::string name;  // for people; never empty
  std::optional<TimeSpan> when;
  bool may_be_latest = false;  // no failed job's log has a higher number
};

class LostJobs {
 public:
  explicit LostJobs(const Context& context);

  std::vector<LostJob> of_pairs(const Fault& pairs);  // none for any other fault, or for a storage connection
  std::vector<LostJob> of(const Fault& fault);        // with those of its victims
  // The ids of the failed jobs that ran on this host and ended then.
  std::vector<std::string> recorded(const std::string& host, const TimeSpan& when) const;

  const std::optional<TimeSpan>& span_of_records() const { return recorded_; }  // of their ends

 private:
  std::string id_of(const Observation& failure) const;
  std::optional<TimeSpan> time_of(const Observation& failure, const knowledge::Family& family);
  std::string name_of(const Observation& failure) const;

  const Context& context_;
  JobLogs logs_;
  std::uint64_t highest_number_ = 0;
  std::optional<TimeSpan> recorded_;
  std::map<std::string, JobTimes> times_;                   // by family
  std::map<std::string, std::optional<TimeSpan>> spans_;    // of each input
  std::map<std::string, Moment> ends_;                      // by id
  std::multimap<std::string, const JobRecord*> failed_on_;  // by host
};

}  // namespace ibwhy::diagnose
