// Firmware versions, from Mellanox's GeneralInfo. A vendor key or a virtual machine may stand in the way, so a few
// nodes of each kind are asked first, and the rest only if one of them answers.
#include <algorithm>
#include <map>

#include "model/devices.hpp"
#include "scan/steps/steps.hpp"

namespace ibwhy::scan {
namespace {

constexpr std::size_t kSampleSize = 3;

struct Kind {
  std::vector<LidOwner> sample;
  std::vector<LidOwner> others;
  bool has_answered = false;
};

// What a node's firmware does not answer goes up to its software, and a subnet manager's host is no place to try that.
bool is_fit_for_sample(const Survey& survey, PortRef port) {
  return port.node != survey.view.origin->node &&
         std::ranges::count(survey.manager_ports, port.node, &PortRef::node) == 0;
}

std::map<std::uint32_t, Kind> kinds_to_ask(Survey& survey) {
  std::map<std::uint32_t, Kind> kinds;
  std::vector<bool> is_listed(survey.node_count());
  for (const LidOwner& owner : survey.lid_owners()) {
    const NodeReading& node = survey.node(owner.port.node);
    // Counters that were read show that this LID leads to this node, and to no other.
    const PortReading* witness = node.find_port(owner.port.port == 0 ? 1 : owner.port.port);
    if (witness == nullptr || witness->counters.empty() || !reports_firmware(node.identity)) continue;
    if (is_listed[owner.port.node]) continue;
    is_listed[owner.port.node] = true;
    Kind& kind = kinds[node.identity.device_id];
    const bool joins_sample = kind.sample.size() < kSampleSize && is_fit_for_sample(survey, owner.port);
    (joins_sample ? kind.sample : kind.others).push_back(owner);
  }
  return kinds;
}

void ask(Survey& survey, const LidOwner& owner, Kind& kind) {
  const Target target{.port = owner.port, .lid = owner.first, .is_optional = true};
  survey.courier.ask(target, {kGeneralInfo}, [&survey, &kind, node = owner.port.node](const Reply& reply) {
    survey.engine.count_done();
    if (!reply.is_answered()) return;
    Firmware firmware = decode_firmware(reply.data);
    kind.has_answered = kind.has_answered || !firmware.version.empty();
    survey.node(node).identity.firmware = std::move(firmware.version);
    survey.node(node).identity.board = std::move(firmware.board);
  });
}

}  // namespace

void read_firmware(Survey& survey) {
  std::map<std::uint32_t, Kind> kinds = kinds_to_ask(survey);
  survey.engine.begin_stage("Reading firmware versions", 0);
  for (auto& [device, kind] : kinds) {
    for (const LidOwner& owner : kind.sample) ask(survey, owner, kind);
  }
  survey.courier.settle();
  for (auto& [device, kind] : kinds) {
    if (!kind.has_answered) continue;
    for (const LidOwner& owner : kind.others) ask(survey, owner, kind);
  }
  survey.courier.settle();
}

}  // namespace ibwhy::scan
