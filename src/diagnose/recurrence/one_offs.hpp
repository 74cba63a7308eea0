// In a long log, what is over is summed up, and what is not stays apart from unrelated faults.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "diagnose/pipeline/fault.hpp"

namespace ibwhy::diagnose {

class Hindsight {
 public:
  // With an offender, the inputs are known to be a record of many incidents.
  Hindsight(const Context& context, bool has_offender);

  bool is_past(const Fault& fault) const;
  // Moves out the past alarms of each finding id that has too many incidents to list.
  std::vector<std::vector<Fault>> take_past(std::vector<Fault>& faults) const;

 private:
  bool has_card_started_since(const Fault& fault) const;
  bool are_worth_summing(const std::vector<const Fault*>& past) const;

  bool has_offender_;
  double recent_seconds_;
  std::optional<TimeSpan> logged_;                        // from the first dated message to the last
  std::map<std::string, std::optional<TimeSpan>> alive_;  // when each host's card started or recovered
};

std::size_t count_separate_incidents(const std::vector<Fault>& faults);
// Of similar faults, those that may have one cause.
std::vector<std::vector<Fault>> split_unrelated(std::vector<Fault> alike);

}  // namespace ibwhy::diagnose
