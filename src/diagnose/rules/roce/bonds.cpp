// A bond's port stays active while any member has link, so its members are judged one by one.
#include <fmt/format.h>

#include <algorithm>

#include "diagnose/rules/machines.hpp"

namespace ibwhy::diagnose {
namespace {

using Members = std::vector<const join::Interface*>;

// Empty if it carries its share.
std::string trouble_of(const join::Interface& member, const Members& members) {
  constexpr std::uint32_t kMega = 1000;
  if (member.has_carrier == false) return member.is_enabled == false ? "is set down" : "has no carrier";
  const std::uint32_t fastest = std::ranges::max(members, {}, &join::Interface::megabits)->megabits;
  if (member.megabits == 0 || member.megabits == fastest) return "";
  return fmt::format("runs at {:g} Gb/s, and another at {:g}", static_cast<double>(member.megabits) / kMega,
                     static_cast<double>(fastest) / kMega);
}

// LACP puts the links that the switch has not bundled into aggregators of their own, and uses only one.
std::optional<Fact> split_among(const Members& members) {
  const join::Interface* first = nullptr;
  for (const join::Interface* member : members) {
    if (member->has_carrier != true || member->aggregator == 0) continue;
    if (first == nullptr) first = member;
    if (member->aggregator != first->aggregator) {
      return Fact{fmt::format("{} is in aggregator {}, and {} in aggregator {}", first->name, first->aggregator,
                              member->name, member->aggregator),
                  to_string(member->source)};
    }
  }
  return std::nullopt;
}

void judge_bond(const Machine& machine, const HostPort& port, const join::Interface& bond, const Context& context,
                Results& results) {
  const Members members = machine.wires_of(port);
  const bool shares_traffic = bond.bond_mode == BondMode::AllActive;
  const auto add = [&](const char* symptom, const std::string& member, Fact fact, bool is_halved) {
    Candidate candidate = about_port(symptom, machine, port, context.cluster);
    candidate.details.set("bond", bond.name);
    candidate.details.set("interface", member);
    candidate.facts = {std::move(fact)};
    if (is_halved && shares_traffic && port.is_rail()) candidate.severity = Severity::Critical;
    results.add(std::move(candidate));
  };
  const std::size_t down = std::ranges::count(members, false, &join::Interface::has_carrier);
  const std::string host = machine.name.empty() ? "" : " on " + machine.name;
  for (const join::Interface* member : members) {
    const std::string trouble = trouble_of(*member, members);
    if (trouble.empty()) continue;
    add(member->has_carrier == false ? "roce_bond_member_down" : "roce_bond_member_slow", member->name,
        {fmt::format("{}, one of the {} members of {}{}, {}", member->name, members.size(), bond.name, host, trouble),
         to_string(member->source)},
        2 * down >= members.size());
  }
  // The kernel takes a member out of its bond when its driver lets go of it.
  if (members.size() == 1 && machine.is_live()) {
    add("roce_bond_incomplete", bond.name,
        {fmt::format("{}{} has no member but {}", bond.name, host, members.front()->name), to_string(bond.source)},
        false);
  }
  if (const std::optional<Fact> split = split_among(members))
    add("roce_bond_split", bond.name, *split, members.size() == 2);
}

}  // namespace

void find_bond_faults(const Context& context, Results& results) {
  for (const Machine& machine : context.cluster.machines()) {
    for (const HostPort& port : machine.roce_ports) {
      if (!port.is_down() && machine.roce_of(port).aspects.has(Aspect::Bond))
        judge_bond(machine, port, *machine.interface_of(port), context, results);
    }
  }
}

}  // namespace ibwhy::diagnose
