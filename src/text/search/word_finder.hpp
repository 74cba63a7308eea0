#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ibwhy::text {

// Finds which of some hundred words a line holds. Cheap to build, unlike the filter for whole chunks.
class WordFinder {
 public:
  explicit WordFinder(std::vector<std::string> words);

  const std::vector<std::string>& words() const { return words_; }
  // Appends the index of each word that the text holds, once.
  void find(std::string_view text, std::vector<std::uint32_t>& found) const;

 private:
  static constexpr std::uint32_t kEnd = UINT32_MAX;

  void add_words_at(std::string_view text, std::vector<std::uint32_t>& found) const;

  std::vector<std::string> words_;
  std::vector<std::uint32_t> short_words_;
  std::vector<std::uint8_t> is_start_;  // by the hash of a word's first bytes
  std::vector<std::uint32_t> first_;    // likewise: the head of a chain through `next_`
  std::vector<std::uint32_t> next_;
};

}  // namespace ibwhy::text
