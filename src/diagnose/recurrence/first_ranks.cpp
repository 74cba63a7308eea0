#include "diagnose/recurrence/first_ranks.hpp"

namespace ibwhy::diagnose {

bool has_one_complaint_a_job(const Fault& pairs, std::size_t jobs) {
  const Fields& details = pairs.candidate.details;
  return jobs > 1 && details.text("located") == "sender" && details.number("pairs").value_or(0) <= jobs;
}

FirstRanks::FirstRanks(const std::vector<Fault>& faults, LostJobs& jobs) {
  for (const Fault& fault : faults) {
    if (!fault.is_failed_pair()) continue;
    const std::vector<LostJob> lost = jobs.of_pairs(fault);
    if (fault.candidate.is_located && !has_one_complaint_a_job(fault, lost.size())) continue;
    for (const LostJob& job : lost) {
      jobs_.insert(job.name);
      by_sender_[host_key(fault.candidate.details.text("host"))].insert(job.name);
    }
  }
}

bool FirstRanks::is_sender_of(const Fault& pairs) const {
  constexpr double kNearlyAll = 0.8;
  const auto own = by_sender_.find(host_key(pairs.candidate.details.text("host")));
  return own == by_sender_.end() ||
         static_cast<double>(own->second.size()) >= kNearlyAll * static_cast<double>(jobs_.size());
}

}  // namespace ibwhy::diagnose
