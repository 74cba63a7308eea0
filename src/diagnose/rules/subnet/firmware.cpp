// Similar cards, or similar switches, that run different firmware.
#include <fmt/format.h>

#include <set>
#include <tuple>

#include "base/majority.hpp"
#include "base/strings.hpp"
#include "diagnose/rule.hpp"
#include "diagnose/suspects.hpp"
#include "model/sysfs_values.hpp"

namespace ibwhy::diagnose {
namespace {

// Compared by number, since tools pad differently: "20.31.0354" is "20.31.354". Empty if it is no version.
using Version = std::vector<std::uint64_t>;

Version version_of(std::string_view text) {
  if (is_all_ones_firmware(text)) return {};
  Version version;
  for (const std::string_view part : split(text, '.')) {
    const auto number = parse_number(part);
    if (!number) return {};
    version.push_back(*number);
  }
  return version.size() < 2 || version == Version(version.size(), 0) ? Version{} : version;
}

struct DeviceKind {
  Majority<Version> versions;
  std::map<Version, std::string> spellings;
  std::vector<const join::Node*> parts;
  std::set<std::string> hosts;
};

// The functions of one card run one firmware.
std::string card_of(const join::Node& node) {
  const NodeIdentity& identity = node.identity;
  if (!node.is_switch() && !identity.pci.empty())
    return fmt::format("{} {}", host_key(identity.host), pci_card(identity.pci));
  if (!node.is_switch() && identity.system_guid) return to_string(identity.system_guid);
  return std::to_string(node.id);
}

// Firmware is built for a board. Where no tool names it, the chip stands in, though one chip comes on many boards.
using KindKey = std::tuple<bool, std::string, std::uint32_t>;  // is a switch; board; else device id

std::map<KindKey, DeviceKind> sort_into_kinds(const join::Cluster& cluster) {
  std::map<KindKey, DeviceKind> kinds;
  std::set<std::pair<std::string, Version>> cards;
  for (const join::Node& node : cluster.nodes()) {
    const NodeIdentity& identity = node.identity;
    if (identity.firmware.empty() || identity.is_virtual_function || node.is_aggregation_node) continue;
    const Version version = version_of(identity.firmware);
    if (version.empty() || (identity.board.empty() && identity.device_id == 0)) continue;
    if (!cards.emplace(card_of(node), version).second) continue;
    DeviceKind& kind = kinds[{node.is_switch(), identity.board, identity.board.empty() ? identity.device_id : 0}];
    kind.versions.add(version);
    kind.spellings.emplace(version, identity.firmware);
    kind.parts.push_back(&node);
    kind.hosts.insert(host_key(identity.host));
  }
  return kinds;
}

bool is_alarm(const join::Node& node, const DeviceKind& kind) {
  // Switches are updated in stages, over weeks.
  if (node.is_switch() || !kind.versions.is_clear()) return false;
  // Several odd cards in one host, of a board that we do not know, are probably another board.
  const bool is_lone = kind.versions.leading_votes() + 1 == kind.versions.total();
  return !node.identity.board.empty() || is_lone || kind.hosts.size() > 1;
}

}  // namespace

void find_mixed_firmware(const Context& context, Results& results) {
  for (const auto& [key, kind] : sort_into_kinds(context.cluster)) {
    const Version& usual = kind.versions.leader();
    for (const join::Node* node : kind.parts) {
      if (kind.parts.size() > 1) results.compared.emplace_back(Aspect::Firmware, node->id);
      if (version_of(node->identity.firmware) == usual) continue;
      const std::string& spelling = kind.spellings.at(usual);
      const std::string text =
          fmt::format("{} runs firmware {}; {} of {} similar {} {}", node->name, node->identity.firmware,
                      with_commas(kind.versions.leading_votes()), with_commas(kind.versions.total()),
                      node->is_switch() ? "switches run" : "cards run", spelling);
      results.add({.symptom = node->is_switch() ? "odd_switch_firmware" : "odd_adapter_firmware",
                   .suspects = {node_suspect(*node)},
                   .severity = is_alarm(*node, kind) ? Severity::Warning : Severity::Info,
                   .details = {{"usual", spelling}},
                   .facts = {{text, to_string(node->source())}}});
    }
  }
}

}  // namespace ibwhy::diagnose
