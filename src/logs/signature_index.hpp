#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "knowledge/signature.hpp"
#include "text/search/word_finder.hpp"

namespace ibwhy::logs {

// Tells which few signatures and producers are worth trying on a text, by its anchors.
class SignatureIndex {
 public:
  struct Candidates {
    std::vector<const knowledge::Signature*> signatures;  // in the catalog's order, but fallbacks last
    std::vector<const knowledge::Producer*> producers;    // those that can fail
  };

  explicit SignatureIndex(const knowledge::SignatureSet& set);

  const knowledge::SignatureSet& set() const { return set_; }
  const text::WordFinder& anchors() const { return finder_; }
  // For a text that holds the anchors with these indices.
  void gather(std::span<const std::uint32_t> anchors, Candidates& candidates) const;

 private:
  std::vector<std::string> index_anchors();

  const knowledge::SignatureSet& set_;
  std::vector<Candidates> by_anchor_;
  text::WordFinder finder_;
};

}  // namespace ibwhy::logs
