#include "report/rate_histogram.hpp"

#include <algorithm>
#include <cmath>

namespace ibwhy::report {

void RateHistogram::Range::add(double value) {
  lowest = ports == 0 ? value : std::min(lowest, value);
  highest = std::max(highest, value);
  ++ports;
}

// A bin holds its upper edge, since a rate that equals its limit is not over it.
int RateHistogram::bin_of(double share) {
  const double bin = std::ceil(std::log10(share) * kBinsInDecade) - 1 + kFirstBinOver;
  return static_cast<int>(std::clamp(bin, 0.0, kBins - 1.0));
}

RateHistogram histogram_of(const std::vector<RankedPort>& ports, Gauge gauge) {
  RateHistogram histogram;
  for (const RankedPort& port : ports) {
    const std::optional<ErrorRate>& rate = port.end->rates.of(gauge);
    if (!rate) continue;
    histogram.limits.add(rate->limit);
    if (rate->share() > 1) ++histogram.over;
    if (rate->value > 0) {
      histogram.bins.at(static_cast<std::size_t>(RateHistogram::bin_of(rate->share()))).add(rate->value);
    } else {
      ++histogram.clean;
    }
  }
  return histogram;
}

}  // namespace ibwhy::report
