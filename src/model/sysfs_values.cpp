#include "model/sysfs_values.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "model/port_codes.hpp"

namespace ibwhy {
namespace {

// "4: ACTIVE" gives 4. The number is the same in every kernel; the name is not.
std::optional<std::uint64_t> leading_code(std::string_view text) {
  return parse_number(trim(text.substr(0, text.find(':'))));
}

PortState state_of(std::string_view text) {
  const auto code = leading_code(text);
  return code ? port_state_from_code(*code) : parse_port_state(text);
}

PhysicalState physical_state_of(std::string_view text) {
  const auto code = leading_code(text);
  return code ? physical_state_from_code(*code) : parse_physical_state(text);
}

// "200 Gb/sec (4X HDR)". Older kernels leave SDR unnamed: "10 Gb/sec (4X)".
Rate rate_of(std::string_view text) {
  const std::size_t open = text.find('(');
  const std::size_t close = text.find(')', open);
  if (close == std::string_view::npos) return {};
  std::string inside(trim(text.substr(open + 1, close - open - 1)));
  if (inside.ends_with('X')) inside += "SDR";
  return parse_rate(inside).value_or(Rate{});
}

std::optional<Lid> lid_of(std::string_view text) {
  const auto number = parse_number(text);
  if (!number || *number > UINT16_MAX) return std::nullopt;
  return Lid{static_cast<std::uint16_t>(*number)};
}

// A port's first GID is the subnet prefix and then the port's GUID, each in four groups of four digits.
Guid guid_in_gid(std::string_view gid) {
  constexpr std::size_t kGidLength = 39;
  constexpr std::size_t kPrefixLength = 20;
  return gid.size() == kGidLength ? parse_guid(gid.substr(kPrefixLength)).value_or(Guid{}) : Guid{};
}

LinkLayer layer_of(std::string_view text) {
  const std::string name = to_lower(text);
  if (name == "infiniband" || name == "ib") return LinkLayer::InfiniBand;
  return name == "ethernet" ? LinkLayer::Ethernet : LinkLayer::Unknown;
}

}  // namespace

void set_from_sysfs(NodeIdentity& identity, std::string_view file, std::string_view text) {
  text = trim(text);
  if (file == "node_guid") identity.guid = parse_guid(text).value_or(Guid{});
  if (file == "sys_image_guid") identity.system_guid = parse_guid(text).value_or(Guid{});
  if (file == "node_desc") identity.description = text;
  if (file == "fw_ver") identity.firmware = text;
  if (file == "board_id") identity.board = text;
  if (file == "node_type" && leading_code(text) == 2U) identity.type = NodeType::Switch;
  if (file == "hca_type" && text.starts_with("MT")) {  // and the PCI device id in decimal
    const auto id = parse_number(text.substr(2, text.find(' ') - 2));
    if (id && *id <= UINT16_MAX) identity.device_id = static_cast<std::uint32_t>(*id);
  }
}

void set_from_sysfs(PortReading& port, std::string_view file, std::string_view text) {
  constexpr std::uint64_t kLmcMask = 7;
  text = trim(text);
  PortStatus& status = port.status;
  if (file == "state") status.state = state_of(text);
  if (file == "phys_state") status.physical = physical_state_of(text);
  if (file == "rate") status.rate = rate_of(text);
  if (file == "lid") status.lid = lid_of(text);
  if (file == "sm_lid") status.sm_lid = lid_of(text);
  if (file == "lid_mask_count") status.lmc = static_cast<std::uint8_t>(parse_number(text).value_or(0) & kLmcMask);
  if (file == "link_layer") status.layer = layer_of(text);
  if (file == "gids/0") status.guid = guid_in_gid(text);
  const auto counter = counter_in_file(file);
  const auto value = parse_number(text);  // older kernels print "N/A (no PMA)"
  if (counter && value) port.counters.set(*counter, *value);
}

std::optional<Counter> counter_in_file(std::string_view file) {
  const std::string_view name = file.substr(file.find('/') + 1);
  if (file.starts_with("hw_counters/")) return parse_driver_counter(name);
  return file.starts_with("counters/") ? parse_counter(name) : std::nullopt;
}

void set_from_sysfs(RoceReading& roce, std::string_view file, std::string_view text) {
  constexpr std::uint64_t kMostGids = 4096;
  const std::size_t slash = file.rfind('/');
  const std::string_view folder = file.substr(0, slash);
  const auto number = parse_number(file.substr(slash + 1));
  if (!number || *number >= kMostGids) return;
  const int index = static_cast<int>(*number);
  const auto place = std::ranges::lower_bound(roce.gids, index, {}, &GidEntry::index);
  const bool is_known = place != roce.gids.end() && place->index == index;
  // grep lists the three folders in any order, and only a slot that is in use has attributes.
  const auto entry = [&]() -> GidEntry& { return is_known ? *place : *roce.gids.insert(place, {.index = index}); };
  if (folder == "gid_attrs/types") entry().version = parse_roce_version(text);
  if (folder == "gid_attrs/ndevs") entry().interface = trim(text);
  if (const auto gid = folder == "gids" ? parse_gid(index, text) : std::nullopt) {
    GidEntry& own = entry();
    own.scope = gid->scope;
    own.address = gid->address;
  }
}

bool is_all_ones_firmware(std::string_view version) { return version.starts_with("65535.65535."); }

}  // namespace ibwhy
