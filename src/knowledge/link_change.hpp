// The symptoms by which a manager's log tells that a link went down or came back.
#pragma once

#include <cstdint>
#include <optional>

#include "knowledge/symptom.hpp"

namespace ibwhy::knowledge {

enum class Change : std::uint8_t {
  Down,
  Up,
  Bounce,    // down and up again between two sweeps
  Counted,   // the port's counter of link-downs grew
  Left,      // the manager lost sight of a port, which a link further up can cause as well
  NodeLeft,  // the same of a whole host or switch
};

// Nothing for a symptom that is no change of a link.
std::optional<Change> change_told_by(const Symptom& symptom);

}  // namespace ibwhy::knowledge
