// What C++20's vector lacks.
#pragma once

#include <iterator>
#include <vector>

namespace ibwhy {

template <typename Item>
void move_to_end(std::vector<Item>& from, std::vector<Item>& to) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

template <typename Item>
void remove_marked(const std::vector<bool>& is_marked, std::vector<Item>& items) {
  std::vector<Item> rest;
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (!is_marked[index]) rest.push_back(std::move(items[index]));
  }
  items = std::move(rest);
}

}  // namespace ibwhy
