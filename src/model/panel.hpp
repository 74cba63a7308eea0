// How the ports of a switch are named on its front panel, where that is not by their numbers.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/node.hpp"

namespace ibwhy {

// As the switch's own software writes it: "1/18/1" for the first port in cage 18, "1/7" for port 7 of a switch with
// one port in each cage. Nothing where no rule gives it, as on a director. `port_count` may be zero for "not known".
std::optional<std::string> panel_label(const NodeIdentity& node, int port_count, int port);
std::optional<int> port_with_panel_label(const NodeIdentity& node, int port_count, std::string_view label);

// The first lane of its module that a switch's port uses, where a rule gives it.
std::optional<int> first_module_lane(const NodeIdentity& node, int port);

}  // namespace ibwhy
