// This machine's ports, and which of them to scan from.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <exception>
#include "model/gap.hpp"
#include "model/port.hpp"
#include "scan/wire/transport.hpp"

namespace ibwhy::scan {

// Why no scan can start from a port, or from any.
struct CannotScan : std::exception {
  explicit CannotScan(Gap why) : gap(std::move(why)) {}
  const char* what() const noexcept override { return "cannot scan"; }

  Gap gap;
};

struct LocalPort {
  std::string device;
  int number = 0;
  Guid guid;
  LinkLayer layer = LinkLayer::InfiniBand;  // Unknown: the device could not be read
  PhysicalState physical = PhysicalState::LinkUp;
  bool sends_smps = true;
  bool has_physical_function = false;     // it is a virtual function of a card that this machine owns
  bool manages_nvswitches = false;        // it leads to the NVSwitches of this machine's GPU board, and to no fabric
  std::vector<std::uint16_t> partitions;  // its whole P_Key table

  std::string name() const;  // "mlx5_0 port 1"
  GapItem gap_item() const;
  bool is_omni_path() const;
  bool is_plane_of(const LocalPort& data) const;
};

// The two are the same but on a multi-plane adapter, which has a device for SMPs and another for everything else.
struct Outlet {
  LocalPort smps;
  LocalPort data;
};

class Adapters {
 public:
  virtual ~Adapters() = default;

  virtual std::vector<LocalPort> list_ports() = 0;
  // Throws CannotScan.
  virtual std::unique_ptr<Transport> open(const Outlet& outlet) = 0;
};

std::unique_ptr<Adapters> umad_adapters();

// What to tell the user when umad_open_port returned `result` and left `error` in errno.
Gap why_not_opened(const LocalPort& port, int result, int error);

// Every port with link that matches `device` and `number`, where empty and zero match any, but an NVSwitch management
// port only by name. With none, throws CannotScan.
std::vector<Outlet> choose_outlets(const std::vector<LocalPort>& ports, const std::string& device, int number);

}  // namespace ibwhy::scan
