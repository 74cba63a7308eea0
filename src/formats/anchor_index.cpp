#include "formats/anchor_index.hpp"

#include <algorithm>

#include "formats/format.hpp"

namespace ibwhy::formats {
namespace {

// The blank after a word may be a tab.
std::vector<std::string> in_both_spellings(const std::vector<std::string>& words) {
  std::vector<std::string> spellings = words;
  for (const std::string& word : words) {
    if (word.ends_with(' ')) spellings.emplace_back(word).back() = '\t';
  }
  return spellings;
}

}  // namespace

AnchorIndex::AnchorIndex() : anchors_(index_formats()) {
  std::ranges::sort(words_);
  words_.erase(std::unique(words_.begin(), words_.end()), words_.end());
}

std::vector<std::string> AnchorIndex::index_formats() {
  std::vector<std::string> anchors;
  for (std::size_t format = 0; format < all_formats().size(); ++format) {
    for (const std::string& word : in_both_spellings(all_formats()[format].first_words))
      first_words_.at(static_cast<unsigned char>(word.front())).push_back({words_.emplace_back(word), format});
    for (const std::string& word : in_both_spellings(all_formats()[format].anchors)) {
      anchors.push_back(words_.emplace_back(word));
      formats_of_anchors_.push_back(format);
    }
  }
  return anchors;
}

std::vector<std::string> AnchorIndex::only_first_words() const {
  std::vector<std::string> words = words_;
  std::erase_if(words, [&](const std::string& word) { return std::ranges::count(anchors_.words(), word) > 0; });
  return words;
}

void AnchorIndex::find(std::string_view text, std::vector<std::size_t>& formats) const {
  formats.clear();
  if (text.empty()) return;
  const auto add = [&](std::size_t format) {
    if (std::ranges::find(formats, format) == formats.end()) formats.push_back(format);
  };
  for (const auto& [word, format] : first_words_.at(static_cast<unsigned char>(text.front()))) {
    if (text.starts_with(word)) add(format);
  }
  thread_local std::vector<std::uint32_t> found;
  found.clear();
  anchors_.find(text, found);
  for (const std::uint32_t anchor : found) add(formats_of_anchors_[anchor]);
}

}  // namespace ibwhy::formats
