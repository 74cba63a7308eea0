// Puts evidence in an order of its own, so that neither the order of inputs nor a repeated one changes a result.
#pragma once

#include <vector>

#include "model/evidence.hpp"

namespace ibwhy::join {

// What this run read itself, then the others from the newest, then the undated, and hearsay last.
std::vector<const View*> distinct_views(const Evidence& evidence);
std::vector<const Observation*> distinct_observations(const Evidence& evidence);  // by origin and line

bool is_one_text(const View& one, const View& other);  // so that their lines tell which came first
// Whether the first reading is known to be the newer: by its time, by its line in the same text, or by the time at
// which it was saved. Anything supersedes hearsay.
bool supersedes(const View& one, std::uint32_t line, const View& other, std::uint32_t other_line);

template <typename One, typename Other>
bool supersedes(const One& one, const Other& other) {
  return supersedes(*one.view, one.line, *other.view, other.line);
}

}  // namespace ibwhy::join
