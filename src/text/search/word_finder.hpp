#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "text/search/head.hpp"

namespace ibwhy::text {

// Finds which of some hundred words a line holds. Cheap to build, unlike the filter for whole chunks.
class WordFinder {
 public:
  explicit WordFinder(std::vector<std::string> words);

  const std::vector<std::string>& words() const { return words_; }
  // Appends the index of each word that the text holds, once.
  void find(std::string_view text, std::vector<std::uint32_t>& found) const;

 private:
  struct Entry {
    Head head = 0;
    Head mask = 0;
    std::uint32_t word = 0;
    std::uint32_t next = 0;  // with the same hash; zero for none
  };

  void add_entry(const std::string& start, std::uint32_t word);
  void add_words_at(std::string_view text, std::size_t hash, std::vector<std::uint32_t>& found) const;

  std::vector<std::string> words_;
  std::vector<std::uint32_t> short_words_;
  std::vector<std::uint8_t> is_start_;  // by the hash of a word's first bytes
  std::vector<std::uint32_t> first_;    // of its entries, likewise
  std::vector<Entry> entries_;
};

}  // namespace ibwhy::text
