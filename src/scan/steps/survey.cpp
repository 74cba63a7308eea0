#include "scan/steps/survey.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/strings.hpp"

namespace ibwhy::scan {

Survey::Survey(Transport& transport, const Options& options, const Monitor& monitor, View& filled)
    : view(filled),
      engine(transport, monitor, options.m_key),
      courier(engine, filled, options.timeout),
      timeout(options.timeout) {}

// A LID outlasts the manager that gave it, but only an active port passes anything other than SMPs.
bool Survey::is_set_up(PortRef owner) const {
  const auto may_be_active = [](const PortReading& reading) {
    const PortState state = reading.status.state;
    return state == PortState::Active || (state == PortState::Unknown && reading.number != 0);
  };
  const NodeReading& reading = view.nodes[owner.node];
  const PortReading* own = reading.find_port(owner.port);
  if (own == nullptr || !own->status.lid.value_or(Lid{}).is_assigned()) return false;
  return owner.port == 0 ? std::ranges::any_of(reading.ports, may_be_active) : may_be_active(*own);
}

std::vector<LidOwner> Survey::lid_owners() const {
  std::vector<LidOwner> owners;
  for (std::uint32_t index = 0; index < node_count(); ++index) {
    for (const PortReading& reading : view.nodes[index].ports) {
      const Lid first = reading.status.lid.value_or(Lid{});
      if (!first.is_assigned()) continue;
      const unsigned last = std::min<unsigned>(first.value + (1U << reading.status.lmc) - 1, Lid::kLastUnicast);
      owners.push_back({first, {static_cast<std::uint16_t>(last)}, {index, reading.number}});
    }
  }
  std::ranges::stable_sort(owners, {}, &LidOwner::first);
  return owners;
}

std::string Survey::name_of(PortRef part) const {
  const NodeIdentity& identity = view.nodes[part.node].identity;
  const std::string name = identity.description.empty() ? to_string(identity.guid) : identity.description;
  return part.port == kWholeNode ? name : fmt::format("{} port {}", name, part.port);
}

void Survey::report_to(Evidence& evidence) const {
  constexpr std::size_t kMostNamed = 4;
  const auto add_gap = [&](std::string_view text) {
    evidence.gaps.push_back(fmt::format("{}: {}", view.source, text));
  };
  if (engine.is_interrupted()) add_gap("interrupted, so only part of the fabric was read");
  if (courier.breakdown() == Breakdown::CannotSend) {
    add_gap("the local port stopped taking requests, so only part of the fabric was read; check it with `ibwhy host`");
  } else if (courier.breakdown() == Breakdown::NothingAnswers) {
    add_gap("nothing answered for a minute, so the remaining questions were dropped");
  }
  for (const std::string& gap : gaps) add_gap(gap);
  for (const auto& [reason, parts] : missed_) {
    std::vector<std::string> names;
    for (const PortRef part : parts) names.push_back(name_of(part));
    add_gap(fmt::format("{}: {}", reason, listed(names, kMostNamed)));
  }
  for (const std::string& line : not_checked) {
    if (std::ranges::count(evidence.not_checked, line) == 0) evidence.not_checked.push_back(line);
  }
}

}  // namespace ibwhy::scan
