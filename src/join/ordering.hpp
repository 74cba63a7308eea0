// Puts evidence in an order of its own, so that neither the order of inputs nor a repeated one changes a result.
#pragma once

#include <vector>

#include "model/evidence.hpp"

namespace ibwhy::join {

// What this run read itself, then the others from the newest, then the undated, and hearsay last.
std::vector<const View*> distinct_views(const Evidence& evidence);
std::vector<const Observation*> distinct_observations(const Evidence& evidence);  // by origin and line
// A log and its copy, or "messages" and "kern.log", tell of the same events. Only a time shows that they are the same.
void drop_copies_in_other_sources(std::vector<const Observation*>& observations);

bool is_one_text(const View& one, const View& other);
// Whether a view of another text is known to be the newer: by its time, or by the time at which it was saved. What
// ibwhy read itself supersedes the other inputs of that run, and anything supersedes hearsay.
bool supersedes(const View& one, const View& other);

// Whoever pastes a session pastes it in the order in which it happened.
template <typename One, typename Other>
bool supersedes(const One& one, const Other& other) {
  if (!is_one_text(*one.view, *other.view)) return supersedes(*one.view, *other.view);
  return one.is_named && other.is_named && !one.view->is_in_a_thread && one.line > other.line;
}

}  // namespace ibwhy::join
