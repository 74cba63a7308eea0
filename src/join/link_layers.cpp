#include "join/link_layers.hpp"

#include "base/maps.hpp"
#include "base/strings.hpp"
#include "join/cluster.hpp"
#include "model/address.hpp"
#include "model/devices.hpp"

namespace ibwhy::join {
namespace {

bool holds_ipv4_address(const std::string& text) {
  const std::optional<GidEntry> gid = parse_gid(0, text);
  return gid && gid->scope == GidScope::Ipv4;
}

// On RoCE v2, libraries put a UDP port from 0xc000 up in its place.
bool has_lid(const Fields& fields) {
  const auto is_lid = [](std::optional<std::uint64_t> lid) { return lid > 0U && lid <= Lid::kLastUnicast; };
  return is_lid(fields.number("lid")) || is_lid(fields.number("peer_lid"));
}

LinkLayer layer_shown_by(const Fields& fields) {
  if (fields.has("layer")) return fields.text("layer") == "ethernet" ? LinkLayer::Ethernet : LinkLayer::InfiniBand;
  if (is_ethernet_device(fields.text("device")) || is_ethernet_device(fields.text("driver")) ||
      holds_ipv4_address(fields.text("gid")) || holds_ipv4_address(fields.text("peer_gid")))
    return LinkLayer::Ethernet;
  const bool is_infiniband = has_lid(fields) || fields.has("path") || fields.has("mgid") ||
                             fields.text("interface").starts_with("ib") || fields.text("device").starts_with("ib");
  return is_infiniband ? LinkLayer::InfiniBand : LinkLayer::Unknown;
}

}  // namespace

LinkLayers::LinkLayers(const Cluster& cluster) {
  note_ports(cluster);
  for (const Observation* message : cluster.observations()) note_message(*message);
  for (const Observation* clue : cluster.clues()) note_message(*clue);
}

void LinkLayers::note(LinkLayer layer, const std::string& host, const std::string& input) {
  if (!host.empty()) by_host_[host].insert(layer);
  by_input_[input].insert(layer);
  everywhere_.insert(layer);
}

void LinkLayers::note_ports(const Cluster& cluster) {
  for (const View* view : cluster.views()) {
    if (view->coverage == Coverage::Host || view->nodes.empty()) continue;
    // mlxlink also reads Ethernet ports, and gives no GUID.
    const NodeReading& first = view->nodes.front();
    if (first.signals.empty() || first.identity.guid) note(LinkLayer::InfiniBand, "", view->source);
  }
  for (const Machine& machine : cluster.machines()) {
    const std::string host = HostRef{machine.name, machine.host_file}.key();
    for (const HostPort& port : machine.all_ports) {
      if (port.status.layer == LinkLayer::Unknown) continue;
      for (const std::string& name : {port.node->identity.device, port.node->identity.pci}) {
        if (!name.empty()) by_adapter_[{host, name}].insert(port.status.layer);
      }
    }
    if (!machine.roce_ports.empty()) note(LinkLayer::Ethernet, host, machine.source());
    if (!machine.ports.empty()) note(LinkLayer::InfiniBand, host, machine.source());
  }
}

void LinkLayers::note_message(const Observation& message) {
  const LinkLayer layer = layer_shown_by(message.fields);
  if (layer == LinkLayer::Unknown) return;
  const std::string host = writer_of(message.fields).key();
  note(layer, host, message.source.name);
  // "[0]mlx5_0:1/RoCE [1]mlx5_1:1/IB"
  const std::string devices = message.fields.text("devices");
  for (const std::string_view word : split_words(devices)) {
    if (!word.ends_with("/RoCE") && !word.ends_with("/IB")) continue;
    const LinkLayer own = word.ends_with("/IB") ? LinkLayer::InfiniBand : LinkLayer::Ethernet;
    const std::size_t start = word.find(']') + 1;
    by_adapter_[{host, std::string(word.substr(start, word.find(':') - start))}].insert(own);
    note(own, host, message.source.name);
  }
}

LinkLayer LinkLayers::of(const Fields& fields, const std::string& input) const {
  if (const LinkLayer own = layer_shown_by(fields); own != LinkLayer::Unknown) return own;
  const std::string host = writer_of(fields).key();
  for (const Layers* layers :
       {find_in(by_adapter_, {host, fields.text("device")}), find_in(by_adapter_, {host, fields.text("pci")}),
        find_in(by_host_, host), find_in(by_input_, input), &everywhere_}) {
    if (layers != nullptr) return layers->size() == 1 ? *layers->begin() : LinkLayer::Unknown;
  }
  return LinkLayer::Unknown;
}

}  // namespace ibwhy::join
