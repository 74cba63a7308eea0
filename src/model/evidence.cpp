#include "model/evidence.hpp"

#include <iterator>

namespace ibwhy {
namespace {

template <typename Item>
void move_to_end(std::vector<Item>& from, std::vector<Item>& to) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

}  // namespace

void Evidence::append(Evidence other) {
  move_to_end(other.observations, observations);
  move_to_end(other.views, views);
  move_to_end(other.aliases, aliases);
  move_to_end(other.gaps, gaps);
  move_to_end(other.not_checked, not_checked);
  move_to_end(other.logs, logs);
}

}  // namespace ibwhy
