#include "logs/signature_index.hpp"

#include <algorithm>
#include <map>

namespace ibwhy::logs {
namespace {

using knowledge::Signature;

void put_in_order(SignatureIndex::Candidates& candidates) {
  auto& [signatures, producers] = candidates;
  std::sort(signatures.begin(), signatures.end(), [](const Signature* left, const Signature* right) {
    return std::pair(left->is_fallback, left) < std::pair(right->is_fallback, right);
  });
  signatures.erase(std::unique(signatures.begin(), signatures.end()), signatures.end());
  std::sort(producers.begin(), producers.end());
  producers.erase(std::unique(producers.begin(), producers.end()), producers.end());
}

}  // namespace

SignatureIndex::SignatureIndex(const knowledge::SignatureSet& set) : set_(set), finder_(index_anchors()) {}

std::vector<std::string> SignatureIndex::index_anchors() {
  std::map<std::string, Candidates> by_word;
  for (const Signature& signature : set_.signatures) {
    for (const std::string& word : signature.anchors) by_word[word].signatures.push_back(&signature);
  }
  for (const knowledge::Producer& producer : set_.producers) {
    if (!producer.failure) continue;
    for (const std::string& word : producer.anchors) by_word[word].producers.push_back(&producer);
  }
  std::vector<std::string> words;
  for (auto& [word, candidates] : by_word) {
    put_in_order(candidates);
    words.push_back(word);
    by_anchor_.push_back(std::move(candidates));
  }
  return words;
}

void SignatureIndex::gather(std::span<const std::uint32_t> anchors, Candidates& candidates) const {
  candidates.signatures.clear();
  candidates.producers.clear();
  for (const std::uint32_t anchor : anchors) {
    const Candidates& more = by_anchor_[anchor];
    candidates.signatures.insert(candidates.signatures.end(), more.signatures.begin(), more.signatures.end());
    candidates.producers.insert(candidates.producers.end(), more.producers.begin(), more.producers.end());
  }
  if (anchors.size() > 1) put_in_order(candidates);
}

}  // namespace ibwhy::logs
