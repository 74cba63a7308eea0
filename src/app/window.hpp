// --from and --until, for what comes in snapshots. Logs meet the window while they are read.
#pragma once

#include "base/moment.hpp"
#include "model/evidence.hpp"

namespace ibwhy::app {

// Passes over the messages outside the window, and each of ibwhy's own readings that one from inside it replaces.
// Other tools' output and baselines stay, as they do when they are read from their own files.
void keep_to_window(Case& a_case, const Window& window);

// Enough for --since, whose readings are earlier by design.
void keep_messages_to_window(Evidence& evidence, const Window& window);

}  // namespace ibwhy::app
