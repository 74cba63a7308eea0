// The rows of `ethtool -S` in which mlx5 passes on its firmware's counts of bit errors.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "model/signal.hpp"

namespace ibwhy {

class PhyStatistics {
 public:
  static constexpr int kPort = 1;  // each function of such a card has one

  static bool is_row(std::string_view name);
  bool has(std::string_view name) const { return counts_.contains(name); }
  bool empty() const { return counts_.empty(); }
  void set(std::string_view name, std::uint64_t count);  // other rows are ignored
  SignalReading reading() const;

 private:
  std::optional<std::uint64_t> count_of(std::string_view name) const;

  std::map<std::string, std::uint64_t, std::less<>> counts_;
};

}  // namespace ibwhy
