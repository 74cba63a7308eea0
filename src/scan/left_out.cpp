#include "scan/left_out.hpp"

#include <algorithm>
#include <optional>

#include "model/gap_kinds.hpp"

namespace ibwhy::scan {
namespace {

bool holds_port(const View& view, Guid guid) {
  return guid && std::ranges::any_of(view.nodes, [&](const NodeReading& node) {
           return std::ranges::any_of(node.ports, [&](const PortReading& port) { return port.status.guid == guid; });
         });
}

class LeftOutPorts {
 public:
  LeftOutPorts(const std::vector<LocalPort>& ports, const std::string& device, int number,
               const std::vector<const View*>& scanned)
      : ports_(ports), device_(device), number_(number), scanned_(scanned) {}

  void report_to(Evidence& evidence) const {
    std::vector<GapItem> nvswitch;
    std::vector<GapItem> omni_path;
    for (const LocalPort& port : ports_) {
      if (!is_wanted(port) || port.layer == LinkLayer::Ethernet || port.has_physical_function) continue;
      if (port.manages_nvswitches && device_.empty()) {
        nvswitch.push_back(port.gap_item());
      } else if (port.is_omni_path()) {
        omni_path.push_back(port.gap_item());
      } else if (const std::optional<Gap> gap = gap_at(port)) {
        evidence.gaps.push_back(*gap);
      }
    }
    if (!nvswitch.empty()) {
      evidence.not_checked.push_back(make_gap<GapKind::LocalNvswitchPorts>({}, nvswitch));
    }
    if (!omni_path.empty()) evidence.not_checked.push_back(make_gap<GapKind::LocalOmniPathPorts>({}, omni_path));
  }

 private:
  // To ask for a multi-plane adapter's data device is to ask for all its planes.
  bool is_wanted(const LocalPort& port) const {
    const LocalPort* data = data_port_of(port);
    return is_asked_for(port) || (data != nullptr && is_asked_for(*data));
  }

  // The ports of a device that cannot be read have no numbers.
  bool is_asked_for(const LocalPort& port) const {
    return (device_.empty() || port.device == device_) &&
           (number_ == 0 || port.number == number_ || port.layer == LinkLayer::Unknown);
  }

  const LocalPort* data_port_of(const LocalPort& plane) const {
    const auto data = std::ranges::find_if(ports_, [&](const LocalPort& other) { return plane.is_plane_of(other); });
    return data != ports_.end() ? &*data : nullptr;
  }

  bool has_planes(const LocalPort& data) const {
    return std::ranges::any_of(ports_, [&](const LocalPort& other) { return other.is_plane_of(data); });
  }

  std::optional<Gap> gap_at(const LocalPort& port) const {
    // Planes share a GUID, so a view that holds it says nothing of any one of them.
    if (const LocalPort* data = data_port_of(port); data != nullptr) {
      if (port.physical == PhysicalState::LinkUp || data->physical != PhysicalState::LinkUp) return std::nullopt;
      return make_gap<GapKind::LocalPlaneWithoutLink>({}, port.gap_item(), data->device);
    }
    std::optional<Gap> gap = why_unusable(port);
    const auto shows_port = [&](const View* view) { return holds_port(*view, port.guid); };
    return gap && std::ranges::none_of(scanned_, shows_port) ? gap : std::nullopt;
  }

  // Nothing for a port that can be scanned from, or that leads nowhere.
  std::optional<Gap> why_unusable(const LocalPort& port) const {
    if (port.layer == LinkLayer::Unknown || port.physical == PhysicalState::Unknown) {
      return make_gap<GapKind::LocalPortUnreadable>({}, port.gap_item());
    }
    if (port.physical == PhysicalState::ErrorRecovery) {
      return make_gap<GapKind::LocalLinkRecovering>({}, port.gap_item());
    }
    if (port.physical != PhysicalState::LinkUp || port.sends_smps || has_planes(port)) return std::nullopt;
    return make_gap<GapKind::LocalPortCannotSend>({}, port.gap_item(), port.device);
  }

  const std::vector<LocalPort>& ports_;
  const std::string& device_;
  int number_;
  const std::vector<const View*>& scanned_;
};

}  // namespace

void report_ports_left_out(const std::vector<LocalPort>& ports, const std::string& device, int number,
                           const std::vector<const View*>& scanned, Evidence& evidence) {
  LeftOutPorts(ports, device, number, scanned).report_to(evidence);
}

}  // namespace ibwhy::scan
