// Reads that can hang run in child processes. A wait for a card's firmware cannot be interrupted, so a thread that
// is caught in one would keep the whole program from exiting; a child can be left behind.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "host/answers.hpp"
#include "input/file_tree.hpp"

namespace ibwhy::host {

using Deadline = std::chrono::steady_clock::time_point;
Deadline after(Deadline start, double seconds);

// Reads from a tree and keeps nothing: the parent repeats it afterwards, on the answers.
using Task = std::function<void(const input::FileTree&)>;

struct Outcome {
  bool is_done = false;
  std::string open_path;  // the read that was under way at the deadline
  double open_seconds = 0;
};

// Runs each task in a child of its own, and returns by the deadline with one outcome for each.
std::vector<Outcome> run_in_children(const input::FileTree& tree, const std::vector<Task>& tasks, Deadline deadline,
                                     RememberedTree& answers);

}  // namespace ibwhy::host
