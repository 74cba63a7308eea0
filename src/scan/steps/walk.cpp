#include "scan/steps/walk.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "model/devices.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::scan {
namespace {

bool is_link_up(const PortStatus& status) { return status.physical == PhysicalState::LinkUp; }

bool is_valid_node_info(const NodeInfo& info) {
  return info.identity.type != NodeType::Unknown && info.local_port >= 1 && info.local_port <= limits::kPorts;
}

}  // namespace

void Walk::start(const NodeInfo& local) {
  append(local);
  survey_.view.origin = PortRef{0, local.local_port};
  survey_.courier.ways().add_local_node();
  explore(*survey_.view.origin, local);
}

std::vector<std::uint32_t> Walk::nodes_with(Guid guid) const {
  std::vector<std::uint32_t> nodes;
  const auto [first, end] = by_guid_.equal_range(guid.value);
  for (auto entry = first; entry != end; ++entry) nodes.push_back(entry->second);
  std::ranges::sort(nodes);
  return nodes;
}

void Walk::on_node_info(PortRef from, const NodeInfo& info, Duration delay) {
  claims_.erase(from);
  if (!is_valid_node_info(info)) {
    survey_.miss(GapKind::NodesUnidentified, from);
  } else if (!by_guid_.contains(info.identity.guid.value)) {
    add_node(from, info, delay);
  } else if (!join_known_node(from, info)) {
    claims_[from] = {info.identity.guid, info.local_port};
    survey_.courier.ways().expect_behind({by_guid_.find(info.identity.guid.value)->second, info.local_port}, from.node);
  }
}

bool Walk::join_known_node(PortRef from, const NodeInfo& info) {
  const Claim claimant{survey_.node(from.node).identity.guid, from.port};
  const std::vector<std::uint32_t> nodes = nodes_with(info.identity.guid);
  for (const std::uint32_t node : nodes) {
    const PortRef far{node, info.local_port};
    if (survey_.port(from).peer == far) return true;
    const auto claim = claims_.find(far);
    if (claim != claims_.end() && claim->second == claimant) {
      connect(from, far);
      return true;
    }
  }
  // An adapter forwards nothing, so it cannot be asked back. A port of it not yet seen is taken as its own.
  for (const std::uint32_t node : nodes) {
    const NodeReading& known = survey_.node(node);
    if (is_switch(known) || known.identity.type != info.identity.type) continue;
    if (known.find_port(info.local_port) != nullptr) continue;
    const PortRef far{node, info.local_port};
    connect(from, far);
    survey_.port(far).status.guid = info.port_guid;
    read_port(far);
    return true;
  }
  return false;
}

std::uint32_t Walk::append(const NodeInfo& info) {
  const std::uint32_t index = survey_.node_count();
  NodeReading& node = survey_.view.nodes.emplace_back(NodeReading{.identity = info.identity});
  node.identity.port_count = std::min(node.identity.port_count, limits::kPorts);
  survey_.notes.push_back({.partition_capacity = info.partition_capacity});
  by_guid_.emplace(info.identity.guid.value, index);
  if (is_switch(node)) {
    node.ports.resize(node.identity.port_count + 1);
    for (int number = 0; number <= node.identity.port_count; ++number) node.ports[number].number = number;
  }
  node.port(is_switch(node) ? 0 : info.local_port).status.guid = info.port_guid;
  port_count_ += node.ports.size();
  survey_.engine.count_done();
  return index;
}

void Walk::add_node(PortRef from, const NodeInfo& info, Duration delay) {
  is_full_ = is_full_ || survey_.node_count() >= limits::kNodes || port_count_ >= limits::kScannedPorts;
  if (is_full_) return;
  const PortRef entry{append(info), info.local_port};
  survey_.courier.ways().add_node_behind(from);
  survey_.courier.note_delay(entry.node, delay);
  connect(from, entry);
  explore(entry, info);
}

void Walk::explore(PortRef entry, const NodeInfo& info) {
  survey_.courier.ask({entry}, {kNodeDescription}, [this, node = entry.node](const Reply& reply) {
    if (reply.is_answered()) {
      survey_.node(node).identity.description = decode_description(reply.data);
    } else {
      survey_.miss(GapKind::NamesUnread, {node, Survey::kWholeNode});
    }
  });
  if (info.identity.type == NodeType::Switch) {
    read_switch(entry.node);
  } else {
    read_port(entry);
  }
}

