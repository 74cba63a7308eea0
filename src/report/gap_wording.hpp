// The sentence for each kind of gap, with placeholders for its arguments:
//
//   {source}            the gap's source, with its line
//   {delivery}          the same, and who sent the snapshot there: "job.out:3 (from cn3)"
//   {name}              an argument as it is; a list as "a, b and 4 more", and hosts as a hostlist
//   {name:,}            a number with commas
//   {name:line}         a number of things: "1 line", "3 lines"
//   {name:is|are}       the first if the list holds one, and otherwise the second
//   [, nor {name} more] left out if the argument is empty, zero or withheld
#pragma once

#include <string_view>

#include "model/gap.hpp"

namespace ibwhy::report {

struct GapWording {
  GapKind kind{};
  std::string_view text;
  std::string_view advice;     // further sentences, which a report's first line leaves out
  bool prevents_scan = false;  // the text gives the reason
};

const GapWording& wording_of(GapKind kind);

}  // namespace ibwhy::report
