// A node's reason may quote a message, which is then read as if a log of no host and no time had held it.
#pragma once

#include "model/evidence.hpp"

namespace ibwhy::app {

// Beside a reading, such a message is only history, and is dropped. Without one it is given its node's name.
void settle_messages_in_reasons(Evidence& evidence);

}  // namespace ibwhy::app
