#include "model/evidence.hpp"

#include "base/vectors.hpp"

namespace ibwhy {

void Evidence::append(Evidence other) {
  move_to_end(other.observations, observations);
  move_to_end(other.views, views);
  move_to_end(other.aliases, aliases);
  move_to_end(other.gaps, gaps);
  move_to_end(other.not_checked, not_checked);
  move_to_end(other.logs, logs);
}

}  // namespace ibwhy
