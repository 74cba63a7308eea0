// How well the time of a known fault agrees with that of a failed pair.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "diagnose/jobs/failed_pairs.hpp"
#include "diagnose/pipeline/fault.hpp"

namespace ibwhy::diagnose {

enum class Timing : std::uint8_t {
  Misses,
  Doubtful,  // the job's lines have no time, or the two meet only if a clock is wrong
  Meets,
};

Timing timing_of(const Fault& fault, const FailedPair& pair);

// Many libraries log no time. The lines in which the job's framework then gives up often have one.
class JobEnds {
 public:
  JobEnds(const knowledge::Family& of_failures, const Context& context);

  // The time of the next such line in the same input.
  std::optional<Moment> after(const Observation& failure) const;

 private:
  std::map<Source, Moment> ends_;
};

}  // namespace ibwhy::diagnose
