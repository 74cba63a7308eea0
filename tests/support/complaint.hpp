#pragma once

#include <string>

#include "base/error.hpp"

namespace ibwhy::test {

// What the user is told when the action is refused.
template <typename Action>
std::string complaint(Action action) {
  try {
    action();
  } catch (const UserError& error) {
    return error.what();
  }
  return "(none)";
}

}  // namespace ibwhy::test
