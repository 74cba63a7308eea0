#pragma once

#include "anonymize/names.hpp"
#include "model/gap.hpp"

namespace ibwhy::anonymize {

// Renames the names among a gap's arguments. Foreign text goes, and so does any argument that its kind does not
// declare.
Gap with_anonymous_arguments(Gap gap, StandIns& stand_ins);

}  // namespace ibwhy::anonymize
