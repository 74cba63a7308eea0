// The jobs that the scheduler has accounted for, by the hosts that ran them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "join/cluster.hpp"
#include "model/offender.hpp"

namespace ibwhy::diagnose {

class JobLedger {
 public:
  struct Job {
    const JobRecord* record = nullptr;
    std::size_t size = 0;     // its number of hosts
    std::uint32_t kind = 0;   // the same for jobs of one partition and of about one size
    std::string failed_host;  // by host_key, where the scheduler says which it was

    bool has_failed() const { return record->outcome != JobOutcome::Completed; }
    // Not if the scheduler puts its failure down to another.
    bool has_failed_on(const std::string& key) const {
      return has_failed() && (failed_host.empty() || failed_host == key);
    }
  };

  struct Host {
    std::string name;
    std::vector<std::uint32_t> jobs;  // indexes into jobs(), in rising order
  };

  // It takes time in proportion to the hosts of all jobs, so make one and ask it about every host.
  explicit JobLedger(const join::Cluster& cluster);

  // Those that completed or failed, each once however many inputs hold it, in the order in which they ended.
  const std::vector<Job>& jobs() const { return jobs_; }
  const std::map<std::string, Host>& hosts() const { return hosts_; }  // by host_key
  const Host* find(std::string_view host) const;
  std::optional<Usage> usage_of(std::string_view host) const;  // nothing if it ran no job

 private:
  struct Tally {
    double jobs = 0;
    double failed = 0;
  };

  std::vector<Job> jobs_;
  std::map<std::string, Host> hosts_;
  std::vector<Tally> kinds_;
  Tally all_;
};

// The records that JobLedger holds, in its order.
std::vector<const JobRecord*> ended_jobs(const Evidence& evidence);

}  // namespace ibwhy::diagnose
