// One kind of bit error rate over all ports. Limits differ from link to link, so each rate is placed as a multiple of
// its own, and one line marks them all.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "report/ranked_ports.hpp"

namespace ibwhy::report {

struct RateHistogram {
  // In powers of ten of the limit. The outermost bins also hold what lies beyond them.
  static constexpr int kLowestDecade = -6;
  static constexpr int kHighestDecade = 4;
  static constexpr int kBinsInDecade = 4;
  static constexpr int kBins = (kHighestDecade - kLowestDecade) * kBinsInDecade;
  static constexpr int kFirstBinOver = -kLowestDecade * kBinsInDecade;

  struct Range {
    std::size_t ports = 0;
    double lowest = 0;
    double highest = 0;

    void add(double value);
  };

  static int bin_of(double share);  // which is above zero

  std::array<Range, kBins> bins;
  std::size_t clean = 0;  // ports that saw no error, which have no place on such a scale
  std::size_t over = 0;
  Range limits;  // of every port that was read
};

RateHistogram histogram_of(const std::vector<RankedPort>& ports, Gauge gauge);

}  // namespace ibwhy::report
