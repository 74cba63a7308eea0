// How unlikely it is that a sound host would have lost as many jobs as one did.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "diagnose/scheduler/ledger.hpp"

namespace ibwhy::diagnose {

// Nodes fail far less often than programs do, so a few of those would be lost among the rest.
enum class Loss : std::uint8_t { Any, OfANode };
inline constexpr std::array kLosses{Loss::Any, Loss::OfANode};

struct ExcessLosses {
  double surprise = 0;  // minus the natural logarithm of the chance; zero if there is no clear excess
  Loss loss = Loss::Any;
  std::vector<std::uint32_t> failures;  // one job for each separate one
};

class JobOdds {
 public:
  explicit JobOdds(const JobLedger& ledger);

  ExcessLosses excess_of(const std::string& key) const;
  // Leaves the jobs of a host that was named out of every later answer, as they say nothing of its companions.
  void set_aside(const std::string& key);

 private:
  struct Trial {
    std::uint32_t job = 0;
    bool has_failed = false;
  };

  std::vector<Trial> trials_of(const std::string& key, Loss loss) const;
  bool is_one_owners_doing(const std::vector<Trial>& trials) const;
  ExcessLosses excess_of(const std::string& key, Loss loss) const;

  const JobLedger& ledger_;
  std::array<std::vector<double>, kLosses.size()> chances_;  // that each job would be lost, wherever it ran
  std::vector<bool> is_set_aside_;
};

}  // namespace ibwhy::diagnose
