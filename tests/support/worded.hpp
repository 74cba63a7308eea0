// Gaps as the operator reads them, repeats included.
#pragma once

#include <string>
#include <vector>

#include "model/gap_kinds.hpp"
#include "report/gaps.hpp"

namespace ibwhy {

inline std::vector<std::string> worded(const std::vector<Gap>& gaps) {
  std::vector<std::string> sentences;
  sentences.reserve(gaps.size());
  for (const Gap& gap : gaps) sentences.push_back(report::describe(gap));
  return sentences;
}

// One that reads exactly so.
inline Gap sentence_gap(const std::string& text) { return make_gap<GapKind::Sentence>({}, text); }

}  // namespace ibwhy
