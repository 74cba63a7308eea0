// Whether a program could open the adapters: their device files, and the libraries that drive them.
#pragma once

#include <string>
#include <vector>

#include "model/evidence.hpp"

namespace ibwhy::host {

// Touches no card. A `root` that is a copy, without device files or without libraries, is not judged for those.
std::vector<Obstacle> find_obstacles(const std::string& root, const View& view);

}  // namespace ibwhy::host
