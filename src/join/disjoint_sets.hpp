#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace ibwhy::join {

class DisjointSets {
 public:
  explicit DisjointSets(std::size_t size) : parents_(size) { std::iota(parents_.begin(), parents_.end(), 0); }

  std::uint32_t find(std::uint32_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }
  // The leader of `other` leads both.
  void unite(std::uint32_t one, std::uint32_t other) { parents_[find(one)] = find(other); }

 private:
  std::vector<std::uint32_t> parents_;
};

}  // namespace ibwhy::join
