#include "join/endpoints.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/strings.hpp"
#include "model/description.hpp"

namespace ibwhy::join {
namespace {

// Keeps the ports that fit, unless none does.
template <typename Item, typename Fits>
void narrow(std::vector<Item>& ports, Fits fits) {
  if (std::ranges::any_of(ports, fits)) std::erase_if(ports, [&](const Item& port) { return !fits(port); });
}

Endpoint named_after_ports(const Cluster& cluster, std::vector<PortId> ports, const std::string& fallback) {
  const std::string host = ports.size() == 1 ? cluster.node(ports.front().node).identity.host : "";
  return {.name = host.empty() ? fallback : host, .ports = std::move(ports), .is_host = !host.empty()};
}

std::vector<PortId> ports_with_guid(const Cluster& cluster, Guid guid) {
  std::vector<PortId> ports;
  for (const NodeId id : cluster.nodes_with_guid(guid)) {
    const Node& node = cluster.node(id);
    for (const Port& port : node.ports) {
      if (port.lid_count() > 0 || (port.link && !node.is_switch())) ports.push_back(port.id);
      if (node.is_switch() && !ports.empty()) break;
    }
  }
  narrow(ports, [&](PortId port) { return cluster.port(port).status.guid == guid; });
  return ports;
}

// A GID ends in its port's GUID. So does IPoIB's link-local address, but with the "universal" bit turned over.
std::vector<PortId> ports_with_gid(const Cluster& cluster, std::string_view text) {
  constexpr std::uint64_t kUniversalBit = std::uint64_t{0x02} << 56U;
  std::array<std::uint8_t, 16> bytes{};
  if (inet_pton(AF_INET6, std::string(text.substr(0, text.find('%'))).c_str(), bytes.data()) != 1) return {};
  std::uint64_t tail = 0;
  for (std::size_t index = 8; index < bytes.size(); ++index) tail = tail << 8U | bytes[index];
  const std::vector<PortId> ports = ports_with_guid(cluster, Guid{tail});
  return ports.empty() ? ports_with_guid(cluster, Guid{tail ^ kUniversalBit}) : ports;
}

Endpoint endpoint_of_lid(const Cluster& cluster, std::uint64_t number) {
  const Lid lid{static_cast<std::uint16_t>(std::min<std::uint64_t>(number, UINT16_MAX))};
  if (!lid.is_assigned()) return {};
  Endpoint found = named_after_ports(cluster, cluster.ports_with_lid(lid), fmt::format("LID {}", lid.value));
  if (!found.ports.empty()) return found;
  const std::string host = cluster.former_host_of(lid);
  return host.empty() ? found : Endpoint{.name = host, .is_host = true};
}

bool has_device(const Cluster& cluster, const Host& host, const std::string& device) {
  return std::ranges::any_of(host.adapters, [&](NodeId id) { return cluster.node(id).identity.device == device; });
}

// Whether a similar host has all of this one's devices, and that one too. If none has, the name may only be another
// spelling of one that is there, or the host may be of another kind.
bool lacks_device(const Cluster& cluster, const Host& host, const std::string& device) {
  constexpr int kNeighbours = 64;  // on each side, in the order of names: more than one dead leaf takes
  const auto has_all_and_more = [&](const Host& other) {
    const auto is_shared = [&](NodeId id) { return has_device(cluster, other, cluster.node(id).identity.device); };
    return has_device(cluster, other, device) && std::ranges::all_of(host.adapters, is_shared) &&
           name_family(other.name) == name_family(host.name);
  };
  auto other = cluster.hosts().find(host_key(host.name));
  for (int step = 0; step < kNeighbours && other != cluster.hosts().begin(); ++step) --other;
  for (int step = 0; step <= 2 * kNeighbours && other != cluster.hosts().end(); ++step, ++other) {
    if (has_all_and_more(other->second)) return true;
  }
  return false;
}

Endpoint endpoint_of_host(const Cluster& cluster, std::string_view name, const std::string& device) {
  if (name.empty()) return {};
  if (auto ports = ports_with_gid(cluster, name); !ports.empty()) {
    return named_after_ports(cluster, std::move(ports), std::string(name));
  }
  Endpoint endpoint{.name = cluster.host_name(name), .is_host = true, .device = device};
  const Host* host = cluster.find_host(name);
  if (host == nullptr) return endpoint;
  for (const NodeId id : host->adapters) {
    for (const Port& port : cluster.node(id).ports) {
      if (port.link || port.lid_count() > 0) endpoint.ports.push_back(port.id);
    }
  }
  if (device.empty()) return endpoint;
  const auto device_of = [&](PortId port) -> const std::string& { return cluster.node(port.node).identity.device; };
  if (has_device(cluster, *host, device)) {
    std::erase_if(endpoint.ports, [&](PortId port) { return device_of(port) != device; });
  } else if (lacks_device(cluster, *host, device)) {
    std::erase_if(endpoint.ports, [&](PortId port) { return !device_of(port).empty(); });
  }
  return endpoint;
}

// An address names one port, and so beats a host's name. The name is still kept as logged.
Endpoint sharpened(Endpoint by_name, Endpoint by_address) {
  if (by_address.ports.empty()) return by_name.name.empty() ? by_address : by_name;
  if (by_address.ports.size() > 1 && !by_name.ports.empty()) return by_name;
  if (!by_address.is_host && by_name.is_host) {
    by_name.ports = std::move(by_address.ports);
    return by_name;
  }
  return by_address;
}

Endpoint endpoint_of_gid(const Cluster& cluster, const std::string& gid) {
  Endpoint endpoint = endpoint_of_host(cluster, gid, "");
  endpoint.is_host = endpoint.is_host && endpoint.name != gid;
  return endpoint;
}

bool is_failed_pair(const Observation& seen) {
  constexpr std::uint64_t kFlushed = 5;
  const bool has_peer = seen.fields.has("peer") || seen.fields.has("peer_lid") || seen.fields.has("peer_gid");
  return has_peer && !seen.symptom.empty() && seen.fields.number("status") != kFlushed;
}

}  // namespace

Endpoint local_endpoint(const Cluster& cluster, const Fields& fields) {
  Endpoint local = endpoint_of_host(cluster, fields.text("host"), fields.text("device"));
  if (const auto number = fields.number("port")) {
    narrow(local.ports, [&](PortId port) { return static_cast<std::uint64_t>(port.number) == *number; });
  }
  return sharpened(std::move(local), endpoint_of_gid(cluster, fields.text("gid")));
}

Endpoint remote_endpoint(const Cluster& cluster, const Fields& fields) {
  // Libraries keep traffic on its rail, so the peer's device most likely has the sender's name.
  Endpoint remote = endpoint_of_host(cluster, fields.text("peer"), fields.text("device"));
  if (fields.has("peer_lid") || fields.has("peer_gid")) remote.device.clear();
  remote = sharpened(std::move(remote), endpoint_of_gid(cluster, fields.text("peer_gid")));
  Endpoint by_lid = endpoint_of_lid(cluster, fields.number("peer_lid").value_or(0));
  if (by_lid.ports.size() > 1) {
    // Each subnet hands out the same LIDs.
    const std::vector<std::pair<PortId, PortId>> pairs = port_pairs(cluster, local_endpoint(cluster, fields), by_lid);
    if (pairs.size() == 1) by_lid = named_after_ports(cluster, {pairs.front().second}, by_lid.name);
  }
  return sharpened(std::move(remote), std::move(by_lid));
}

Endpoint find_endpoint(const Cluster& cluster, std::string_view name) {
  if (const auto number = parse_number(name)) {
    if (*number <= UINT16_MAX) return endpoint_of_lid(cluster, *number);
    return named_after_ports(cluster, ports_with_guid(cluster, Guid{*number}), std::string(name));
  }
  const std::size_t colon = is_ip_address(name) ? std::string_view::npos : name.find(':');
  const std::string device(colon == std::string_view::npos ? "" : name.substr(colon + 1));
  Endpoint found = endpoint_of_host(cluster, name.substr(0, colon), device);
  std::erase_if(found.ports,
                [&](PortId port) { return !device.empty() && cluster.node(port.node).identity.device != device; });
  return found;
}

std::vector<std::pair<PortId, PortId>> port_pairs(const Cluster& cluster, const Endpoint& local,
                                                  const Endpoint& remote) {
  constexpr std::size_t kMostPairs = 256;  // 16 rails at each end
  std::vector<std::pair<PortId, PortId>> pairs;
  for (const PortId from : local.ports) {
    for (const PortId to : remote.ports) {
      const bool are_joined = from != to && cluster.port(from).subnet == cluster.port(to).subnet;
      if (are_joined && pairs.size() < kMostPairs) pairs.emplace_back(from, to);
    }
  }
  narrow(pairs, [&](const std::pair<PortId, PortId>& pair) {
    const std::string& rail = cluster.node(pair.first.node).rail;
    return !rail.empty() && rail == cluster.node(pair.second.node).rail;
  });
  return pairs;
}

std::vector<std::pair<Lid, Lid>> failed_lid_pairs(const Cluster& cluster) {
  std::set<std::pair<Lid, Lid>> lids;
  for (const Observation* seen : cluster.observations()) {
    if (!is_failed_pair(*seen)) continue;
    for (const auto& [from, to] :
         port_pairs(cluster, local_endpoint(cluster, seen->fields), remote_endpoint(cluster, seen->fields))) {
      const Port& sender = cluster.port(from);
      if (sender.lid_count() > 0 && cluster.port(to).lid_count() > 0) {
        lids.emplace(*sender.status.lid, destination_lid(cluster.port(to), seen->fields));
      }
    }
  }
  return {lids.begin(), lids.end()};
}

std::vector<std::pair<Lid, Lid>> lid_pairs_to_compare(const Cluster& cluster) {
  constexpr std::size_t kMostPairs = 20'000;
  std::set<Lid> lids;
  for (const auto& [one, other] : failed_lid_pairs(cluster)) lids.insert({one, other});
  std::map<NodeId, Lid> senders;  // the hosts of one leaf all have its routes
  for (const Lid lid : lids) {
    for (const PortId port : cluster.ports_with_lid(lid))
      senders.emplace(cluster.peer(cluster.port(port)).value_or(port).node, lid);
  }
  const std::size_t stride = senders.size() * lids.size() / kMostPairs + 1;
  std::vector<std::pair<Lid, Lid>> pairs;
  std::size_t first = 0;
  for (const auto& [leaf, sender] : senders) {
    std::size_t index = first++;
    for (const Lid lid : lids) {
      if (index++ % stride == 0 && lid != sender) pairs.emplace_back(sender, lid);
    }
  }
  return pairs;
}

Lid destination_lid(const Port& port, const Fields& fields) {
  const Lid logged{static_cast<std::uint16_t>(fields.number("peer_lid").value_or(0))};
  return port.owns(logged) ? logged : port.status.lid.value_or(Lid{});
}

std::vector<std::string> unresolved_addresses(const Cluster& cluster) {
  std::set<std::string> addresses;
  for (const Observation* seen : cluster.observations()) {
    if (!is_failed_pair(*seen)) continue;
    const Endpoint remote = remote_endpoint(cluster, seen->fields);
    if (remote.is_host && remote.ports.empty() && is_ip_address(remote.name)) addresses.insert(remote.name);
  }
  return {addresses.begin(), addresses.end()};
}

}  // namespace ibwhy::join
