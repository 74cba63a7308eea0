// How many repeats chance explains. It knows no fabric.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace ibwhy::diagnose {

// Of at least `count` events, where they come independently and `mean` are expected.
double chance_of_at_least(std::size_t count, double mean);

// How far a part's incidents exceed what chance gives.
enum class Excess : std::uint8_t { None, Doubtful, Sure };

struct Yardstick {
  std::size_t repeated = 0;  // the fewest incidents of an offender
  std::size_t hosts = 0;     // that the input shows, so that there are at least as many parts

  std::size_t often() const { return 2 * repeated; }  // too many to pass over, whatever the others have
};

// The fewest incidents that single a part out. Never under `repeated`, and above all the counts if none does.
struct Bar {
  std::size_t doubtful = 0;
  std::size_t sure = 0;

  Excess excess_of(std::size_t count) const {
    if (count >= sure) return Excess::Sure;
    return count >= doubtful ? Excess::Doubtful : Excess::None;
  }
};

// `counts` has the incidents of each similar part that had any.
Bar bar_among(std::vector<std::size_t> counts, const Yardstick& yardstick);

}  // namespace ibwhy::diagnose
