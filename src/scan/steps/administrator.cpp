// Single-record questions to the subnet administrator. What it does not know is no gap: the fabric itself was asked.
#include <algorithm>
#include <set>
#include <utility>

#include "model/gap_kinds.hpp"
#include "scan/steps/steps.hpp"

namespace ibwhy::scan {
namespace {

constexpr std::size_t kMostFormerPeers = 1024;
constexpr std::uint16_t kFullMember = 0x8000;

std::uint8_t high_byte(std::uint16_t value) { return static_cast<std::uint8_t>(value >> 8U); }
std::uint8_t low_byte(std::uint16_t value) { return static_cast<std::uint8_t>(value); }

std::optional<Target> find_administrator(Survey& survey) {
  if (!survey.can_route_by_lid()) return std::nullopt;
  const Lid lid = survey.port(*survey.view.origin).status.sm_lid.value_or(Lid{});
  const bool has_master = std::ranges::any_of(
      survey.view.managers, [](const ManagerReading& manager) { return manager.state == ManagerState::Master; });
  if (!has_master || !lid.is_assigned()) return std::nullopt;
  return Target{
      .port = *survey.view.origin, .lid = lid, .service_level = survey.manager_service_level, .is_optional = true};
}

void ask_administrator(Survey& survey, const Target& administrator, Query query,
                       std::function<void(const std::uint8_t* record)> take) {
  survey.courier.ask(administrator, std::move(query), [&survey, take = std::move(take)](const Reply& reply) {
    if (reply.is_answered()) take(reply.data);
    if (reply.outcome == Outcome::Silent &&
        std::ranges::count(survey.not_checked, GapKind::AdministratorSilent, &Gap::kind) == 0)
      survey.not_checked.push_back(make_gap<GapKind::AdministratorSilent>());
  });
}

void ask_node_record(Survey& survey, const Target& administrator, PortRef silent, LinkRecord link) {
  constexpr std::uint8_t kByLid = 0x1;
  const Query query{kNodeRecord, 0, {high_byte(link.to_lid.value), low_byte(link.to_lid.value)}, kByLid};
  ask_administrator(survey, administrator, query, [&survey, silent, link](const std::uint8_t* record) {
    survey.view.former_peers.push_back({silent, decode_node_record(record), link.to_port, link.to_lid});
  });
}

// Asks who is cabled to port `number` of `lid`, and notes the answer as being behind `silent`.
void ask_link_record(Survey& survey, const Target& administrator, PortRef silent, Lid lid, int number) {
  constexpr std::uint8_t kByFromLidAndPort = 0x3;
  if (!lid.is_assigned()) return;
  const Query query{kLinkRecord,
                    0,
                    {high_byte(lid.value), low_byte(lid.value), static_cast<std::uint8_t>(number)},
                    kByFromLidAndPort};
  ask_administrator(survey, administrator, query, [&survey, administrator, silent](const std::uint8_t* record) {
    const LinkRecord link = decode_link_record(record);
    if (link.to_lid.is_assigned()) ask_node_record(survey, administrator, silent, link);
  });
}

// The hosts of a hung switch are out of sight too. Without their names, their trouble would look like other faults.
void find_hosts_of_silent_switches(Survey& survey, const Target& administrator) {
  std::vector<FormerPeer>& peers = survey.view.former_peers;
  if (peers.empty()) return;
  std::set<Guid> known;
  for (const NodeReading& node : survey.view.nodes) known.insert(node.identity.guid);
  std::vector<FormerPeer> neighbours = std::exchange(peers, {});
  std::size_t asked = 0;
  for (const FormerPeer& peer : neighbours) {
    if (peer.identity.type != NodeType::Switch || !known.insert(peer.identity.guid).second) continue;
    for (int number = 1; number <= peer.identity.port_count && asked < kMostFormerPeers; ++number, ++asked) {
      ask_link_record(survey, administrator, peer.behind, peer.lid, number);
    }
  }
  survey.courier.settle();
  std::erase_if(peers, [&](const FormerPeer& peer) {
    return peer.identity.type != NodeType::Adapter || known.contains(peer.identity.guid);
  });
  std::ranges::sort(peers, {}, &FormerPeer::lid);
  peers.insert(peers.begin(), neighbours.begin(), neighbours.end());  // a port's own neighbour comes first
}

// RFC 4391: ff12:401b:PKEY::ffff:ffff.
std::vector<std::uint8_t> broadcast_mgid(std::uint16_t partition) {
  return {0xff, 0x12, 0x40, 0x1b, high_byte(partition), low_byte(partition), 0, 0, 0, 0, 0, 0, 0xff, 0xff, 0xff, 0xff};
}

}  // namespace

void find_former_peers(Survey& survey) {
  const std::optional<Target> administrator = find_administrator(survey);
  if (!administrator) return;
  survey.engine.begin_stage("Asking the subnet administrator", 0);
  std::size_t asked = 0;
  for (std::uint32_t node = 0; node < survey.node_count(); ++node) {
    for (const PortReading& port : survey.node(node).ports) {
      if (!port.status.is_silent || asked++ >= kMostFormerPeers) continue;
      const PortRef owner{node, is_switch(survey.node(node)) ? 0 : port.number};
      const Lid lid = survey.port(owner).status.lid.value_or(Lid{});
      ask_link_record(survey, *administrator, {node, port.number}, lid, port.number);
    }
  }
  survey.courier.settle();
  std::ranges::sort(survey.view.former_peers, {}, &FormerPeer::behind);
  find_hosts_of_silent_switches(survey, *administrator);
}

void read_broadcast_groups(Survey& survey, const std::vector<std::uint16_t>& partitions) {
  constexpr std::uint8_t kByMgid = 0x1;
  const std::optional<Target> administrator = find_administrator(survey);
  if (!administrator) return;
  std::set<std::uint16_t> keys;
  for (const std::uint16_t key : partitions) keys.insert(key | kFullMember);
  keys.erase(kFullMember);  // an empty entry
  for (const std::uint16_t key : keys) {
    ask_administrator(survey, *administrator, {kGroupRecord, 0, broadcast_mgid(key), kByMgid},
                      [&survey](const std::uint8_t* record) { survey.view.groups.push_back(decode_group(record)); });
  }
  survey.courier.settle();
  std::ranges::sort(survey.view.groups, {}, &MulticastGroup::partition);
}

}  // namespace ibwhy::scan
