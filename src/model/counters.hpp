#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "model/quantity.hpp"

namespace ibwhy {

// One reading of one port's counters. A counter that was not read has no value; it is never zero.
class Counters {
 public:
  void set(Counter counter, std::uint64_t value);
  std::optional<std::uint64_t> get(Counter counter) const;
  bool empty() const { return read_.none(); }
  Aspects aspects() const;
  const std::vector<std::pair<Counter, std::uint64_t>>& non_zero() const { return non_zero_; }
  bool operator==(const Counters&) const = default;

 private:
  std::bitset<kCounterCount> read_;
  // Nearly all are zero, and a fabric can have 100,000 ports. In the order of `Counter`.
  std::vector<std::pair<Counter, std::uint64_t>> non_zero_;
};

}  // namespace ibwhy
