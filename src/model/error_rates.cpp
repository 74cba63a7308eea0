#include "model/error_rates.hpp"

#include <algorithm>

namespace ibwhy {

double ErrorRates::worst_share() const {
  double worst = 0;
  for (const std::optional<ErrorRate>& rate : each) worst = std::max(worst, rate ? rate->share() : 0);
  return worst;
}

}  // namespace ibwhy
