// What the readers of GID tables share.
#pragma once

#include <cstdint>

#include "model/node.hpp"

namespace ibwhy::formats {

inline constexpr std::uint64_t kMostGidSlots = 4096;  // of one port; no driver has more than 1,024

// Keeps the table in order. Returns false if it has that index already.
bool add_gid(RoceReading& roce, GidEntry entry);

// If its table may have been cut short, there is no telling whether it has an address.
bool has_only_link_local_gids(const RoceReading& roce);

// For an adapter that has been read to its end. Only Ethernet ports keep their GIDs, and those may show that a port is
// one.
void settle_gid_tables(NodeReading& node);

}  // namespace ibwhy::formats
