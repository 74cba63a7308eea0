#pragma once

#include <vector>

#include "diagnose/pipeline/scope.hpp"
#include "model/error_rates.hpp"

namespace ibwhy::diagnose {

// For Report::worst_rates, the worst first.
std::vector<RatedEnd> worst_rates(const Context& context, const Scope& scope);

}  // namespace ibwhy::diagnose
