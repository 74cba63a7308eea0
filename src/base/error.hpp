#pragma once

#include <stdexcept>

namespace ibwhy {

// A mistake that the operator can mend. The message names the cause, and is shown as it is.
class UserError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace ibwhy
