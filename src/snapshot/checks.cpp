#include "snapshot/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/limits.hpp"
#include "base/strings.hpp"

namespace ibwhy::snapshot {
namespace {

constexpr std::uint8_t kHighestLmc = 7;  // the field has three bits
constexpr std::string_view kImpossibleTime = "an impossible time";

bool is_possible(Moment moment) {
  constexpr double kThirtyMillennia = 1e12;  // in seconds: beyond any clock, and still safe to turn into a date
  constexpr double kWidestZone = 26 * 3600;  // beyond all that TZ can say
  return std::abs(moment.seconds) < kThirtyMillennia && std::abs(moment.zone.value_or(0)) < kWidestZone;
}

bool is_port(int number) { return number <= limits::kPorts; }

bool is_in(const View& view, const std::optional<PortRef>& port) {
  return !port || (port->node < view.nodes.size() && is_port(port->port));
}

template <typename Reading>
bool all_on_ports(const std::vector<Reading>& readings) {
  return std::ranges::all_of(readings, is_port, &Reading::port);
}

std::string flaw_of(const NodeReading& node, const View& view) {
  if (!std::ranges::all_of(node.ports, is_port, &PortReading::number) || node.identity.port_count > UINT8_MAX ||
      !all_on_ports(node.probes) || !all_on_ports(node.signals) || !all_on_ports(node.partitions)) {
    return fmt::format("a port past the limit of {}", limits::kPorts);
  }
  if (std::ranges::adjacent_find(node.ports, std::greater_equal(), &PortReading::number) != node.ports.end()) {
    return "ports that are out of order";
  }
  for (const PortReading& port : node.ports) {
    if (!is_in(view, port.peer)) return "a link to a node or port that does not exist";
    if (port.status.lmc > kHighestLmc) return "an impossible LMC";
  }
  for (const ProbeReading& probe : node.probes) {
    if (probe.lost > probe.sent || probe.approach_lost > probe.approach_sent) return "more probes lost than sent";
  }
  return node.route && node.route->size() > UINT8_MAX ? "an impossible directed route" : "";
}

std::string flaw_of(const View& view) {
  if (view.nodes.size() > limits::kNodes)
    return fmt::format("more than the limit of {} nodes", with_commas(limits::kNodes));
  if (view.time && !is_possible(*view.time)) return std::string(kImpossibleTime);
  const auto is_misplaced = [&](const FormerPeer& peer) { return !is_in(view, peer.behind) || !is_port(peer.port); };
  if (!is_in(view, view.origin) || std::ranges::any_of(view.former_peers, is_misplaced)) {
    return "a reference to a node or port that does not exist";
  }
  for (const NodeReading& node : view.nodes) {
    if (std::string flaw = flaw_of(node, view); !flaw.empty()) return flaw;
  }
  return {};
}

std::string flaw_of(const std::optional<TimeSpan>& when) {
  return std::string(!when || (is_possible(when->first) && is_possible(when->last)) ? "" : kImpossibleTime);
}

std::string flaw_of(const Observation& observation) { return flaw_of(observation.when); }

bool is_possible_part(const Suspect& part) {
  return part.ends.size() <= 2 && (part.type == SuspectType::Link) == !part.ends.empty();
}

std::string flaw_of(const PartEvent& event) {
  return is_possible_part(event.part) ? flaw_of(event.when) : "an impossible part";
}

std::string flaw_of(const FaultRecord& record) {
  if (record.spells.empty() || record.facts.empty()) return "a remembered fault with no time or no evidence";
  if (!std::ranges::all_of(record.suspects, is_possible_part) || !std::ranges::all_of(record.impairs, is_possible_part))
    return "an impossible part";
  const auto is_flawed = [](const TimeSpan& spell) { return !flaw_of(spell).empty(); };
  if (std::ranges::any_of(record.spells, is_flawed)) return std::string(kImpossibleTime);
  return flaw_of(TimeSpan{record.gravest.value_or(Moment{}), record.mended.value_or(Moment{})});
}

}  // namespace

std::vector<std::string> remove_impossible(Case& read) {
  std::set<std::string> flaws;
  const auto is_flawed = [&](const auto& item) {
    const std::string flaw = flaw_of(item);
    if (!flaw.empty()) flaws.insert(flaw);
    return !flaw.empty();
  };
  for (Evidence* evidence : {&read.now, &read.before, &read.baseline}) {
    std::erase_if(evidence->views, is_flawed);
    std::erase_if(evidence->observations, is_flawed);
  }
  std::erase_if(read.history.unseen, is_flawed);
  std::erase_if(read.history.faults, is_flawed);
  std::erase_if(read.history.events, is_flawed);
  std::erase_if(read.history.latest, is_flawed);
  if (read.history.start && !is_possible(*read.history.start)) {
    flaws.emplace(kImpossibleTime);
    read.history.start = Moment{};
  }
  if (!is_possible(read.time)) {
    flaws.emplace(kImpossibleTime);
    read.time = {};
  }
  return {flaws.begin(), flaws.end()};
}

}  // namespace ibwhy::snapshot
