// What C++20's vector lacks.
#pragma once

#include <iterator>
#include <vector>

namespace ibwhy {

template <typename Item>
void move_to_end(std::vector<Item>& from, std::vector<Item>& to) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

}  // namespace ibwhy
