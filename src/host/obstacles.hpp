// Whether a program could open the adapters: their device files, and the libraries that drive them.
#pragma once

#include <string>
#include <vector>

#include "model/evidence.hpp"

namespace ibwhy::host {

// Touches no card. What `root` has no folder for, as a copy may lack dev or usr, is not judged.
std::vector<Obstacle> find_obstacles(const std::string& root, const View& view);

}  // namespace ibwhy::host
