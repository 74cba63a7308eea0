// Whether this run measured again what a fault of the earlier reading rests on.
#pragma once

#include "diagnose/place.hpp"
#include "diagnose/rule.hpp"

namespace ibwhy::diagnose {

enum class Recheck : std::uint8_t {
  Sound,       // the same aspect of the same part was read again
  Irrelevant,  // the part is seen to be gone or down, which is for the rules to judge
  Lacking,
};

// For a fault that no rule finds any more.
Recheck recheck(const Candidate& earlier, const Context& context, const PlaceFinder& now, const PlaceFinder& then);

}  // namespace ibwhy::diagnose
