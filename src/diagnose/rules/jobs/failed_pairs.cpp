#include "diagnose/rules/jobs/failed_pairs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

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
  const auto ports = join::port_pairs(cluster, pair.sender, pair.peer);
  pair.is_route_whole = !ports.empty();
  for (const auto& [from, to] : ports) {
    const Lid there = join::destination_lid(cluster.port(to), pair.messages.front()->fields);
    pair.is_route_whole &= add_route(cluster, from, there, pair);
    pair.is_route_whole &= add_route(cluster, to, cluster.port(from).status.lid.value_or(Lid{}), pair);
  }
}

std::string port_key(const join::Endpoint& endpoint) {
  if (endpoint.ports.size() != 1) return endpoint_key(endpoint);
  return fmt::format("{} {}/{}", endpoint_key(endpoint), endpoint.ports[0].node, endpoint.ports[0].number);
}

const join::Seen<PartitionReading>* partitions_of(const join::Cluster& cluster, join::PortId port) {
  const auto& tables = cluster.node(port.node).partitions;
  const auto table = tables.find(port.number);
  return table != tables.end() ? &table->second : nullptr;
}

}  // namespace

std::vector<FailedPair> failed_pairs(const std::vector<const Observation*>& messages, const join::Cluster& cluster) {
  std::vector<FailedPair> pairs;
  std::map<std::pair<std::string, std::string>, std::size_t> positions;
  for (const Observation* message : messages) {
    FailedPair pair{
        join::local_endpoint(cluster, message->fields), join::remote_endpoint(cluster, message->fields), {}, {}};
    const std::string one = port_key(pair.sender);
    const std::string other = port_key(pair.peer);
    const auto [position, is_new] = positions.emplace(std::minmax(one, other), pairs.size());
    if (is_new) pairs.push_back(std::move(pair));
    pairs[position->second].messages.push_back(message);
  }
  for (FailedPair& pair : pairs) trace_routes(cluster, pair);
  return pairs;
}

std::optional<Candidate> partition_mismatch(const FailedPair& pair, const join::Cluster& cluster) {
  const auto ports = join::port_pairs(cluster, pair.sender, pair.peer);
  Candidate candidate{.symptom = "no_shared_partition"};
  for (const auto& [from, to] : ports) {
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
  if (ports.empty()) return std::nullopt;
  candidate.suspects = {endpoint_suspect(cluster, pair.peer), endpoint_suspect(cluster, pair.sender)};
  candidate.details = {{"host", pair.sender.name}, {"peer", pair.peer.name}};
  return candidate;
}

}  // namespace ibwhy::diagnose
