#include "text/search/word_finder.hpp"

#include <algorithm>
#include <array>

#include "base/strings.hpp"
#include "text/search/sketch.hpp"

namespace ibwhy::text {
namespace {

constexpr unsigned kHashBits = 14;  // so that a thousand words take one entry in sixteen

}  // namespace

WordFinder::WordFinder(std::vector<std::string> words)
    : words_(std::move(words)), is_start_(1U << kHashBits), first_(1U << kHashBits, kEnd), next_(words_.size(), kEnd) {
  for (std::uint32_t word = 0; word < words_.size(); ++word) {
    if (words_[word].size() < kQuadBytes) {
      short_words_.push_back(word);
      continue;
    }
    const std::size_t hash = hash_of_quad<kHashBits>(words_[word].data());
    is_start_[hash] = 1;
    next_[word] = first_[hash];
    first_[hash] = word;
  }
}

void WordFinder::find(std::string_view text, std::vector<std::uint32_t>& found) const {
  for (const std::uint32_t word : short_words_) {
    if (contains(text, words_[word])) found.push_back(word);
  }
  // Most places that pass the table hold no word. Noting them first, with no branch, spares the processor wrong guesses.
  constexpr std::size_t kBatch = 256;
  std::array<std::uint8_t, kBatch + 1> places;  // NOLINT(*-member-init): only what was written is read
  const std::uint8_t* is_start = is_start_.data();
  for (std::size_t batch = 0; batch + kQuadBytes <= text.size(); batch += kBatch) {
    const std::size_t size = std::min(kBatch, text.size() - (kQuadBytes - 1) - batch);
    const char* const from = &text[batch];
    std::size_t count = 0;
    for (std::size_t at = 0; at < size; ++at) {
      places[count] = static_cast<std::uint8_t>(at);
      count += is_start[hash_of_quad<kHashBits>(from + at)];
    }
    for (std::size_t place = 0; place < count; ++place) add_words_at(text.substr(batch + places[place]), found);
  }
}

void WordFinder::add_words_at(std::string_view text, std::vector<std::uint32_t>& found) const {
  for (std::uint32_t word = first_[hash_of_quad<kHashBits>(text.data())]; word != kEnd; word = next_[word]) {
    const std::string& letters = words_[word];
    if (letters.size() > text.size() || text[letters.size() - 1] != letters.back()) continue;
    if (text.starts_with(letters) && std::ranges::find(found, word) == found.end()) found.push_back(word);
  }
}

}  // namespace ibwhy::text
