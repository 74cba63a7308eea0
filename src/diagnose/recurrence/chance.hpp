// How many repeats chance explains. It knows no fabric.
#pragma once

#include <cstddef>
#include <vector>

namespace ibwhy::diagnose {

// Of at least `count` events, where they come independently and `mean` are expected.
double chance_of_at_least(std::size_t count, double mean);

// `counts` has the incidents of each similar part that had any. Returns the fewest that single a part out, which is
// never under `least`, and above them all if none does.
std::size_t fewest_that_stand_out(std::vector<std::size_t> counts, std::size_t least);

}  // namespace ibwhy::diagnose
