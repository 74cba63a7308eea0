// The prefixes with which libraries and daemons tell host and time. They stay in the text, where patterns may use them.
#pragma once

#include <optional>
#include <string_view>

#include "base/moment.hpp"

namespace ibwhy::text {

struct LibraryPrefix {
  std::string_view host;
  std::optional<Moment> time;
  std::size_t size = 0;          // zero: there is none
  bool is_unmistakable = false;  // even in the middle of a line, it starts a message
};

LibraryPrefix read_library_prefix(std::string_view text);

}  // namespace ibwhy::text
