// Unicast forwarding tables, whole or only along some routes, and partition tables.
#include <algorithm>
#include <map>
#include <set>

#include "model/gap_kinds.hpp"
#include "scan/steps/steps.hpp"

namespace ibwhy::scan {
namespace {

constexpr std::uint32_t kLidsInBlock = 64;
constexpr std::uint32_t kKeysInBlock = 32;
constexpr std::uint32_t kMostKeyBlocks = 64;

using Blocks = std::vector<std::uint32_t>;

Lid last_lid_of(std::uint32_t block) { return {static_cast<std::uint16_t>((block + 1) * kLidsInBlock - 1)}; }

// A switch ignores whatever its table holds above LinearFdbTop.
void store_block(Survey& survey, std::uint32_t node, std::uint32_t block, const std::uint8_t* exits) {
  const Lid top = *survey.notes[node].table_top;
  ForwardingTable& table = survey.node(node).table;
  for (std::uint32_t offset = kLidsInBlock; offset-- > 0;) {  // from the top, so that the table grows once
    const Lid lid{static_cast<std::uint16_t>(block * kLidsInBlock + offset)};
    table.set(lid, lid <= top ? exits[offset] : ForwardingTable::kNoRoute);
  }
}

// One block at a time from each switch, which spreads the load. `blocks` rises, and must outlast the questions.
void read_blocks(Survey& survey, std::uint32_t node, const Blocks& blocks, std::size_t next) {
  const std::optional<Lid> top = survey.notes[node].table_top;
  for (; top && next < blocks.size() && blocks[next] * kLidsInBlock > top->value; ++next) {
    store_block(survey, node, blocks[next], nullptr);
  }
  if (next == blocks.size()) {
    survey.engine.count_done();
    return;
  }
  const Query query = top ? Query{kForwardingTable, blocks[next]} : Query{kSwitchInfo};
  survey.courier.ask({{node, 0}}, query, [&survey, &blocks, node, next, top](const Reply& reply) {
    if (!reply.is_answered()) {
      survey.miss(GapKind::TablesUnread, {node, Survey::kWholeNode});
    } else if (!top) {
      survey.notes[node].table_top = decode_table_top(reply.data);
      read_blocks(survey, node, blocks, next);
    } else {
      store_block(survey, node, blocks[next], reply.data);
      read_blocks(survey, node, blocks, next + 1);
    }
  });
}

// The ports that own each wanted LID.
std::multimap<Lid, PortRef> owners_of(const Survey& survey, const std::vector<LidPair>& pairs) {
  std::set<Lid> wanted;
  for (const auto& [one, other] : pairs) wanted.insert({one, other});
  std::multimap<Lid, PortRef> owners;
  for (const LidOwner& owner : survey.lid_owners()) {
    for (auto lid = wanted.lower_bound(owner.first); lid != wanted.end() && *lid <= owner.last; ++lid) {
      owners.emplace(*lid, owner.port);
    }
  }
  return owners;
}

using Hop = std::pair<std::uint32_t, Lid>;  // a switch, and the destination to look up there

std::set<Hop> first_hops(Survey& survey, const std::vector<LidPair>& pairs) {
  std::multimap<Lid, std::uint32_t> entries;  // the node at which a LID's packets enter the fabric
  for (const auto& [lid, port] : owners_of(survey, pairs)) {
    entries.emplace(lid, survey.port(port).peer.value_or(port).node);
  }
  for (const FormerPeer& peer : survey.view.former_peers) entries.emplace(peer.lid, peer.behind.node);
  std::set<Hop> hops;
  for (const auto& [one, other] : pairs) {
    for (const auto& [from, to] : {std::pair{one, other}, std::pair{other, one}}) {
      const auto [first, end] = entries.equal_range(from);
      for (auto entry = first; entry != end && to.is_assigned(); ++entry) hops.emplace(entry->second, to);
    }
  }
  return hops;
}

void read_entries(Survey& survey, const std::set<Hop>& hops) {
  std::map<std::uint32_t, Blocks> missing;
  for (const auto& [node, lid] : hops) {
    if (!is_switch(survey.node(node)) || survey.node(node).table.exit_port(lid)) continue;
    Blocks& blocks = missing[node];
    if (blocks.empty() || blocks.back() != lid.value / kLidsInBlock) blocks.push_back(lid.value / kLidsInBlock);
  }
  for (const auto& [node, blocks] : missing) read_blocks(survey, node, blocks, 0);
  survey.courier.settle();
}

void read_key_blocks(Survey& survey, PortRef port, std::uint32_t block, const std::vector<std::uint16_t>& keys) {
  if (block * kKeysInBlock >= survey.notes[port.node].partition_capacity) {
    survey.node(port.node).partitions.push_back({port.port, keys});
    return;
  }
  survey.courier.ask({port}, {kPartitionTable, block}, [&survey, port, block, keys](const Reply& reply) {
    if (!reply.is_answered()) {
      survey.miss(GapKind::PartitionsUnread, port);
      return;
    }
    std::vector<std::uint16_t> more = keys;
    for (const std::uint16_t key : decode_partition_keys(reply.data)) more.push_back(key);
    read_key_blocks(survey, port, block + 1, more);
  });
}

}  // namespace

// Managers may leave wide stretches of LIDs unused, and a block with no LID in use says nothing.
void read_all_tables(Survey& survey) {
  std::set<std::uint32_t> used;
  for (const LidOwner& owner : survey.lid_owners()) {
    for (auto block = owner.first.value / kLidsInBlock; block <= owner.last.value / kLidsInBlock; ++block) {
      used.insert(block);
    }
  }
  for (const FormerPeer& peer : survey.view.former_peers) used.insert(peer.lid.value / kLidsInBlock);
  if (used.empty()) {
    survey.not_checked.push_back(make_gap<GapKind::RoutesNeedLids>());
    return;
  }
  const Blocks blocks(used.begin(), used.end());
  survey.engine.begin_stage("Reading routes", std::ranges::count_if(survey.view.nodes, is_switch));
  for (std::uint32_t node = 0; node < survey.node_count(); ++node) {
    if (!is_switch(survey.node(node))) continue;
    survey.node(node).table.reserve(last_lid_of(blocks.back()));
    read_blocks(survey, node, blocks, 0);
  }
  survey.courier.settle();
  survey.view.has_all_tables = true;
  read_routing_modes(survey);
}

// All routes advance one switch at a time, so that they share their blocks.
void read_routes(Survey& survey, const std::vector<LidPair>& pairs) {
  survey.engine.begin_stage("Following routes", 0);
  std::set<Hop> hops = first_hops(survey, pairs);
  std::set<Hop> seen = hops;
  while (!hops.empty()) {
    read_entries(survey, hops);
    for (const auto& [node, lid] : std::exchange(hops, {})) {
      const std::optional<std::uint8_t> exit = survey.node(node).table.exit_port(lid);
      const PortReading* port = exit ? survey.node(node).find_port(*exit) : nullptr;
      if (port != nullptr && port->peer && seen.emplace(port->peer->node, lid).second)
        hops.emplace(port->peer->node, lid);
    }
  }
  if (!seen.empty()) read_routing_modes(survey);
}

void read_partitions(Survey& survey, const std::vector<LidPair>& pairs) {
  std::set<PortRef> ports;
  for (const auto& [lid, port] : owners_of(survey, pairs)) ports.insert(port);
  for (const PortRef port : ports) {
    const std::uint32_t capacity = survey.notes[port.node].partition_capacity;
    if (port.port != 0 && capacity != 0 && capacity <= kMostKeyBlocks * kKeysInBlock)
      read_key_blocks(survey, port, 0, {});
  }
  survey.courier.settle();
}

}  // namespace ibwhy::scan
