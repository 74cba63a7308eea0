#include "formats/host/gid_tables.hpp"

#include <algorithm>

namespace ibwhy::formats {
namespace {

// InfiniBand's GIDs have the type of RoCE v1, and no interface.
bool is_only_of_roce(const GidEntry& gid) {
  return gid.version == RoceVersion::V2 || gid.scope == GidScope::Ipv4 || !gid.interface.empty();
}

}  // namespace

bool add_gid(RoceReading& roce, GidEntry entry) {
  const auto place = std::ranges::lower_bound(roce.gids, entry.index, {}, &GidEntry::index);
  if (place != roce.gids.end() && place->index == entry.index) return false;
  roce.gids.insert(place, std::move(entry));
  return true;
}

bool has_only_link_local_gids(const RoceReading& roce) {
  return std::ranges::all_of(roce.gids, [](const GidEntry& gid) { return gid.scope == GidScope::LinkLocal; });
}

void settle_gid_tables(NodeReading& node) {
  for (RoceReading& roce : node.roce) {
    LinkLayer& layer = node.port(roce.port).status.layer;
    if (layer == LinkLayer::Unknown && std::ranges::any_of(roce.gids, is_only_of_roce)) layer = LinkLayer::Ethernet;
    // Later slots may belong to a VLAN, or to a container's macvlan.
    if (roce.interface.empty() && !roce.gids.empty() && roce.gids.front().index == 0)
      roce.interface = roce.gids.front().interface;
    std::erase_if(roce.gids, [](const GidEntry& gid) { return gid.address.empty(); });
  }
  std::erase_if(node.roce,
                [&](const RoceReading& roce) { return node.port(roce.port).status.layer != LinkLayer::Ethernet; });
}

}  // namespace ibwhy::formats
