#include "scan/adapters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/error.hpp"
#include "base/strings.hpp"

namespace ibwhy::scan {
namespace {

using Ports = std::vector<LocalPort>;

std::string names_of(const Ports& ports) {
  std::vector<std::string> names;
  for (const LocalPort& port : ports) names.push_back(port.name());
  return listed(names);
}

// Keeps the ports that pass. If none does, `problem` is told their names.
template <typename Test>
void require(Ports& ports, Test passes, std::string_view problem) {
  if (std::ranges::none_of(ports, passes)) throw UserError(fmt::format(fmt::runtime(problem), names_of(ports)));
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

// Its driver calls the link layer InfiniBand, but its datagrams are different. udev may rename hfi1_0 to opap5s0.
bool LocalPort::is_omni_path() const { return device.starts_with("hfi1") || device.starts_with("opa"); }

// The devices of a multi-plane adapter share one port GUID.
bool LocalPort::is_plane_of(const LocalPort& data) const {
  return sends_smps && !data.sends_smps && guid && guid == data.guid && device != data.device;
}

std::string why_not_opened(const LocalPort& port, int result, int error) {
  const int cause = result == -EIO ? error : -result;  // libibumad returns EIO whenever open fails
  const std::string name = port.name();
  switch (cause) {
    case EACCES:
      return fmt::format("no permission to open {} (/dev/infiniband/umad*). Run ibwhy as root, with sudo", name);
    case EPERM:
      return fmt::format(
          "a container or job has no permission to open {} (/dev/infiniband/umad*). Run ibwhy as root outside it, or "
          "grant it that device",
          name);
    case ENOENT:
      return fmt::format("/dev/infiniband has no umad device for {}. In a container, pass that folder in", name);
    case EOPNOTSUPP:
      return fmt::format("{} has no management device: the ib_umad module is not loaded. Run `sudo modprobe ib_umad`",
                         name);
    case EINVAL:
      return fmt::format(
          "ib_umad is loaded, but libibumad finds no management device for {}. The kernel log may say why, or a newer "
          "rdma-core may be needed for this many ports",
          name);
    default: return fmt::format("{} cannot be opened: {}. `ibwhy host` checks the adapter", name, std::strerror(cause));
  }
}

std::vector<Outlet> choose_outlets(const Ports& ports, const std::string& device, int number) {
  if (ports.empty()) {
    throw UserError(
        "this machine has no InfiniBand adapter, or its driver is not loaded. Run the scan on a host in the fabric. "
        "If `lspci` shows a card here, load its driver (`modprobe mlx5_ib` for most) and run `ibwhy host`");
  }
  Ports chosen = ports;
  require(
      chosen, [&](const LocalPort& port) { return device.empty() || port.device == device; },
      "the adapter given with -C is not on this machine, which has {}");
  require(
      chosen, [](const LocalPort& port) { return port.layer != LinkLayer::Unknown; },
      "the state of {} cannot be read; `ibwhy host` looks into why");
  require(
      chosen, [&](const LocalPort& port) { return number == 0 || port.number == number; },
      "the port given with -P does not exist; there is {}");
  require(
      chosen, [](const LocalPort& port) { return port.layer == LinkLayer::InfiniBand; },
      "only Ethernet ports were found ({}), and a scan needs InfiniBand. Run it on a host in the fabric, or see the "
      "port's LINK_TYPE with `mstconfig query`");
  require(
      chosen, [](const LocalPort& port) { return !port.is_omni_path(); },
      "only Omni-Path ports were found ({}), and a scan needs InfiniBand");
  require(
      chosen, [&](const LocalPort& port) { return !port.manages_nvswitches || !device.empty(); },
      "the only InfiniBand ports here manage this machine's NVSwitches ({}), and lead to no fabric. Run the scan on a "
      "host in the fabric, or `ibwhy host` if this one should have more adapters. -C scans from one all the same");
  require(
      chosen, [](const LocalPort& port) { return port.physical == PhysicalState::LinkUp; },
      "the local link is down ({}). Check the cable and that the switch has power, run `ibwhy host`, or scan from "
      "another host");
  require(
      chosen, [&](const LocalPort& port) { return !outlets_of(port, ports).empty(); },
      "management datagrams cannot be sent from {}, as is usual for a virtual function. Scan from the hypervisor or "
      "from another host. A multi-plane adapter needs `sudo rdma dev add smi0 type SMI parent DEVICE` first");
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
