#include "model/finding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace ibwhy {
namespace {

constexpr std::array<std::string_view, 3> kSeverities{"info", "warning", "critical"};
constexpr std::array<std::string_view, 3> kConfidences{"possible", "likely", "certain"};
constexpr std::array<std::string_view, 4> kSuspectTypes{"link", "switch", "adapter", "host"};
constexpr std::array<std::string_view, 16> kCauses{
    "cable",      "cabling",    "switch",    "adapter_hardware", "adapter_firmware", "pcie",
    "power",      "thermal",    "driver",    "host_config",      "subnet_manager",   "routing",
    "addressing", "congestion", "peer_down", "application"};

template <typename Enum, std::size_t Size>
std::optional<Enum> parse(const std::array<std::string_view, Size>& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin()));
}

std::string in_rack(const std::string& rack) { return rack.empty() ? "" : fmt::format(" ({})", rack); }

std::string describe_host(const Suspect& part) {
  return part.host.empty() && !part.host_file.empty() ? "the host of " + part.host_file : part.host;
}

std::string describe_adapter(const Suspect& adapter) {
  std::string name = adapter.device.empty() ? adapter.pci : adapter.device;
  if (!adapter.device.empty() && !adapter.pci.empty()) name += fmt::format(" ({})", adapter.pci);
  if (name.empty() && adapter.host.empty() && adapter.guid) name = to_string(adapter.guid);
  if (name.empty() && adapter.host.empty() && !adapter.name.empty()) return "the adapter at " + adapter.name;
  const std::string host = describe_host(adapter);
  const std::string place = host.empty() ? "" : " in " + host;
  return (name.empty() ? "the adapter" : "adapter " + name) + place + in_rack(adapter.rack);
}

std::string describe_link(const std::vector<LinkEnd>& ends) {
  if (ends.empty()) return "the cable";
  if (ends.size() == 1) return "the cable at " + describe(ends[0]);
  return fmt::format("the cable between {} and {}", describe(ends[0]), describe(ends[1]));
}

}  // namespace

std::string_view to_string(Severity severity) { return kSeverities.at(static_cast<std::size_t>(severity)); }
std::string_view to_string(Confidence confidence) { return kConfidences.at(static_cast<std::size_t>(confidence)); }
std::string_view to_string(Cause cause) { return kCauses.at(static_cast<std::size_t>(cause)); }
std::string_view to_string(SuspectType type) { return kSuspectTypes.at(static_cast<std::size_t>(type)); }

std::optional<Severity> parse_severity(std::string_view name) { return parse<Severity>(kSeverities, name); }
std::optional<Confidence> parse_confidence(std::string_view name) { return parse<Confidence>(kConfidences, name); }
std::optional<Cause> parse_cause(std::string_view name) { return parse<Cause>(kCauses, name); }

std::string_view describe(Cause cause) {
  switch (cause) {
    case Cause::Cable: return "cable, connector or module";
    case Cause::Cabling: return "cable plugged in wrongly, or not at all";
    case Cause::Switch: return "switch";
    case Cause::AdapterHardware: return "adapter hardware";
    case Cause::AdapterFirmware: return "adapter firmware";
    case Cause::Pcie: return "PCIe slot or riser";
    case Cause::Power: return "power";
    case Cause::Thermal: return "heat";
    case Cause::Driver: return "driver, kernel or RDMA library";
    case Cause::HostConfig: return "host settings";
    case Cause::SubnetManager: return "subnet manager";
    case Cause::Routing: return "routing";
    case Cause::Addressing: return "addressing (LID, GID, P_Key or IP)";
    case Cause::Congestion: return "congestion";
    case Cause::PeerDown: return "peer host or process down";
    case Cause::Application: return "application";
  }
  return {};
}

std::string describe_port(int number, const std::string& label) {
  return label.empty() ? fmt::format("port {}", number) : fmt::format("port {} (panel {})", number, label);
}

std::string describe(const LinkEnd& end) {
  std::string node = end.name;
  if (node.empty() && end.guid) node = to_string(end.guid);
  if (node.empty() && end.lid.is_assigned()) node = fmt::format("LID {}", end.lid.value);
  if (end.port == 0) return (node.empty() ? "the port" : node) + in_rack(end.rack);
  if (!node.empty()) return fmt::format("{} {}{}", node, describe_port(end.port, end.label), in_rack(end.rack));
  if (end.path.empty()) return fmt::format("port {}", end.port);
  if (end.path == "0") return fmt::format("local port {}", end.port);
  if (std::ranges::count(end.path, ',') == 1) return fmt::format("port {} of the first switch", end.port);
  return fmt::format("port {} of the switch at route {}", end.port, end.path);
}

std::string describe(const Suspect& suspect) {
  switch (suspect.type) {
    case SuspectType::Link: return describe_link(suspect.ends);
    case SuspectType::Switch:
      return "switch " + (suspect.name.empty() ? to_string(suspect.guid) : suspect.name) + in_rack(suspect.rack);
    case SuspectType::Adapter: return describe_adapter(suspect);
    case SuspectType::Host:
      return describe_host(suspect).empty() ? "the host" : describe_host(suspect) + in_rack(suspect.rack);
  }
  return {};
}

}  // namespace ibwhy
