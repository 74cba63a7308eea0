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

// What a long log is thinned by must agree with what the rules make of the rest.
inline constexpr std::uint64_t kTrapsOfOneChange = 2;  // a log may show only the going down, or only the coming back
inline constexpr double kSweepDelaySeconds = 60;       // between a trap and the change that it announced
inline constexpr double kQuickestRestartSeconds = 60;  // a link that is back sooner has only dropped

// Nothing for a symptom that is no change of a link.
std::optional<Change> change_told_by(const Symptom& symptom);

}  // namespace ibwhy::knowledge
