#pragma once

#include "report/fabric_map.hpp"

namespace ibwhy::report {

// Sizes and places the boxes so that they fit a page, breaking their labels into lines where they must.
void lay_out(FabricMap& map);

}  // namespace ibwhy::report
