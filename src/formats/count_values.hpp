#pragma once

#include <cstddef>

#include "model/evidence.hpp"

namespace ibwhy::formats {

// A measure of how much the readers took from some text, by which to compare two ways of reading it.
std::size_t count_values(const Evidence& read);

}  // namespace ibwhy::formats
