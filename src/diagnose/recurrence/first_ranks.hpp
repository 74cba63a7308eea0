// The first rank of a job talks to all the others, and so is the one to complain of each.
#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "diagnose/recurrence/lost_jobs.hpp"

namespace ibwhy::diagnose {

// Whether these pairs, of several jobs, have only a sender in common that lost one peer in each.
bool has_one_complaint_a_job(const Fault& pairs, std::size_t jobs);

class FirstRanks {
 public:
  FirstRanks(const std::vector<Fault>& faults, LostJobs& jobs);

  // Whether their sender complains in nearly every job that has no clearer culprit.
  bool is_sender_of(const Fault& pairs) const;

 private:
  std::set<std::string> jobs_;
  std::map<std::string, std::set<std::string>> by_sender_;
};

}  // namespace ibwhy::diagnose
