// Finds the set of culprits that best accounts for some failures, and how sure each is. It knows no fabric.
//
// Each failure is either a stray one or the work of one culprit. A suspect that takes failures is rewarded by how
// much oftener they meet it than the job's traffic does, and pays for being one of many that were tried and for each
// failure that it leaves to others. The share of the failures that each culprit takes is not known, and is
// integrated out under a Dirichlet prior.
#pragma once

#include <cstdint>
#include <vector>

namespace ibwhy::diagnose {

struct Hypothesis {
  struct Meeting {
    std::uint32_t failure = 0;
    double log_ratio = 0;  // of this failure's exposure to the part, to the mean exposure of the job's traffic
  };

  double prior = 0;  // odds that it is at fault, before the failures are seen
  std::vector<Meeting> meetings;
  std::size_t fewest = 2;  // failures that it must take to be named
  bool is_at_host = false;
  bool comes_in_numbers = false;  // as dead hosts do, so that a second one is no coincidence
};

struct Culprit {
  struct Option {
    std::size_t hypothesis = 0;
    double chance = 0;
  };

  std::size_t hypothesis = 0;
  std::vector<std::uint32_t> failures;  // in rising order
  // What may stand in its place, itself too, the likeliest first. They fall short of 1 by the chance of no culprit.
  std::vector<Option> options;
};

struct Explanation {
  std::vector<Culprit> culprits;
  double log_odds = 0;           // of all of them together, against none
  std::vector<double> leftover;  // for each hypothesis, the logarithm of its odds on the failures that remain
};

Explanation explain_failures(std::size_t failures, std::vector<Hypothesis> hypotheses);
// Whether a culprit has taken each failure.
std::vector<bool> taken_by(const Explanation& explanation, std::size_t failures);

}  // namespace ibwhy::diagnose
