// The device and port that an mlxlink command line asks about.
#pragma once

#include "formats/host/labels.hpp"
#include "model/node.hpp"

namespace ibwhy::formats {

struct MlxlinkTarget {
  NodeIdentity identity;
  int port = 1;
};

// A port whose label gives no number becomes a node of its own, with the label in its description.
MlxlinkTarget mlxlink_target(const Invocation& command);

}  // namespace ibwhy::formats
