// One list of steps for faults that are reported together, so that nobody mends the first and stops.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "model/finding.hpp"

namespace ibwhy::diagnose {

// A symptom's steps as they read for one fault. One that does not apply to it is empty.
using StepsOfFault = std::vector<std::optional<Step>>;

struct Members {
  std::size_t count = 1;     // as the title gives it
  std::string_view heading;  // under which the report lists them
};

// A sentence that differs is given for each of a few faults. Otherwise a last step tells where the others are listed.
std::vector<Step> merged_steps(const std::vector<StepsOfFault>& faults, const Members& members);

}  // namespace ibwhy::diagnose