// Port 0 comes first, as its capabilities tell how to read the others.
void Walk::read_switch(std::uint32_t node) {
  survey_.courier.ask({{node, 0}}, {kPortInfo}, [this, node](const Reply& reply) {
    if (reply.is_answered()) {
      on_port_info({node, 0}, reply.data);
    } else {
      survey_.miss(GapKind::PortsUnread, {node, Survey::kWholeNode});
    }
    if (reply.outcome == Outcome::Silent) return;
    for (int number = 1; number <= survey_.node(node).identity.port_count; ++number) read_port({node, number});
  });
}

void Walk::read_port(PortRef port) {
  const Query query{kPortInfo, static_cast<std::uint32_t>(port.port)};
  survey_.courier.ask({port}, query, [this, port](const Reply& reply) {
    if (!reply.is_answered()) {
      survey_.miss(GapKind::PortsUnread, port);
      return;
    }
    on_port_info(port, reply.data);
    const PortReading& reading = survey_.port(port);
    if (!is_link_up(reading.status)) return;
    if (reading.status.rate.speed == Speed::QDR && reports_fdr10(survey_.node(port.node).identity)) read_fdr10(port);
    if (!reading.peer && (is_switch(survey_.node(port.node)) || port == survey_.view.origin)) look_behind(port);
  });
}

void Walk::on_port_info(PortRef port, const std::uint8_t* data) {
  PortStatus& status = survey_.port(port).status;
  std::optional<Capabilities>& capabilities = survey_.notes[port.node].capabilities;
  if (port.port == 0 || !is_switch(survey_.node(port.node))) {
    capabilities = decode_capabilities(data);
    decode_addresses(data, status);
    if (port == survey_.view.origin) survey_.manager_service_level = decode_manager_service_level(data);
    if (capabilities->is_manager()) survey_.manager_ports.push_back(port);
  }
  if (port.port != 0) decode_link(data, capabilities, status);
}

void Walk::read_fdr10(PortRef port) {
  const Query query{kMellanoxPortInfo, static_cast<std::uint32_t>(port.port)};
  survey_.courier.ask({.port = port, .is_optional = true}, query, [this, port](const Reply& reply) {
    PortStatus& status = survey_.port(port).status;
    if (reply.is_answered()) decode_fdr10(reply.data, status);
    if (reply.outcome == Outcome::Silent) status.rate.speed = Speed::Unknown;  // QDR or FDR10
  });
}

void Walk::look_behind(PortRef port) {
  if (survey_.node(port.node).route->size() >= kMostHops) {
    survey_.miss(GapKind::PortsTooFar, port);
    return;
  }
  survey_.courier.ask(Target::behind(port), {kNodeInfo}, [this, port](const Reply& reply) {
    if (reply.is_answered()) {
      on_node_info(port, decode_node_info(reply.data), reply.delay);
    } else if (reply.outcome == Outcome::Refused) {
      survey_.miss(GapKind::NodesUnidentified, port);
    } else {
      confirm_silence(port);
    }
  });
}

// The far end is to blame only if the near end still answers, and still has link.
void Walk::confirm_silence(PortRef port) {
  const Query query{kPortInfo, static_cast<std::uint32_t>(port.port)};
  survey_.courier.ask({port}, query, [this, port](const Reply& reply) {
    if (!reply.is_answered()) {
      survey_.miss(GapKind::PortsUnread, port);
      return;
    }
    PortReading& reading = survey_.port(port);
    PortStatus now;
    decode_link(reply.data, survey_.notes[port.node].capabilities, now);
    if (!is_link_up(now)) on_port_info(port, reply.data);
    reading.status.is_silent = is_link_up(now) && !reading.peer;
  });
}

void Walk::disconnect(PortRef port) {
  if (const std::optional<PortRef> peer = survey_.port(port).peer) survey_.port(*peer).peer.reset();
}

void Walk::connect(PortRef one, PortRef other) {
  disconnect(one);
  disconnect(other);
  for (const auto& [near, far] : {std::pair{one, other}, std::pair{other, one}}) {
    if (near.port > survey_.node(near.node).identity.port_count) {
      survey_.miss(GapKind::PortCountsWrong, {near.node, Survey::kWholeNode});
    }
    PortReading& reading = survey_.port(near);
    // A loopback plug leads a port to itself, which is no link.
    reading.peer = near != far ? std::optional(far) : std::nullopt;
    reading.status.is_silent = false;
    claims_.erase(near);
  }
}

}  // namespace ibwhy::scan
