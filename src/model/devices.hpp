// What is known of particular chips.
#pragma once

#include "model/node.hpp"

namespace ibwhy {

// Others may not answer these vendor attributes at all, which costs a timeout each.
bool reports_fdr10(const NodeIdentity& node);
bool reports_firmware(const NodeIdentity& node);

// The SHARP engine inside a switch: it looks like an adapter, and has no cable.
bool is_aggregation_node(const NodeIdentity& node);

// HGX B200 and B300 boards manage their NVSwitches through a ConnectX whose functions look like InfiniBand ports.
// Either test tells one. Not all of its functions carry the mark in their vital product data.
bool is_nvswitch_board(std::string_view board_id);
bool has_nvswitch_mark(std::string_view vital_product_data);

// From Switch-IB on, the vendor's subnet manager turns adaptive routing on unless it is told not to.
bool routes_adaptively_by_default(const NodeIdentity& node);

}  // namespace ibwhy
