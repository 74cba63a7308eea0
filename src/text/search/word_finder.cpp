#include "text/search/word_finder.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "base/strings.hpp"
#include "text/search/sketch.hpp"

namespace ibwhy::text {
namespace {

constexpr unsigned kHashBits = 14;  // so that a thousand words take one entry in sixteen
constexpr std::size_t kShortestHashed = 3;
constexpr unsigned char kFourthByteValues = 8;  // few, since a word of three letters takes an entry for each
constexpr auto kStartMask =
    std::bit_cast<std::uint32_t>(std::array<unsigned char, 4>{255, 255, 255, kFourthByteValues - 1});

std::size_t hash_of_start(const char* text) { return hash_of_quad<kHashBits, kStartMask>(text); }

}  // namespace

WordFinder::WordFinder(std::vector<std::string> words)
    : words_(std::move(words)), is_start_(1U << kHashBits), first_(is_start_.size()), entries_(1) {
  for (std::uint32_t word = 0; word < words_.size(); ++word) {
    const std::string& letters = words_[word];
    if (letters.size() < kShortestHashed) short_words_.push_back(word);
    if (letters.size() > kShortestHashed) add_entry(letters, word);
    for (char fourth = 0; letters.size() == kShortestHashed && fourth < kFourthByteValues; ++fourth)
      add_entry(letters + fourth, word);
  }
}

void WordFinder::add_entry(const std::string& start, std::uint32_t word) {
  const std::size_t hash = hash_of_start(start.data());
  const std::string& letters = words_[word];
  entries_.push_back({head_of(letters), head_of(std::string(letters.size(), '\xff')), word, first_[hash]});
  first_[hash] = static_cast<std::uint32_t>(entries_.size() - 1);
  is_start_[hash] = 1;
}

void WordFinder::find(std::string_view text, std::vector<std::uint32_t>& found) const {
  for (const std::uint32_t word : short_words_) {
    if (contains(text, words_[word])) found.push_back(word);
  }
  if (text.size() < kShortestHashed) return;
  // Noting the likely places first, with no branch, spares the processor a wrong guess for each.
  constexpr std::size_t kBatch = 256;
  std::array<std::uint8_t, kBatch> places{};
  const std::uint8_t* const is_start = is_start_.data();
  const std::size_t last = text.size() - kShortestHashed;
  for (std::size_t batch = 0; batch < last; batch += kBatch) {
    const char* const from = &text[batch];
    const std::size_t size = std::min(kBatch, last - batch);
    std::size_t count = 0;
#pragma GCC unroll 8
    for (std::size_t at = 0; at < size; ++at) {
      places[count] = static_cast<std::uint8_t>(at);
      count += is_start[hash_of_start(from + at)];
    }
    for (const std::size_t at : std::span(places).first(count))
      add_words_at(text.substr(batch + at), hash_of_start(from + at), found);
  }
  const std::array<char, kQuadBytes> end{text[last], text[last + 1], text[last + 2]};
  add_words_at(text.substr(last), hash_of_start(end.data()), found);
}

void WordFinder::add_words_at(std::string_view text, std::size_t hash, std::vector<std::uint32_t>& found) const {
  const Head head = head_of(text);
  for (std::uint32_t index = first_[hash]; index != 0; index = entries_[index].next) {
    const Entry& entry = entries_[index];
    if ((head & entry.mask) != entry.head || !text.starts_with(words_[entry.word])) continue;
    if (std::ranges::find(found, entry.word) == found.end()) found.push_back(entry.word);
  }
}

}  // namespace ibwhy::text
