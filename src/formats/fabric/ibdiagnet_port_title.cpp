#include "formats/fabric/ibdiagnet_port_title.hpp"

#include "base/strings.hpp"
#include "formats/fabric/cursor.hpp"

namespace ibwhy::formats {
namespace {

// ibdiagnet names a port "host/mlx5_0/P1", "switch/U1/P7", or "S<system GUID>/N<node GUID>/P7" for want of a name.
void read_name(std::string_view name, NodeIdentity& identity) {
  constexpr std::size_t kGuidNameLength = 17;  // a letter and sixteen digits
  const auto parts = split(name, '/');
  if (parts.size() < 2) return;
  if (parts[1].size() == kGuidNameLength && parts[1][0] == 'N') {
    identity.guid = parse_guid(parts[1].substr(1)).value_or(Guid{});
  } else if (parts[1].starts_with("mlx")) {
    identity.type = NodeType::Adapter;
    identity.host = parts[0];
    identity.device = parts[1];
  } else if (parts[0].size() != kGuidNameLength || !parse_hex(parts[0].substr(1))) {
    identity.description = parts[0];
  }
}

}  // namespace

std::optional<PortTitle> parse_port_title(std::string_view text, std::uint32_t line) {
  const std::string lower = to_lower(text);
  Cursor fields(lower);
  PortTitle title{.number = fields.expect("port=").port(),
                  .lid = fields.expect("lid=").lid(),
                  .guid = fields.expect("guid=").guid(),
                  .line = line};
  if (!fields.ok()) return std::nullopt;
  if (fields.skip("device=") || fields.skip("dev=")) title.device_id = static_cast<std::uint32_t>(fields.number());
  fields.skip("port name=");
  title.name = text.substr(text.size() - fields.rest().size());
  return title;
}

PortRef TitledPorts::add(const PortTitle& title, ViewBuilder& views) {
  if (has(title)) {
    views.end_view();
    listed_.clear();
  }
  listed_.emplace(title.guid, title.number);
  const std::uint32_t current_line = views.line();
  views.set_line(title.line);
  const PortRef port{views.node(to_string(title.guid)), title.number};
  NodeIdentity& identity = views[port.node].identity;
  if (title.device_id != 0) identity.device_id = title.device_id;
  read_name(title.name, identity);
  views.set_port_guid(port, title.guid);
  views.set_lid(port, title.lid);
  views.set_line(current_line);
  return port;
}

}  // namespace ibwhy::formats
