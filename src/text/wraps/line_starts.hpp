#pragma once

#include <span>
#include <string>
#include <unordered_map>

#include "text/wraps/rows.hpp"

namespace ibwhy::text {

// Tells the rows with which a line plainly starts. The others may be the rest of the row above.
class LineStarts {
 public:
  explicit LineStarts(std::span<const Row> rows) : rows_(rows) {}

  // For any row but the first.
  bool starts_line(std::size_t index);

 private:
  bool starts_like_known_line(std::size_t index);

  std::span<const Row> rows_;
  std::unordered_map<std::string, std::size_t> shortest_above_;  // by how a row opens; filled on first use
};

}  // namespace ibwhy::text
