// The power of light, as modules measure it.
#pragma once

#include <cmath>

namespace ibwhy {

inline constexpr double kNoLightDbm = -40;  // the least that a module can report, 0.1 microwatts

// To a hundredth of a decibel.
inline double dbm_of_microwatts(double microwatts) {
  return microwatts > 0 ? std::round(1000 * std::log10(microwatts / 1000)) / 100 : kNoLightDbm;
}

}  // namespace ibwhy
