#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

namespace ibwhy::scan {

// How long work is watched and cut short. Either function may be empty.
struct Monitor {
  std::function<void(std::string_view stage, std::size_t done, std::size_t total)> on_progress;  // total 0: not known
  std::function<bool()> is_interrupted;
};

}  // namespace ibwhy::scan
