#include "text/search/word_finder.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "base/strings.hpp"
#include "text/search/sketch.hpp"

namespace ibwhy::text {
namespace {

constexpr unsigned kHashBits = 14;  // so that a thousand words take one entry in sixteen
constexpr std::size_t kShortestHashed = 3;
constexpr unsigned char kFourthByteValues = 8;  // few, since a word of three letters takes an entry for each
constexpr auto kStartMask = std::bit_cast<std::uint32_t>(std::array<unsigned char, 4>{255, 255, 255, kFourthByteValues - 1});

std::size_t hash_of_start(const char* text) { return hash_of_quad<kHashBits, kStartMask>(text); }

}  // namespace

WordFinder::WordFinder(std::vector<std::string> words) : words_(std::move(words)), first_(1U << kHashBits), entries_(1) {
  for (std::uint32_t word = 0; word < words_.size(); ++word) {
    const std::string& letters = words_[word];
    if (letters.size() < kShortestHashed) short_words_.push_back(word);
    if (letters.size() > kShortestHashed) add_entry(letters, word);
    for (char fourth = 0; letters.size() == kShortestHashed && fourth < kFourthByteValues; ++fourth)
      add_entry(letters + fourth, word);
  }
}

void WordFinder::add_entry(const std::string& start, std::uint32_t word) {
  std::uint32_t& first = first_[hash_of_start(start.data())];
  entries_.push_back({word, first});
  first = static_cast<std::uint32_t>(entries_.size() - 1);
}

void WordFinder::find(std::string_view text, std::vector<std::uint32_t>& found) const {
  for (const std::uint32_t word : short_words_) {
    if (contains(text, words_[word])) found.push_back(word);
  }
  if (text.size() < kShortestHashed) return;
  const std::uint32_t* const first = first_.data();
  const std::size_t last = text.size() - kShortestHashed;
#pragma GCC unroll 8
  for (std::size_t at = 0; at < last; ++at) {
    if (const std::uint32_t entry = first[hash_of_start(&text[at])]) [[unlikely]]
      add_words_at(text.substr(at), entry, found);
  }
  const std::array<char, kQuadBytes> end{text[last], text[last + 1], text[last + 2]};
  add_words_at(text.substr(last), first[hash_of_start(end.data())], found);
}

void WordFinder::add_words_at(std::string_view text, std::uint32_t entry, std::vector<std::uint32_t>& found) const {
  for (; entry != 0; entry = entries_[entry].next) {
    const std::uint32_t word = entries_[entry].word;
    const std::string& letters = words_[word];
    if (letters.size() > text.size() || text[letters.size() - 1] != letters.back()) continue;
    if (text.starts_with(letters) && std::ranges::find(found, word) == found.end()) found.push_back(word);
  }
}

}  // namespace ibwhy::text
