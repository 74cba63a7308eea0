// Rules out most of the words that a line does not hold, each in a few instructions.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace ibwhy::text {

inline constexpr std::size_t kQuadBytes = sizeof(std::uint32_t);

// Of the four bytes at `text`, of whose bits only those in the mask count.
template <unsigned Bits, std::uint32_t Mask = UINT32_MAX>
std::uint16_t hash_of_quad(const char* text) {
  std::uint32_t quad = 0;
  std::memcpy(&quad, text, kQuadBytes);
  return static_cast<std::uint16_t>(((quad & Mask) * 0x9e3779b1U) >> (32 - Bits));
}

class Sketch {
 public:
  using Mark = std::array<std::uint16_t, 3>;

  // The word has four bytes or more.
  static Mark mark_of(std::string_view word) {
    const std::size_t last = word.size() - kQuadBytes;
    return {hash_of_quad<kBits>(word.data()), hash_of_quad<kBits>(&word[last / 2]), hash_of_quad<kBits>(&word[last])};
  }

  void draw(std::string_view text) {
    if (++turn_ == 0) {
      seen_ = {};
      turn_ = 1;
    }
    const std::uint8_t turn = turn_;
#pragma GCC unroll 8
    for (std::size_t at = 0; at + kQuadBytes <= text.size(); ++at) seen_[hash_of_quad<kBits>(&text[at])] = turn;
  }

  bool may_hold(const Mark& mark) const {
    return std::ranges::all_of(mark, [this](std::uint16_t hash) { return seen_[hash] == turn_; });
  }

 private:
  static constexpr unsigned kBits = 11;

  std::array<std::uint8_t, 1U << kBits> seen_{};  // in which turn each hash last was, so that none needs clearing
  std::uint8_t turn_ = 0;
};

}  // namespace ibwhy::text
