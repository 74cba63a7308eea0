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
  Coincides,  // the part was logged as down while the sender tried
};

Timing timing_of(const Fault& fault, const FailedPair& pair);

// Many libraries log no time with an error. The lines with which its job starts and gives up often have one.
class JobTimes {
 public:
  JobTimes(const knowledge::Family& of_failures, const Context& context);

  void date(FailedPair& pair) const;
  std::optional<Moment> end_after(const Source& failure) const;

 private:
  std::map<Source, Moment> starts_;
  std::map<Source, Moment> ends_;
};

}  // namespace ibwhy::diagnose
