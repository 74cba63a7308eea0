#include "text/search/word_finder.hpp"

#include <algorithm>
#include <cstring>

#include "base/strings.hpp"

namespace ibwhy::text {
namespace {

constexpr unsigned kHashBits = 14;  // so that a thousand words take one entry in sixteen
constexpr std::size_t kStartBytes = sizeof(std::uint32_t);

std::size_t hash_of_start(const char* text) {
  std::uint32_t start = 0;
  std::memcpy(&start, text, kStartBytes);
  return (start * 0x9e3779b1U) >> (32 - kHashBits);
}

}  // namespace

WordFinder::WordFinder(std::vector<std::string> words)
    : words_(std::move(words)), is_start_(1U << kHashBits), first_(1U << kHashBits, kEnd), next_(words_.size(), kEnd) {
  for (std::uint32_t word = 0; word < words_.size(); ++word) {
    if (words_[word].size() < kStartBytes) {
      short_words_.push_back(word);
      continue;
    }
    const std::size_t hash = hash_of_start(words_[word].data());
    is_start_[hash] = 1;
    next_[word] = first_[hash];
    first_[hash] = word;
  }
}

void WordFinder::find(std::string_view text, std::vector<std::uint32_t>& found) const {
  for (const std::uint32_t word : short_words_) {
    if (contains(text, words_[word])) found.push_back(word);
  }
  const std::uint8_t* is_start = is_start_.data();
  for (std::size_t at = 0; at + kStartBytes <= text.size(); ++at) {
    const std::size_t hash = hash_of_start(text.data() + at);
    if (is_start[hash] == 0) continue;
    for (std::uint32_t word = first_[hash]; word != kEnd; word = next_[word]) {
      if (text.substr(at).starts_with(words_[word]) && std::find(found.begin(), found.end(), word) == found.end()) {
        found.push_back(word);
      }
    }
  }
}

}  // namespace ibwhy::text
