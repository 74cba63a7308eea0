// Which job an input is the log of.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "join/cluster.hpp"

namespace ibwhy::diagnose {

inline constexpr double kAttemptGapSeconds = 900;  // the failures of one attempt at a job come closer together

// "8841" for "slurm-8841.out" or "train.o8841", as schedulers name a job's output. Empty for any other name.
std::string job_id_in(std::string_view input);

// "8841" for "job-8841.log" or "run8841/errors": the longest number in the last part of the path that has one. It may
// be a job's id, or nothing of the kind.
std::string number_in(std::string_view input);

class JobLogs {
 public:
  explicit JobLogs(const join::Cluster& cluster);

  // Its id, or else the input's name if several hosts write in it. Empty for the log of a single host, since all of
  // those may be of the same job.
  std::string job_of(const std::string& input) const;
  const std::set<std::string>& writers_of(const std::string& input) const;

 private:
  std::map<std::string, std::set<std::string>> writers_;
};

}  // namespace ibwhy::diagnose
