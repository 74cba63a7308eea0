// Finds the widths at which parts of a text were wrapped, and so which rows go on in the next.
//
// Within a wrapped stretch no row is longer than the width, and every row that goes on is just that long. So each set
// of rows with one length, and none longer between them, is weighed: against a table, whose rows start alike, and
// against mail's wrapping between words, which leaves more rows a little short of the width than at it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "text/wraps/rows.hpp"
#include "text/wraps/seams.hpp"

namespace ibwhy::text {

struct Joint {
  std::size_t margin = 0;       // the bytes at the start of the next row that were added after wrapping
  bool has_lost_blank = false;  // the copy trimmed it from the end of this one
};

using Joints = std::vector<std::optional<Joint>>;  // by row
using Widths = std::set<std::size_t>;

// A mistake in a large input would spread, and make all of it slow to read.
enum class Proof : std::uint8_t { Usual, Strong };

// `widths` are those known from other parts of the input, which need no more proof. It adds those that it finds.
Joints find_joints(std::span<const Row> rows, std::span<const Ruler> rulers, const FitOf& fit_of, Proof proof,
                   Widths& widths);

}  // namespace ibwhy::text
