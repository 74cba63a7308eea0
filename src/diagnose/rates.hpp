// Whether a rate falls short. Real fabrics mix rates by design, so that is always against something.
#pragma once

#include <initializer_list>
#include <optional>

#include "join/parts.hpp"
#include "model/settings.hpp"

namespace ibwhy::diagnose {

struct Ends {
  const PortStatus& near;
  const PortStatus* far = nullptr;  // none if it is not known
};

// The site's entry for a link with one of these nodes at its ends, if it has one.
const ExpectedRate* expected_rate(std::initializer_list<const join::Node*> nodes, const Settings& settings);

// Each gives the rate that is missed, or nothing.
std::optional<Rate> below_expected(Rate rate, bool is_total_only, Rate expected);
std::optional<Rate> below_enabled(Rate rate, const Ends& ends);
std::optional<Rate> below_supported(Rate rate, const Ends& ends);

// Before NDR, one lane is what is left of four, and never a design.
inline bool has_lost_lanes(Rate rate) { return rate.lanes == 1 && rate.speed < Speed::NDR; }
// Nobody designs for the speed at which training starts either.
inline bool is_fallback(Rate rate) { return has_lost_lanes(rate) || rate.speed == Speed::SDR; }

}  // namespace ibwhy::diagnose
