#pragma once

#include <cstddef>
#include <map>

namespace ibwhy {

// Counts what similar parts show, to find the odd one out.
template <typename Value>
class Majority {
 public:
  void add(const Value& value) {
    const std::size_t votes = ++votes_[value];
    ++total_;
    // Of equally common values the greatest leads, whatever the order of the votes.
    if (votes > leading_votes_ || (votes == leading_votes_ && leader_ < value)) {
      leader_ = value;
      leading_votes_ = votes;
    }
  }

  const Value& leader() const { return leader_; }
  std::size_t leading_votes() const { return leading_votes_; }
  std::size_t total() const { return total_; }
  std::size_t votes(const Value& value) const {
    const auto found = votes_.find(value);
    return found == votes_.end() ? 0 : found->second;
  }
  bool has_most() const { return 2 * leading_votes_ > total_; }
  // Two in three. With fewer, the others are a second kind rather than exceptions.
  bool is_clear() const { return leading_votes_ >= 2 && 3 * leading_votes_ >= 2 * total_; }

 private:
  std::map<Value, std::size_t> votes_;
  Value leader_{};
  std::size_t leading_votes_ = 0;
  std::size_t total_ = 0;
};

}  // namespace ibwhy
