// Firmware versions, and whether a node offers registers, from Mellanox's GeneralInfo. A vendor key or a virtual
// machine may stand in the way, so a few nodes of each kind are asked first, and the rest only as long as most answer.
#include <algorithm>
#include <map>

#include "model/devices.hpp"
#include "scan/steps/credit.hpp"
#include "scan/steps/steps.hpp"

namespace ibwhy::scan {
namespace {

constexpr std::size_t kSampleSize = 3;
constexpr std::size_t kMostSilentNodes = 12;  // beyond the samples; each is tried twice

struct Kind {
  std::vector<LidOwner> sample;
  std::vector<LidOwner> others;  // the next to ask is the last
  std::optional<Credit> credit;
  bool has_replied = false;
  bool has_answered = false;  // with a version
};

// What a node's firmware does not answer goes up to its software, and a subnet manager's host is no place to try that.
bool is_fit_for_sample(const Survey& survey, PortRef port) {
  return port.node != survey.view.origin->node &&
         std::ranges::count(survey.manager_ports, port.node, &PortRef::node) == 0;
}

// Neighbours have LIDs in a row, and one silent rack must not look like a silent fabric.
std::vector<LidOwner> scattered(std::vector<LidOwner> owners) {
  constexpr unsigned kGoldenStep = 40503;
  std::ranges::stable_sort(owners, {}, [](const LidOwner& owner) { return owner.first.value * kGoldenStep & 0xffffU; });
  return owners;
}

std::map<std::uint32_t, Kind> kinds_to_ask(Survey& survey) {
  std::map<std::uint32_t, Kind> kinds;
  for (const LidOwner& owner : scattered(survey.lid_owners())) {
    const NodeReading& node = survey.node(owner.port.node);
    // Counters that were read show that this LID leads to this node, and to no other.
    const PortReading* witness = node.find_port(owner.port.port == 0 ? 1 : owner.port.port);
    if (witness == nullptr || witness->counters.empty() || !reports_firmware(node.identity)) continue;
    if (std::exchange(survey.notes[owner.port.node].registers, Registers::Unanswered) != Registers::Unknown) continue;
    Kind& kind = kinds[node.identity.device_id];
    const bool joins_sample = kind.sample.size() < kSampleSize && is_fit_for_sample(survey, owner.port);
    (joins_sample ? kind.sample : kind.others).push_back(owner);
  }
  return kinds;
}

void ask_sample(Survey& survey, Kind& kind) {
  for (const LidOwner& owner : kind.sample) {
    ask_general_info(survey, owner, [&kind](bool has_version) {
      kind.has_replied = true;
      kind.has_answered = kind.has_answered || has_version;
    });
  }
}

void ask_others(Survey& survey, Kind& kind) {
  while (!kind.others.empty() && kind.credit->is_left()) {
    kind.credit->note_asked();
    ask_general_info(survey, kind.others.back(), [&survey, &kind](bool /*has_version*/) {
      kind.credit->note_reply();
      ask_others(survey, kind);
    });
    kind.others.pop_back();
  }
}

}  // namespace

void ask_general_info(Survey& survey, const LidOwner& owner, std::function<void(bool has_version)> on_reply) {
  const Target target{.port = owner.port, .lid = owner.first, .is_optional = true};
  survey.courier.ask(target, {kGeneralInfo},
                     [&survey, node = owner.port.node, on_reply = std::move(on_reply)](const Reply& reply) {
                       survey.engine.count_done();
                       if (reply.outcome == Outcome::Silent) return;
                       Firmware firmware = reply.is_answered() ? decode_firmware(reply.data) : Firmware{};
                       survey.notes[node].registers = firmware.has_registers ? Registers::Offered : Registers::Refused;
                       survey.node(node).identity.firmware = firmware.version;
                       survey.node(node).identity.board = std::move(firmware.board);
                       on_reply(!firmware.version.empty());
                     });
}

void read_firmware(Survey& survey) {
  std::map<std::uint32_t, Kind> kinds = kinds_to_ask(survey);
  survey.engine.begin_stage("Reading firmware versions", 0);
  for (auto& [device, kind] : kinds) ask_sample(survey, kind);
  survey.courier.settle();
  const bool has_any_answered = std::ranges::any_of(kinds, [](const auto& entry) { return entry.second.has_answered; });
  for (auto& [device, kind] : kinds) {
    kind.credit = Credit::share_of(kMostSilentNodes, kinds.size());
    // A kind that only this host and the managers' hosts have gives no sample, and goes by the other kinds.
    if (kind.has_answered || (kind.sample.empty() && has_any_answered)) {
      ask_others(survey, kind);
    } else if (kind.has_replied) {
      for (const LidOwner& owner : kind.others) survey.notes[owner.port.node].registers = Registers::Refused;
    }
  }
  survey.courier.settle();
}

}  // namespace ibwhy::scan
