#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "knowledge/signature.hpp"
#include "model/observation.hpp"

namespace ibwhy::logs {

// Some of a passage's text.
struct Stretch {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::string_view of(std::string_view text) const { return text.substr(begin, end - begin); }
};

struct FindsSummary {
  bool has_specific = false;                     // one of the known messages is no fallback
  const knowledge::Producer* failing = nullptr;  // if there is none, and yet it reads like this one's failure
  Stretch failure;
  bool is_cut = false;          // or that was cut off, and may be one
  bool shows_producer = false;  // which makes the input a log
};

// What starts in the head of one passage.
struct Finds : FindsSummary {
  struct Known {
    const knowledge::Signature* signature = nullptr;
    Stretch match;
    Fields fields;
  };

  std::vector<Known> known;  // in the order of the text
};

}  // namespace ibwhy::logs
