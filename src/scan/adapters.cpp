#include "scan/adapters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "model/gap_kinds.hpp"

namespace ibwhy::scan {
namespace {

using Ports = std::vector<LocalPort>;

std::vector<GapItem> names_of(const Ports& ports) {
  std::vector<GapItem> names;
  for (const LocalPort& port : ports) names.push_back(port.gap_item());
  return names;
}

// Keeps the ports that pass. If none does, the gap names them.
template <GapKind Otherwise, typename Test>
void require(Ports& ports, Test passes) {
  if (std::ranges::none_of(ports, passes)) throw CannotScan(make_gap<Otherwise>({}, names_of(ports)));
  std::erase_if(ports, [&](const LocalPort& port) { return !passes(port); });
}

std::vector<Outlet> outlets_of(const LocalPort& port, const Ports& all) {
  std::vector<Outlet> outlets;
  for (const LocalPort& other : all) {
    if (port.is_plane_of(other)) return {{port, other}};
    if (other.is_plane_of(port) && other.physical == PhysicalState::LinkUp) outlets.push_back({other, port});
  }
  if (port.sends_smps) outlets.push_back({port, port});
  return outlets;
}

}  // namespace

std::string LocalPort::name() const {
  return layer == LinkLayer::Unknown ? device : fmt::format("{} port {}", device, number);
}

GapItem LocalPort::gap_item() const {
  return {device, layer == LinkLayer::Unknown ? std::nullopt : std::optional(number)};
}

// Its driver calls the link layer InfiniBand, but its datagrams are different. udev may rename hfi1_0 to opap5s0.
bool LocalPort::is_omni_path() const { return device.starts_with("hfi1") || device.starts_with("opa"); }

// The devices of a multi-plane adapter share one port GUID.
bool LocalPort::is_plane_of(const LocalPort& data) const {
  return sends_smps && !data.sends_smps && guid && guid == data.guid && device != data.device;
}

Gap why_not_opened(const LocalPort& port, int result, int error) {
  const int cause = result == -EIO ? error : -result;  // libibumad returns EIO whenever open fails
  const GapItem name = port.gap_item();
  switch (cause) {
    case EACCES: return make_gap<GapKind::UmadNeedsRoot>({}, name);
    case EPERM: return make_gap<GapKind::UmadDeniedToContainer>({}, name);
    case ENOENT: return make_gap<GapKind::UmadFileMissing>({}, name);
    case EOPNOTSUPP: return make_gap<GapKind::UmadNotLoaded>({}, name);
    case EINVAL: return make_gap<GapKind::UmadDeviceNotFound>({}, name);
    default: return make_gap<GapKind::UmadNotOpened>({}, name, std::strerror(cause));
  }
}

std::vector<Outlet> choose_outlets(const Ports& ports, const std::string& device, int number) {
  if (ports.empty()) throw CannotScan(make_gap<GapKind::ScanWithoutAdapter>());
  Ports chosen = ports;
  require<GapKind::ScanNoSuchAdapter>(chosen,
                                      [&](const LocalPort& port) { return device.empty() || port.device == device; });
  require<GapKind::ScanPortsUnreadable>(chosen, [](const LocalPort& port) { return port.layer != LinkLayer::Unknown; });
  require<GapKind::ScanNoSuchPort>(chosen, [&](const LocalPort& port) { return number == 0 || port.number == number; });
  require<GapKind::ScanOnlyEthernet>(chosen, [](const LocalPort& port) { return port.layer == LinkLayer::InfiniBand; });
  require<GapKind::ScanOnlyOmniPath>(chosen, [](const LocalPort& port) { return !port.is_omni_path(); });
  require<GapKind::ScanOnlyNvswitchPorts>(
      chosen, [&](const LocalPort& port) { return !port.manages_nvswitches || !device.empty(); });
  require<GapKind::ScanLinkDown>(chosen, [](const LocalPort& port) { return port.physical == PhysicalState::LinkUp; });
  require<GapKind::ScanCannotSend>(chosen, [&](const LocalPort& port) { return !outlets_of(port, ports).empty(); });
  // A virtual function shares its card's cable. The kernel refuses its SMPs or drops them, which would look like a
  // fault.
  if (!std::ranges::all_of(chosen, &LocalPort::has_physical_function))
    std::erase_if(chosen, [](const LocalPort& port) { return port.has_physical_function; });
  std::vector<Outlet> outlets;
  for (const LocalPort& port : chosen) {
    for (Outlet& outlet : outlets_of(port, ports)) {
      const auto is_same = [&](const Outlet& other) { return other.smps.name() == outlet.smps.name(); };
      if (std::ranges::none_of(outlets, is_same)) outlets.push_back(std::move(outlet));
    }
  }
  return outlets;
}

}  // namespace ibwhy::scan
