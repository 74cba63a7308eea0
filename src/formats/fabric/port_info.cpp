#include "formats/fabric/port_info.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "model/port_codes.hpp"

namespace ibwhy::formats {
namespace {

std::string_view field(const NamedFields& fields, std::string_view name) {
  const auto found = fields.find(name);
  return found == fields.end() ? std::string_view() : found->second;
}

// "1X or 4X"
std::uint8_t widest(std::string_view text) {
  std::uint64_t best = 0;
  for (const std::string_view word : split_words(text)) {
    const auto lanes = word.ends_with('X') ? parse_number(word.substr(0, word.size() - 1)) : std::nullopt;
    if (lanes && *lanes <= kMostLinkLanes) best = std::max(best, *lanes);
  }
  return static_cast<std::uint8_t>(best);
}

// "2.5 Gbps or 5.0 Gbps"
Speed fastest(std::string_view text) {
  const auto words = split_words(text);
  Speed best = Speed::Unknown;
  for (std::size_t index = 1; index < words.size(); ++index) {
    if (words[index] == "Gbps") best = std::max(best, parse_speed(words[index - 1]).value_or(Speed::Unknown));
  }
  return best;
}

// An extended speed overrides the plain one, which reads 10.0 Gbps on every faster link.
Speed speed(const NamedFields& fields, const std::string& which) {
  const std::string extended = "LinkSpeedExt" + which;
  const Speed faster = std::max(fastest(field(fields, extended)), fastest(field(fields, extended + "2")));
  if (faster != Speed::Unknown) return faster;
  const Speed plain = fastest(field(fields, "LinkSpeed" + which));
  const bool may_hide_extended = !fields.contains(extended) && !fields.contains("RoundTrip");
  return plain == Speed::QDR && may_hide_extended ? Speed::Unknown : plain;
}

std::uint16_t mtu(std::string_view text) {
  const std::uint64_t bytes = parse_number(text).value_or(0);
  return static_cast<std::uint16_t>(bytes <= kLargestMtu ? bytes : 0);
}

// "VL0-7"
std::uint8_t virtual_lanes(std::string_view text) {
  constexpr std::uint64_t kLast = 14;  // lane 15 carries no data
  if (!text.starts_with("VL0")) return 0;
  const std::uint64_t last = text.starts_with("VL0-") ? parse_number(text.substr(4)).value_or(0) : 0;
  return static_cast<std::uint8_t>(std::min(last, kLast) + 1);
}

}  // namespace

PortStatus status_from_text(const NamedFields& fields) {
  PortStatus status;
  status.state = parse_port_state(field(fields, "LinkState"));
  status.physical = parse_physical_state(field(fields, "PhysLinkState"));
  if (status.state == PortState::Down) return status;  // the other fields are leftovers
  status.rate = {widest(field(fields, "LinkWidthActive")), speed(fields, "Active")};
  status.best_enabled = {widest(field(fields, "LinkWidthEnabled")), speed(fields, "Enabled")};
  status.mtu = mtu(field(fields, "NeighborMTU"));
  status.mtu_capacity = mtu(field(fields, "MtuCap"));
  status.virtual_lanes = virtual_lanes(field(fields, "OperVLs"));
  return status;
}

}  // namespace ibwhy::formats
