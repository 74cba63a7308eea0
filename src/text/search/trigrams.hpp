// The inner loops of the search through a large input.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

namespace ibwhy::text {

class TrigramHash {
 public:
  static constexpr std::size_t kValues = std::size_t{1} << 16U;
  static constexpr int kLastByteValues = 32;  // only its low bits count, so that "any byte" takes few entries

  explicit TrigramHash(unsigned seed);

  std::uint16_t operator()(std::string_view text) const;  // of its first three bytes

  // Each argument is two bytes as loaded from memory, or a vector of such. Trigrams that start alike share a cache
  // line of the table, so the numbers in a log do not touch all of it.
  template <typename Pairs>
  [[gnu::always_inline]] void mix(const Pairs& first, const Pairs& second, Pairs& hash) const {
    hash = (first * factor_ & kPairMask) | (second >> kLastByteShift & kLastByteMask);
  }

 private:
  static constexpr int kLastByteShift = std::endian::native == std::endian::big ? 8 : 0;
  static constexpr std::uint16_t kLastByteMask = kLastByteValues - 1;
  static constexpr std::uint16_t kPairMask = kValues - kLastByteValues;

  std::uint16_t factor_;
};

struct TrigramPlace {
  std::uint32_t place;
  std::uint16_t hash;
};

class TrigramSet {
 public:
  static constexpr std::size_t kBatchBytes = 4096;  // its hashes and places stay in the first-level cache
  using Places = std::array<TrigramPlace, kBatchBytes / 2 + 1>;

  struct Found {
    std::size_t places;
    std::uint32_t line_feeds;
  };

  explicit TrigramSet(TrigramHash hash) : hash_(hash) {}

  static unsigned class_of(char byte) { return static_cast<unsigned char>(byte) % 8U; }

  static std::uint8_t classes_of(std::optional<char> byte) {
    return static_cast<std::uint8_t>(byte ? 1U << class_of(*byte) : ~0U);
  }

  // `follower` is the byte that must come after the trigram, if that is known.
  void insert(std::uint16_t hash, std::optional<char> follower) { followers_[hash] |= classes_of(follower); }
  // Looks at every second place of the batch that starts at `from`. Fills `places` in order; some may lie past the
  // end of the text.
  Found find(std::string_view text, std::size_t from, Places& places) const;

 private:
  TrigramHash hash_;
  std::array<std::uint8_t, TrigramHash::kValues> followers_{};  // a bit for each class
};

std::uint32_t count_line_feeds(std::string_view text);

}  // namespace ibwhy::text
