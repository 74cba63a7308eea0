#include "diagnose/jobs/failed_pairs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "diagnose/messages.hpp"
#include "diagnose/suspects.hpp"
#include "join/routes.hpp"

namespace ibwhy::diagnose {
namespace {

constexpr std::uint16_t kFullMember = 0x8000;

bool add_route(const join::Cluster& cluster, join::PortId from, Lid to, FailedPair& pair) {
  const join::Route route = join::walk_route(cluster, from, to);
  for (const join::PortId exit : route.exits) {
    const join::LinkId link = *cluster.port(exit).link;
    if (std::ranges::count(pair.route, link) == 0) pair.route.push_back(link);
  }
  return route.end != join::RouteEnd::Unread;
}

// Acknowledgements travel the way back, so a fault there fails the sender just the same.
void trace_routes(const join::Cluster& cluster, FailedPair& pair) {
  pair.ports = join::port_pairs(cluster, pair.sender, pair.peer);
  pair.is_route_whole = !pair.ports.empty();
  for (const auto& [from, to] : pair.ports) {
    const Lid there = join::destination_lid(cluster.port(to), pair.messages.front()->fields);
    pair.is_route_whole &= add_route(cluster, from, there, pair);
    pair.is_route_whole &= add_route(cluster, to, cluster.port(from).status.lid.value_or(Lid{}), pair);
  }
}

// A LID or GID that nothing bears now may be known from before its port was lost.
join::Endpoint peer_of(const Fields& fields, const Context& context) {
  join::Endpoint peer = join::remote_endpoint(context.cluster, fields);
  for (const join::Cluster* earlier : {&context.before, &context.baseline}) {
    if (peer.is_host || !peer.ports.empty()) break;
    const join::Endpoint known = join::remote_endpoint(*earlier, fields);
    if (!known.is_host || known.ports.size() != 1) continue;
    peer = {.name = known.name, .is_host = true, .device = earlier->node(known.ports.front().node).identity.device};
  }
  return peer;
}

PairEnd end_at(const join::Endpoint& endpoint, const join::Cluster& cluster) {
  PairEnd end{endpoint, host_key(endpoint.name), endpoint.device, endpoint.device, {}};
  const join::Node* node = end.ports.size() == 1 ? &cluster.node(end.ports.front().node) : nullptr;
  if (node != nullptr && !node->is_switch()) {
    end.rail = node->identity.device.empty() ? node->rail : node->identity.device;
    end.port = fmt::format("{}/{}", node->id, end.ports.front().number);
    end.parts = {node_suspect(*node)};
    if (end.is_host) end.parts.front().host = end.name;
    if (node->identity.device == end.device) return end;
  }
  // The device that is meant may be out of sight, and may then be what failed.
  if (end.is_host && !end.device.empty())
    end.parts.push_back({.type = SuspectType::Adapter, .host = end.name, .device = end.device});
  if (end.parts.empty() && !end.name.empty()) end.parts = {endpoint_suspect(cluster, end)};
  return end;
}

std::string end_key(const PairEnd& end) { return end.host + " " + end.port; }

const join::Seen<PartitionReading>* partitions_of(const join::Cluster& cluster, join::PortId port) {
  const auto& tables = cluster.node(port.node).partitions;
  const auto table = tables.find(port.number);
  return table != tables.end() ? &table->second : nullptr;
}

}  // namespace

std::vector<FailedPair> failed_pairs(const std::vector<const Observation*>& messages, const Context& context) {
  const join::Cluster& cluster = context.cluster;
  std::vector<FailedPair> pairs;
  std::map<std::tuple<std::string, std::string, std::string>, std::size_t> positions;
  for (const Observation* message : messages) {
    const Fields& fields = message->fields;
    PairEnd sender = end_at(join::local_endpoint(cluster, fields), cluster);
    if (sender.ports.size() != 1) sender.parts = {logging_adapter(fields, cluster)};
    PairEnd peer = end_at(peer_of(fields, context), cluster);
    const std::string one = end_key(sender);
    const std::string other = end_key(peer);
    const auto [position, is_new] =
        positions.emplace(std::tuple(std::min(one, other), std::max(one, other), connection_of(fields)), pairs.size());
    if (is_new) pairs.push_back({.sender = std::move(sender), .peer = std::move(peer)});
    FailedPair& pair = pairs[position->second];
    pair.messages.push_back(message);
    pair.is_mutual |= one != end_key(pair.sender);
    widen(pair.when, message->when);
  }
  for (FailedPair& pair : pairs) trace_routes(cluster, pair);
  return pairs;
}

std::optional<Candidate> partition_mismatch(const FailedPair& pair, const join::Cluster& cluster) {
  Candidate candidate{.symptom = "no_shared_partition"};
  for (const auto& [from, to] : pair.ports) {
    const auto* ours = partitions_of(cluster, from);
    const auto* theirs = partitions_of(cluster, to);
    if (ours == nullptr || theirs == nullptr) return std::nullopt;
    for (const std::uint16_t key : ours->reading->keys) {
      for (const std::uint16_t other : theirs->reading->keys) {
        if ((key | kFullMember) != (other | kFullMember)) continue;
        if (((key | other) & kFullMember) != 0) return std::nullopt;
        candidate.symptom = "both_limited_members";
      }
    }
    candidate.facts = {
        {fmt::format("{} has the P_Keys {:#06x}", pair.sender.name, fmt::join(ours->reading->keys, ", ")),
         to_string(ours->source())},
        {fmt::format("{} has the P_Keys {:#06x}", pair.peer.name, fmt::join(theirs->reading->keys, ", ")),
         to_string(theirs->source())}};
  }
  if (pair.ports.empty()) return std::nullopt;
  candidate.suspects = {endpoint_suspect(cluster, pair.peer), endpoint_suspect(cluster, pair.sender)};
  candidate.details = {{"host", pair.sender.name}, {"peer", pair.peer.name}};
  return candidate;
}

}  // namespace ibwhy::diagnose
