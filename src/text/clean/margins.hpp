// What a program puts in front of every line that passes through it, whatever the line is: a time, or a number.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/moment.hpp"

namespace ibwhy::text {

// Behind a margin stands the line as it was printed, with its indent, prompt or label.
class Margins {
 public:
  explicit Margins(std::string_view start_of_input);

  // Returns the time that the margin told.
  std::optional<Moment> take(std::string_view& line) const;
  std::string taken_from_all(std::string_view text) const;

 private:
  // These look like the start of an ordinary line, so they count only if nearly every line has one.
  bool has_labels_ = false;  // which tell no date
  bool has_plain_times_ = false;
};

}  // namespace ibwhy::text
