#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "text/search/word_finder.hpp"

namespace ibwhy::formats {

// Finds the formats whose anchors or first words a line holds.
class AnchorIndex {
 public:
  AnchorIndex();

  const std::vector<std::string>& words() const { return words_; }
  std::vector<std::string> only_first_words() const;
  // By their places in all_formats().
  void find(std::string_view text, std::vector<std::size_t>& formats) const;

 private:
  struct FirstWord {
    std::string word;
    std::size_t format = 0;
  };

  std::vector<std::string> index_formats();

  std::vector<std::string> words_;
  std::array<std::vector<FirstWord>, 256> first_words_;  // by their first byte
  std::vector<std::size_t> formats_of_anchors_;
  text::WordFinder anchors_;
};

}  // namespace ibwhy::formats
